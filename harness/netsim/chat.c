/* Numbered messages between simulated players, which must arrive whole, once and in order. */
#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/random.h"
#include "netsim/player.h"

enum { TO_ALL = 1, TO_ONE = 2, HEAD_SIZE = 12, LONGEST = 3000 };

/* All of a message follows from its head. Now and then one is longer than a packet. */
static size_t compose(uint8_t *message, uint32_t generation, uint32_t number, uint32_t to)
{
    uint64_t random = random_stream(generation, (uint64_t)to << 32 | number);
    size_t size = HEAD_SIZE + random_below(&random, number % 16 ? 64 : LONGEST - HEAD_SIZE);
    store_u32(message, generation);
    store_u32(message + 4, number);
    store_u32(message + 8, to);
    for (size_t i = HEAD_SIZE; i < size; i++) message[i] = (uint8_t)random_next(&random);
    return size;
}

void chat_send(struct player *player)
{
    struct arena_seat *shared = player->shared;
    double rate = player->arena->def->messages_per_s;
    uint8_t message[LONGEST];
    if (rate <= 0 || player->now_us < player->message_us) return;
    player->message_us = player->now_us + (uint64_t)(1e6 / rate);
    uint32_t to = (uint32_t)random_below(&player->random, player->status->players);
    if (to != player->status->seat) {
        size_t size = compose(message, shared->generation, shared->sent[to].to_one + 1, to);
        shared->sent[to].to_one += simctl_net_send(player->net, to, TO_ONE, message, size);
        return;
    }
    size_t size = compose(message, shared->generation, shared->sent[0].to_all + 1, SIMCTL_NET_ALL);
    if (!simctl_net_send(player->net, SIMCTL_NET_ALL, TO_ALL, message, size)) return;
    for (uint32_t seat = 0; seat < PEERS; seat++) shared->sent[seat].to_all++;
}

void chat_take(struct player *player, const simctl_net_event *event)
{
    struct arena_seat *shared = player->shared;
    struct cursor head = {event->data, event->size, false};
    uint8_t expected[LONGEST];
    uint32_t from = event->seat;
    uint32_t generation = cursor_u32(&head);
    uint32_t number = cursor_u32(&head);
    bool is_to_all = event->value == TO_ALL;
    size_t size =
        compose(expected, generation, number, is_to_all ? SIMCTL_NET_ALL : player->status->seat);
    if (size != event->size || memcmp(expected, event->data, size) != 0) {
        player_accuse(player, "message", "got a message that peer %" PRIu32 " did not send it",
                      from);
        return;
    }
    if (shared->received_generation[from] != generation)
        shared->received[from] = (struct message_counts){0};
    shared->received_generation[from] = generation;
    uint32_t *last = is_to_all ? &shared->received[from].to_all : &shared->received[from].to_one;
    bool was_there_first = player->sponsor == ANY_PEER && player->founders >> from & 1 &&
                           generation == 1 && !is_alone(player->arena->def);
    if (number != *last + 1 && (*last > 0 || was_there_first))
        player_accuse(player, "message",
                      "got message %" PRIu32 " from peer %" PRIu32 " after message %" PRIu32,
                      number, from, *last);
    *last = number;
    shared->felt.messages++;
}
