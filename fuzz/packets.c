/* The packet decoders. Three real peers play a short match, of whom one joins late and one leaves,
 * and the input says what happens to their packets on the way. A changed packet gets a good
 * checksum, so it is decoded in whatever state the match is in.
 *
 * The input is a byte that picks the protocol, and then edits: how many packets to let by, what to
 * do to the next, where, how many bytes, and those bytes. */
#include <simctl/net.h>

#include "fuzz/target.h"

enum { PEERS = 3, QUEUE = 64, PACKET_ROOM = 1500, CHECKSUM_SIZE = 8, INPUT_SIZE = 4 };
enum { FRAMES = 64, FRAME_MS = 17, JOIN_FRAME = 16, NEXT_MATCH_FRAME = 32, LEAVE_FRAME = 50 };
enum edit { OVERWRITE, FLIP, INSERT, REPLACE_TAIL, DROP, REPEAT, DAMAGE, EDIT_COUNT };

struct packet {
    simctl_net_address from;
    size_t size;
    uint8_t bytes[PACKET_ROOM];
};

struct peer {
    struct world *world;
    simctl_net *net;
    simctl_net_address address;
    uint64_t state[32];
    uint32_t received, queued;
    struct packet queue[QUEUE];
};

struct world {
    struct cursor edits;
    uint32_t packets_to_pass;
    struct peer peers[PEERS];
};

/* mk/fuzz.mk has the linker send the library's hashing through here, which tells the key of the
 * packet that it has just sealed. */
static uint64_t latest_key;
uint64_t __real_hash_bytes_seeded(const void *data, size_t size, uint64_t seed);
uint64_t __wrap_hash_bytes_seeded(const void *data, size_t size, uint64_t seed);
uint64_t __wrap_hash_bytes_seeded(const void *data, size_t size, uint64_t seed)
{
    latest_key = seed;
    return __real_hash_bytes_seeded(data, size, seed);
}

/* Returns how many copies arrive. */
static uint32_t edit_packet(struct cursor *edits, struct packet *packet)
{
    enum edit edit = cursor_u8(edits) % EDIT_COUNT;
    size_t size = packet->size - CHECKSUM_SIZE;
    size_t at = cursor_u8(edits) % (size + 1);
    size_t count = cursor_u8(edits) % 64;
    const uint8_t *bytes = cursor_take(edits, count);
    if (!bytes || size + count + CHECKSUM_SIZE > PACKET_ROOM) return 1;
    if (edit == DROP || edit == REPEAT) return edit == DROP ? 0 : 2;
    if (edit == INSERT) memmove(packet->bytes + at + count, packet->bytes + at, size - at);
    for (size_t i = 0; i < count; i++)
        packet->bytes[at + i] = edit == FLIP ? packet->bytes[at + i] ^ bytes[i] : bytes[i];
    if (edit == INSERT)
        size += count;
    else if (edit == REPLACE_TAIL || edit == DAMAGE || at + count > size)
        size = at + count;
    packet->size = size;
    if (edit == DAMAGE) return 1;
    store_u64(packet->bytes + size, __real_hash_bytes_seeded(packet->bytes, size, latest_key));
    packet->size += CHECKSUM_SIZE;
    return 1;
}

static void send_packet(void *context, const simctl_net_address *to, const void *data, size_t size)
{
    const struct peer *sender = context;
    struct world *world = sender->world;
    struct peer *peer = &world->peers[to->bytes[0] % PEERS];
    struct packet packet = {sender->address, size, {0}};
    REQUIRE(size >= CHECKSUM_SIZE && size <= PACKET_ROOM);
    memcpy(packet.bytes, data, size);
    uint32_t copies = 1;
    if (world->edits.left > 0 && world->packets_to_pass-- == 0) {
        copies = edit_packet(&world->edits, &packet);
        world->packets_to_pass = cursor_u8(&world->edits);
    }
    for (; copies > 0 && peer->queued - peer->received < QUEUE; copies--)
        peer->queue[peer->queued++ % QUEUE] = packet;
}

static void broadcast_packet(void *context, const void *data, size_t size)
{
    send_packet(context, &(simctl_net_address){{0}}, data, size);
}

