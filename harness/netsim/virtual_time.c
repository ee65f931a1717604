/* A match in virtual time. The frames of all peers run in one fixed order, whichever processes they
 * are in: the process that has the turn plays until the next frame is another's. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "netsim/player.h"

static void send_datagram(void *context, const simctl_net_address *to, const void *data,
                          size_t size)
{
    struct player *player = context;
    struct arena *arena = player->arena;
    uint32_t seat = to->bytes[0];
    if (seat >= arena->def->players) return;
    struct link_settings settings = arena_link(arena, player->place, seat, player->now_us);
    lane_send(&player->shared->lanes[seat], &settings, player->now_us, &arena->seats[seat].queue,
              player->place, data, size);
}

static bool receive_datagram(void *context, simctl_net_address *from, void *data, size_t *size)
{
    struct player *player = context;
    struct parcel parcel;
    const uint8_t *bytes = parcel_queue_take(&player->shared->queue, player->now_us, &parcel);
    if (!bytes) return false;
    *from = player->arena->seats[parcel.label].address;
    if (parcel.size < *size) *size = parcel.size;
    memcpy(data, bytes, *size);
    return true;
}

static void await_turn(struct arena *arena, uint32_t process)
{
    while (sem_wait(&arena->turns[process]) != 0 && errno == EINTR) continue;
}

static uint32_t next_seat(const struct arena *arena)
{
    uint32_t next = 0;
    for (uint32_t seat = 1; seat < arena->def->players; seat++)
        if (arena->seats[seat].next_us < arena->seats[next].next_us) next = seat;
    return next;
}

static void play(struct arena *arena, uint32_t process, struct player *players)
{
    while (!arena->is_over) {
        uint32_t seat = next_seat(arena);
        uint64_t now_us = arena->seats[seat].next_us;
        if (arena->process_of[seat] != process) {
            sem_post(&arena->turns[arena->process_of[seat]]);
            await_turn(arena, process);
            continue;
        }
        struct parcel unheard;
        arena->running = seat;
        player_frame(&players[seat], now_us);
        while (!players[seat].net && parcel_queue_take(&arena->seats[seat].queue, now_us, &unheard))
            continue;
        if (seat == 0) arena_referee(arena, now_us);
    }
}

void play_in_virtual_time(void *errand, struct watch *watch)
{
    struct arena *arena = ((struct errand *)errand)->arena;
    uint32_t process = ((struct errand *)errand)->process;
    uint32_t count = arena->def->players;
    struct player *players = calloc(count, sizeof *players);
    bool ok = players || FAIL_MEMORY(&watch->result.problem);
    /* They load one after another, and the last begins the match. */
    if (process > 0) await_turn(arena, process);
    for (uint32_t seat = 0, loaded = 0; ok && seat < count; seat++) {
        if (arena->process_of[seat] != process) continue;
        simctl_net_transport transport = {&players[seat], send_datagram, receive_datagram, NULL};
        arena->running = seat;
        arena->seats[seat].address.bytes[0] = (uint8_t)seat;
        arena->seats[seat].is_bound = true;
        ok = player_open(&players[seat], arena, seat, loaded++ > 0, transport, watch);
    }
    if (!ok) arena->is_over = true;
    if (ok && process + 1 < arena->process_count) {
        sem_post(&arena->turns[process + 1]);
        await_turn(arena, process);
    }
    if (ok) play(arena, process, players);
    for (uint32_t other = 0; other < arena->process_count; other++) sem_post(&arena->turns[other]);
    for (uint32_t seat = 0; players && seat < count; seat++) player_free(&players[seat]);
    free(players);
}
