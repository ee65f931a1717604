/* One peer's copy of the game: its state, the inputs that its player makes, and the log and the
 * recordings of what it confirms. Child only; failure is as in run/game.h.
 *
 * The protocols run on for a moment after a match's last tick. The game does not: its state then
 * stays as it is. */
#ifndef NETSIM_MACHINE_H
#define NETSIM_MACHINE_H

#include "netsim/arena.h"
#include "netsim/cargo.h"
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
    uint64_t logged;       /* bytes */
    struct buffer tracked; /* of struct tracked */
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
/* Only a peer that `has_inputs` can be recorded. */
uint64_t machine_confirm(struct machine *machine, uint64_t tick, bool has_inputs);

/* The fields that a snapshot client's corrections are measured in. */
uint32_t machine_tracked_count(const struct machine *machine);
void machine_track(const struct machine *machine, double *values);
bool machine_find_tracked(struct machine *machine);

#endif
