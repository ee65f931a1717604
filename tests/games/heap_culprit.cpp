// A game on the heap with one fault at tick 5, chosen by -DFAULT=NAME.
#include <algorithm>
#include <map>
#include <simctl/sim.h>
#include <string>
#include <vector>

enum { NONE, IN_FILL, IN_MAP, BEFORE_MOVE, IN_SPAWN, IN_COPY };

#ifndef FAULT
#define FAULT NONE
#endif

struct Unit {
    int32_t hp;
};

struct World {
    uint32_t tick = 0;
    int32_t hidden = 0;
    std::vector<int32_t> cells = std::vector<int32_t>(8, 1);
    std::vector<Unit> units = std::vector<Unit>(2, Unit{10});
    std::map<std::string, int32_t> stock = {{"iron", 1}, {"wood", 2}};
};

static World *&world_of(const void *state)
{
    return *static_cast<World **>(const_cast<void *>(state));
}

static void tick(const simctl_match *, void *state, const simctl_input *)
{
    World &world = *world_of(state);
    if (++world.tick != 5) return;
    if (FAULT == IN_FILL) std::fill(world.cells.begin(), world.cells.end(), 0); /* IN_FILL */
    if (FAULT == IN_MAP) world.stock["wood"] = 9;                               /* IN_MAP */
    if (FAULT == BEFORE_MOVE) world.units[1].hp = 3;                            /* BEFORE_MOVE */
    if (FAULT == IN_COPY) world.hidden = 1;
    world.units.push_back(Unit{FAULT == IN_SPAWN ? 7 : 10}); /* IN_SPAWN */
}

static void describe(const simctl_match *, const void *state, simctl_visitor *visitor)
{
    const World &world = *world_of(state);
    int32_t twice = 2 * world.hidden;
    visitor->values(visitor, "twice", SIMCTL_I32, &twice, 1);
    visitor->values(visitor, "cells", SIMCTL_I32, world.cells.data(), world.cells.size());
    for (const Unit &unit : world.units) {
        visitor->enter(visitor, "units", SIMCTL_NO_ID);
        visitor->values(visitor, "hp", SIMCTL_I32, &unit.hp, 1);
        visitor->leave(visitor);
    }
    visitor->enter_unordered(visitor, "stock");
    for (const auto &item : world.stock)
        visitor->values(visitor, item.first.c_str(), SIMCTL_I32, &item.second, 1);
    visitor->leave(visitor);
}

const simctl_sim_def *simctl_sim(void)
{
    static simctl_sim_def def;
    def.abi = SIMCTL_ABI;
    def.name = "heap_culprit";
    def.state_size = sizeof(void *);
    def.init = [](const simctl_match *, void *state) { world_of(state) = new World; };
    def.release = [](const simctl_match *, void *state) { delete world_of(state); };
    def.tick = tick;
    def.describe = describe;
    return &def;
}
