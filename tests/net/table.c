#include "net/table.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/random.h"

simctl_net_address table_address(uint32_t index)
{
    return (simctl_net_address){{(uint8_t)index, 1}};
}

static void send_datagram(void *context, const simctl_net_address *to, const void *data,
                          size_t size)
{
    struct sitter *sitter = context;
    struct table *table = sitter->table;
    uint32_t index = to->bytes[0] % PEERS;
    uint8_t copy[1472];
    cr_assert(size <= sizeof copy);
    memcpy(copy, data, size);
    if (size > table->largest_datagram) table->largest_datagram = size;
    if (table->tamper) table->tamper(sitter, index, copy, size);
    if (table->sitters[index].net)
        lane_send(&sitter->lanes[index], &table->links[sitter->index][index], table->now_ms * 1000,
                  &table->sitters[index].queue, sitter->index, copy, size);
}

static void broadcast(void *context, const void *data, size_t size)
{
    for (uint32_t index = 0; index < PEERS; index++) {
        simctl_net_address to = table_address(index);
        send_datagram(context, &to, data, size);
    }
}

static bool receive_datagram(void *context, simctl_net_address *from, void *data, size_t *size)
{
    struct sitter *sitter = context;
    struct parcel parcel;
    const uint8_t *bytes = parcel_queue_take(&sitter->queue, sitter->table->now_ms * 1000, &parcel);
    if (!bytes) return false;
    *from = table_address(parcel.label);
    memcpy(data, bytes, *size = parcel.size);
    return true;
}

/* A fixed input holds for a few ticks. A command comes now and then, and may be of full size. */
static size_t make_input(void *context, uint64_t tick, void *input)
{
    struct sitter *sitter = context;
    uint64_t random = random_stream(sitter->index, sitter->variable_input ? tick : tick / 7);
    size_t size = sitter->input_size;
    if (sitter->variable_input && tick != 50)
        size = tick < 100 && tick % 3 == 0 ? 1 + random % 9 : 0;
    for (size_t i = 0; i < size; i++) ((uint8_t *)input)[i] = (uint8_t)random_next(&random);
    sitter->bytes_made += size;
    return size;
}

static void run_tick(void *context, uint64_t tick, const simctl_input *inputs, bool confirmed)
{
    struct sitter *sitter = context;
    struct toy *toy = &sitter->toy;
    toy->tick = tick;
    toy->mix += tick == sitter->slip_tick;
    for (uint32_t seat = 0; seat < sitter->status->players; seat++) {
        const simctl_input *input = &inputs[seat];
        toy->mix = hash_bytes_seeded(input->data, input->size, toy->mix + input->absent);
        if (input->size > 0) toy->places[seat] += *(const uint8_t *)input->data;
        if (confirmed) sitter->bytes_confirmed[seat] += input->size;
    }
}

static uint64_t confirm(void *context, uint64_t tick)
{
    struct sitter *sitter = context;
    return sitter->hashes[tick % TABLE_TICKS] = hash_bytes(&sitter->toy, sizeof sitter->toy);
}

static size_t save(void *context, void *buffer, size_t capacity, bool travels)
{
    if (capacity >= sizeof(struct toy))
        memcpy(buffer, &((struct sitter *)context)->toy, sizeof(struct toy));
    return sizeof(struct toy);
}

static bool load(void *context, const void *data, size_t size, bool travels)
{
    struct sitter *sitter = context;
    if (size != sizeof(struct toy) || sitter->refuses_states) return false;
    memcpy(&sitter->toy, data, size);
    return true;
}

static void track(void *context, double *values)
{
    *values = (double)((struct sitter *)context)->toy.places[0];
}

static void take_event(void *context, const simctl_net_event *event)
{
    struct sitter *sitter = context;
    simctl_net_event kept = *event;
    struct buffer data = {0};
    buffer_append(&data, event->data, event->size);
    kept.data = data.data;
    buffer_append(&sitter->events, &kept, sizeof kept);
    if (event->kind != SIMCTL_NET_MATCH) return;
    sitter->toy = (struct toy){.mix = hash_bytes(data.data, data.size)};
    if (!sitter->loads_by_hand) simctl_net_ready(sitter->net, sitter->content);
}

