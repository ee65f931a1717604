/* One peer's copy of the game: its state, the inputs that its player makes, and the log and the
 * recordings of what it confirms. Child only; failure is as in run/game.h.
 *
 * The protocols run on for a moment after a match's last tick. The game does not: its state then
 * stays as it is. */
#ifndef NETSIM_MACHINE_H
#define NETSIM_MACHINE_H

#include "netsim/arena.h"
#include "netsim/cargo.h"
#include "netsim/tracked.h"
#include "recorder/imager.h"
#include "recorder/recorder.h"

struct machine {
    struct arena *arena;
    struct arena_seat *shared;
    uint32_t place, seat, match;
    struct game game;
    struct instance instance;
    struct cargo cargo;

    struct feed_def feed_def;
    struct feed *feed;
    uint64_t feed_tick;
    bool is_skipping;

    struct header header; /* how its states are hashed */
    struct imager imager;
    struct writer *writer;
    struct recorder *recorder;
    struct tape *tape;

    bool has_confirmed; /* in this match */
    uint64_t confirmed_tick, hash, ticks_run;
    struct buffer inputs; /* of the tick that was just confirmed, as the log has them */
    struct buffer log;
    uint64_t logged; /* bytes */
    struct tracker tracker;
};

/* With `copy`, the module gets globals of its own. It must not move, and needs freeing on failure
 * too. */
bool machine_load(struct machine *machine, struct arena *arena, uint32_t place, bool copy,
                  struct watch *watch);
void machine_free(struct machine *machine);

static inline bool machine_has_failed(const struct machine *machine)
{
    return machine->game.watch->result.problem.verdict != VERDICT_PASS;
}

/* Ends the match before, and makes state 0 of this one. */
bool machine_begin(struct machine *machine, uint32_t match, uint64_t seed, uint32_t players,
                   uint32_t seat);

/* As the calls of simctl_net_game. */
size_t machine_input(struct machine *machine, uint64_t tick, void *input);
void machine_tick(struct machine *machine, uint64_t tick, const simctl_input *inputs,
                  bool confirmed);
uint64_t machine_confirm(struct machine *machine, uint64_t tick, bool is_client);

/* For a snapshot client's recording: the state that it has just confirmed is not its host's. */
void machine_keep_odd_state(struct machine *machine);

#endif
