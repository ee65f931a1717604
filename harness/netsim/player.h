/* A simulated player: the loop that a game would have around the protocol, the joins and leaves
 * that it was given, and the checks that only it can make. Child only. */
#ifndef NETSIM_PLAYER_H
#define NETSIM_PLAYER_H

#include "netsim/machine.h"

enum { SUBMITTED_KEPT = 4096 };

struct player {
    struct machine machine;
    struct arena *arena;
    struct arena_seat *shared;
    uint32_t place;
    simctl_net_transport transport;
    simctl_net *net; /* NULL while it is not in the match */
    const simctl_net_status *status;
    uint64_t random, now_us;
    double period_us, due_us;
    uint64_t salt; /* for its nonces */

    uint32_t founders, next_move;
    uint32_t dialled, sponsor; /* the latter is ANY_PEER for a founder */
    uint32_t has_been_in;      /* how often, before this time */
    bool is_host, wants_in, means_to_go, has_stay, has_played, asked_for_next;
    uint64_t retry_us, loaded_us, message_us; /* `loaded_us` is 0 unless it is loading */
    uint64_t counted_bytes, counted_snapshots;

    struct {
        uint64_t position, digest;
    } submitted[SUBMITTED_KEPT];
};

/* It must not move, and needs freeing on failure too. */
bool player_open(struct player *player, struct arena *arena, uint32_t place, bool copy,
                 simctl_net_transport transport, struct watch *watch);
void player_free(struct player *player);

/* Plays the frame that is due, and sets when the next one is. */
void player_frame(struct player *player, uint64_t now_us);

/* Between frames. */
void player_poll(struct player *player, uint64_t now_us);

/* The rest is between the player's own files. */

/* Ends the match with a finding about the protocol. */
void player_accuse(struct player *player, const char *kind, const char *format, ...) PRINTF_LIKE(3);
void player_mark(struct player *player, enum moment_kind kind);
void player_feel_frame(struct player *player, uint32_t outcome, uint64_t bytes, uint64_t snapshots);
uint64_t player_content(const struct player *player, uint32_t match);
simctl_net_game player_calls(struct player *player);

void chat_send(struct player *player);
void chat_take(struct player *player, const simctl_net_event *event);

#endif
