/* A heap of drones that commands launch and that burn out, so its described fields come and go.
 * A drone moves by 1 in a tick, and they lie 1,000 apart.
 *
 * -DFORGETS   load leaves `launched` as it is
 */
#include <simctl/sim.h>
#include <stdlib.h>
#include <string.h>

enum { LIFE_TICKS = 40, FIRST_LAUNCH_TICK = 30 };

struct drone {
    int32_t id, x, fuel;
};

struct swarm {
    struct {
        int32_t tick, launched, count;
    } head;
    struct drone *drones;
};

static void resize(struct swarm *swarm, int32_t count)
{
    struct drone *drones = realloc(swarm->drones, ((size_t)count + 1) * sizeof *drones);
    if (!drones) abort();
    swarm->drones = drones;
    swarm->head.count = count;
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct swarm *swarm = state;
    int32_t kept = 0;
    int32_t wind = inputs[0].size > 0 ? 1 : 0;
    for (int32_t i = 0; i < swarm->head.count; i++) {
        swarm->drones[i].x += wind;
        if (--swarm->drones[i].fuel > 0) swarm->drones[kept++] = swarm->drones[i];
    }
    resize(swarm, kept);
    swarm->head.tick++;
    for (uint32_t seat = 0; seat < match->players; seat++) {
        if (inputs[seat].size < 3 || swarm->head.tick < FIRST_LAUNCH_TICK) continue;
        int32_t id = swarm->head.tick * 8 + (int32_t)seat;
        swarm->head.launched++;
        resize(swarm, swarm->head.count + 1);
        swarm->drones[swarm->head.count - 1] = (struct drone){id, id * 1000, LIFE_TICKS};
    }
}

static size_t bot(const simctl_match *match, const void *state, uint32_t player, uint64_t random,
                  void *input)
{
    memset(input, 1, random % 4);
    return random % 4;
}

static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct swarm *swarm = state;
    visitor->values(visitor, "tick", SIMCTL_I32, &swarm->head.tick, 1);
    visitor->values(visitor, "launched", SIMCTL_I32, &swarm->head.launched, 1);
    for (int32_t i = 0; i < swarm->head.count; i++) {
        visitor->enter(visitor, "drones", swarm->drones[i].id);
        visitor->values(visitor, "x", SIMCTL_I32, &swarm->drones[i].x, 1);
        visitor->values(visitor, "fuel", SIMCTL_I32, &swarm->drones[i].fuel, 1);
        visitor->leave(visitor);
    }
}

static size_t save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    const struct swarm *swarm = state;
    size_t size = (size_t)swarm->head.count * sizeof(struct drone);
    if (capacity < sizeof swarm->head + size) return sizeof swarm->head + size;
    memcpy(buffer, &swarm->head, sizeof swarm->head);
    if (size > 0) memcpy((char *)buffer + sizeof swarm->head, swarm->drones, size);
    return sizeof swarm->head + size;
}

static void load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    struct swarm *swarm = state;
#ifdef FORGETS
    int32_t launched = swarm->head.launched;
#endif
    memcpy(&swarm->head, buffer, sizeof swarm->head);
#ifdef FORGETS
    swarm->head.launched = launched;
#endif
    resize(swarm, swarm->head.count);
    memcpy(swarm->drones, (const char *)buffer + sizeof swarm->head, size - sizeof swarm->head);
}

static void release(const simctl_match *match, void *state)
{
    free(((struct swarm *)state)->drones);
}

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def def = {.abi = SIMCTL_ABI,
                                       .flags = SIMCTL_VARIABLE_INPUT,
                                       .name = "swarm",
                                       .max_players = 8,
                                       .state_size = sizeof(struct swarm),
                                       .input_size = 3,
                                       .tick = tick,
                                       .bot = bot,
                                       .describe = describe,
                                       .save = save,
                                       .load = load,
                                       .release = release};
    return &def;
}