struct table *table_new(double latency_ms, double loss_percent, uint64_t seed)
{
    static struct table table;
    table_clear(&table);
    for (uint32_t pair = 0; pair < PEERS * PEERS; pair++) {
        table.links[pair / PEERS][pair % PEERS] =
            (struct link_settings){{latency_ms, 0, loss_percent}};
        table.sitters[pair / PEERS].lanes[pair % PEERS].random = random_stream(seed, pair);
    }
    return &table;
}

void table_clear(struct table *table)
{
    for (struct sitter *sitter = table->sitters; sitter < table->sitters + PEERS; sitter++) {
        simctl_net_close(sitter->net);
        parcel_queue_close(&sitter->queue);
        for (size_t i = 0; i < BUFFER_COUNT(sitter->events, simctl_net_event); i++)
            free((void *)BUFFER_ITEMS(sitter->events, simctl_net_event)[i].data);
        buffer_free(&sitter->events);
    }
    memset(table, 0, sizeof *table);
}

struct sitter *table_seat(struct table *table, uint32_t index, simctl_net_def def)
{
    struct sitter *sitter = &table->sitters[index];
    simctl_net_transport transport = {sitter, send_datagram, receive_datagram, broadcast};
    simctl_net_game game = {sitter, make_input, run_tick, take_event, confirm, save, load, track};
    const char *error = "";
    if (def.game) game.save = def.game->save;
    def.abi = SIMCTL_NET_ABI;
    def.transport = &transport;
    def.game = &game;
    def.nonce = 1 + index;
    if (!def.name) def.name = "toy";
    if (!def.input_size) def.input_size = 2;
    sitter->table = table;
    sitter->index = index;
    sitter->content = def.content;
    sitter->input_size = def.input_size;
    sitter->variable_input = def.variable_input;
    cr_assert(parcel_queue_open(&sitter->queue, 4096, 1472));
    sitter->net = simctl_net_open(&def, &error);
    cr_assert(sitter->net, "%s", error);
    sitter->status = simctl_net_status_of(sitter->net);
    return sitter;
}

void table_start(struct table *table, uint32_t count, simctl_net_def def)
{
    simctl_net_address host = table_address(0);
    if (!def.players) def.players = count;
    for (uint32_t index = 0; index < count; index++) {
        def.seats = 1u << index;
        simctl_net *net = table_seat(table, index, def)->net;
        cr_assert(index ? simctl_net_join(net, &host) : simctl_net_host(net, count, "one", 3));
    }
    for (uint32_t index = 0; index < count; index++) {
        while (table->sitters[index].status->state != SIMCTL_NET_PLAYING && table->now_ms < 9000)
            table_run(table, 1);
        cr_assert_eq(table->sitters[index].status->state, SIMCTL_NET_PLAYING);
    }
}

void table_run(struct table *table, uint32_t frames)
{
    for (uint32_t frame = 0; frame < frames; frame++) {
        table->now_ms += FRAME_MS;
        for (struct sitter *sitter = table->sitters; sitter < table->sitters + PEERS; sitter++)
            if (sitter->net && !sitter->is_frozen) simctl_net_advance(sitter->net, table->now_ms);
    }
}

void table_cut(struct table *table, uint32_t from, uint32_t to)
{
    table->links[from][to].values[LINK_LOSS_PERCENT] = 100;
}

const simctl_net_event *sitter_event(const struct sitter *sitter, uint32_t kind, uint32_t seat,
                                     size_t n)
{
    const simctl_net_event *events = BUFFER_ITEMS(sitter->events, simctl_net_event);
    for (size_t i = 0; i < BUFFER_COUNT(sitter->events, simctl_net_event); i++)
        if (events[i].kind == kind && (seat == ANY_PEER || events[i].seat == seat) && n-- == 0)
            return &events[i];
    return NULL;
}