static bool receive_packet(void *context, simctl_net_address *from, void *data, size_t *size)
{
    struct peer *peer = context;
    if (peer->received == peer->queued) return false;
    const struct packet *packet = &peer->queue[peer->received++ % QUEUE];
    if (packet->size < *size) *size = packet->size;
    *from = packet->from;
    memcpy(data, packet->bytes, *size);
    return true;
}

static size_t give_input(void *context, uint64_t tick, void *input)
{
    const struct peer *peer = context;
    store_u32(input, (uint32_t)(tick / 3) * (peer->address.bytes[0] + 1u));
    return tick % 2 ? INPUT_SIZE : 1;
}

static void run_tick(void *context, uint64_t tick, const simctl_input *inputs, bool confirmed)
{
    struct peer *peer = context;
    (void)confirmed;
    for (uint32_t seat = 0; seat < simctl_net_status_of(peer->net)->players; seat++) {
        REQUIRE(inputs[seat].size <= INPUT_SIZE);
        peer->state[tick % 32] +=
            __real_hash_bytes_seeded(inputs[seat].data, inputs[seat].size, seat);
    }
}

static void take_event(void *context, const simctl_net_event *event)
{
    struct peer *peer = context;
    if (event->size > 0) __real_hash_bytes_seeded(event->data, event->size, 0);
    if (event->kind != SIMCTL_NET_MATCH) return;
    memset(peer->state, 0, sizeof peer->state);
    simctl_net_ready(peer->net, 0);
}

static uint64_t confirm(void *context, uint64_t tick)
{
    return ((const struct peer *)context)->state[tick % 32];
}

static size_t save(void *context, void *buffer, size_t capacity, bool travels)
{
    const struct peer *peer = context;
    (void)travels;
    if (capacity >= sizeof peer->state) memcpy(buffer, peer->state, sizeof peer->state);
    return sizeof peer->state;
}

static bool load(void *context, const void *data, size_t size, bool travels)
{
    struct peer *peer = context;
    (void)travels;
    if (size == sizeof peer->state) memcpy(peer->state, data, size);
    return size == sizeof peer->state;
}

static void open_peer(struct world *world, uint8_t number, uint8_t settings)
{
    struct peer *peer = &world->peers[number];
    const simctl_net_transport transport = {peer, send_packet, receive_packet, broadcast_packet};
    const simctl_net_game game = {peer,    give_input, run_tick, take_event,
                                  confirm, save,       load,     NULL};
    const simctl_net_def def = {.abi = SIMCTL_NET_ABI,
                                .transport = &transport,
                                .game = &game,
                                .nonce = number + 1u,
                                .name = "fuzz",
                                .input_size = INPUT_SIZE,
                                .variable_input = settings / 3 % 2,
                                .protocol = settings % 3,
                                .players = PEERS,
                                .sync = settings / 6 % 2};
    peer->world = world;
    peer->address.bytes[0] = number;
    peer->received = peer->queued = 0;
    peer->net = simctl_net_open(&def, NULL);
    REQUIRE(peer->net);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct world world;
    const struct peer *peers = world.peers;
    world.edits = (struct cursor){data, size, false};
    uint8_t settings = cursor_u8(&world.edits);
    world.packets_to_pass = cursor_u8(&world.edits);
    for (uint32_t i = 0; i < PEERS; i++) open_peer(&world, (uint8_t)i, settings);
    simctl_net_host(peers[0].net, 2, "level", 5);
    simctl_net_join(peers[1].net, NULL);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        if (frame == JOIN_FRAME) simctl_net_join(peers[2].net, &peers[0].address);
        if (frame == NEXT_MATCH_FRAME) simctl_net_next_match(peers[0].net, 0, "next", 4);
        if (frame == LEAVE_FRAME) simctl_net_leave(peers[1].net);
        if (frame % 8 == 7) simctl_net_send(peers[frame % PEERS].net, SIMCTL_NET_ALL, 1, "hi", 2);
        for (uint32_t i = 0; i < PEERS; i++) simctl_net_advance(peers[i].net, frame * FRAME_MS);
    }
    /* Left alone, all three must have played, or the edits would have nothing to bite on. */
    for (uint32_t i = 0; i < PEERS; i++) {
        REQUIRE(size > 2 || simctl_net_status_of(peers[i].net)->match > 0);
        simctl_net_close(peers[i].net);
    }
    return 0;
}
