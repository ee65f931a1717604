// Players plant crops, which ripen and are harvested. The state is ordinary C++ containers.
#include <algorithm>
#include <cstring>
#include <new>
#include <unordered_map>
#include <vector>

#include <simctl/sim.h>

namespace
{

constexpr int32_t side = 32, ripe = 120;

struct Input {
    int8_t move_x, move_y;
    bool plant;
};

struct Farmer {
    int32_t x, y, harvest;
};

struct Crop {
    int32_t cell, owner, age;
};

struct Farm {
    std::vector<Farmer> farmers;
    std::unordered_map<int32_t, Crop> crops; // by cell

    void step(const simctl_input *inputs)
    {
        for (size_t seat = 0; seat < farmers.size(); seat++) {
            const auto &input = *static_cast<const Input *>(inputs[seat].data);
            Farmer &farmer = farmers[seat];
            farmer.x = (farmer.x + input.move_x / 64 + side) % side;
            farmer.y = (farmer.y + input.move_y / 64 + side) % side;
            int32_t cell = farmer.y * side + farmer.x;
            if (input.plant) crops.try_emplace(cell, Crop{cell, static_cast<int32_t>(seat), 0});
        }
        std::vector<int32_t> ready;
        for (auto &[cell, crop] : crops)
            if (++crop.age >= ripe) ready.push_back(cell);
#ifndef DESYNC
        // A map's order depends on its history, which a peer that has loaded a snapshot lacks.
        std::sort(ready.begin(), ready.end());
#endif
        if (ready.empty()) return;
        // The mill takes one crop a tick.
        farmers[static_cast<size_t>(crops.at(ready.front()).owner)].harvest++;
        crops.erase(ready.front());
    }
};

// simctl provides the memory, so a Farm is constructed and destroyed in place.
void init(const simctl_match *match, void *state)
{
    auto *farm = new (state) Farm;
    farm->farmers.resize(match->players);
}

void release(const simctl_match *, void *state)
{
    static_cast<Farm *>(state)->~Farm();
}

void tick(const simctl_match *, void *state, const simctl_input *inputs)
{
    static_cast<Farm *>(state)->step(inputs);
}

void describe(const simctl_match *, const void *state, simctl_visitor *visitor)
{
    const auto &farm = *static_cast<const Farm *>(state);
    auto value = [&](const char *name, const int32_t &number) {
        visitor->values(visitor, name, SIMCTL_I32, &number, 1);
    };
    int64_t seat = 0;
    for (const Farmer &farmer : farm.farmers) {
        visitor->enter(visitor, "farmers", seat++);
        value("x", farmer.x);
        value("y", farmer.y);
        value("harvest", farmer.harvest);
        visitor->leave(visitor);
    }
    // The order of this group's members does not count.
    visitor->enter_unordered(visitor, "crops");
    for (const auto &[cell, crop] : farm.crops) {
        visitor->enter(visitor, "cell", cell);
        value("owner", crop.owner);
        value("age", crop.age);
        visitor->leave(visitor);
    }
    visitor->leave(visitor);
}

// A snapshot is the farmers, and then the crops in any order.
size_t save(const simctl_match *, const void *state, void *buffer, size_t capacity)
{
    const auto &farm = *static_cast<const Farm *>(state);
    size_t size = farm.farmers.size() * sizeof(Farmer) + farm.crops.size() * sizeof(Crop);
    if (size > capacity) return size;
    auto *out = static_cast<char *>(buffer);
    auto put = [&](const auto &item) {
        std::memcpy(out, &item, sizeof item);
        out += sizeof item;
    };
    for (const Farmer &farmer : farm.farmers) put(farmer);
    for (const auto &entry : farm.crops) put(entry.second);
    return size;
}

void load(const simctl_match *, void *state, const void *buffer, size_t size)
{
    auto &farm = *static_cast<Farm *>(state);
    const auto *in = static_cast<const char *>(buffer);
    auto take = [&](auto &item) {
        if (size < sizeof item) return false;
        std::memcpy(&item, in, sizeof item);
        in += sizeof item;
        size -= sizeof item;
        return true;
    };
    for (Farmer &farmer : farm.farmers) take(farmer);
    farm.crops.clear();
    for (Crop crop{}; take(crop);) farm.crops.emplace(crop.cell, crop);
}

} // namespace

const simctl_sim_def *simctl_sim()
{
    static const simctl_sim_def def = [] {
        simctl_sim_def farm{};
        farm.abi = SIMCTL_ABI;
        farm.name = "farm";
        farm.max_players = 4;
        farm.state_size = sizeof(Farm);
        farm.input_size = sizeof(Input);
        farm.input_type = "Input";
        farm.init = init;
        farm.release = release;
        farm.tick = tick;
        farm.describe = describe;
        farm.save = save;
        farm.load = load;
        return farm;
    }();
    return &def;
}
