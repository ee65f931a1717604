/* Units are paid in the order of their addresses. The first two come close together, so a rollback
 * past them loads a state that allocates nothing. */
#include <simctl/sim.h>

#include <memory>
#include <new>
#include <set>
#include <vector>

namespace
{

struct Army {
    uint32_t tick = 0;
    std::vector<std::unique_ptr<uint32_t>> pay;
};

void init(const simctl_match *, void *state)
{
    new (state) Army;
}

void release(const simctl_match *, void *state)
{
    static_cast<Army *>(state)->~Army();
}

void tick(const simctl_match *, void *state, const simctl_input *)
{
    Army &army = *static_cast<Army *>(state);
    if (++army.tick == 96 || army.tick == 100) army.pay.push_back(std::make_unique<uint32_t>(0));
    if (army.tick % 10 != 0) return;
    std::set<uint32_t *> order;
    uint32_t place = 0;
    for (auto &pay : army.pay) order.insert(pay.get());
    for (uint32_t *pay : order) *pay += ++place;
}

void describe(const simctl_match *, const void *state, simctl_visitor *visitor)
{
    const Army &army = *static_cast<const Army *>(state);
    visitor->values(visitor, "tick", SIMCTL_U32, &army.tick, 1);
    for (size_t i = 0; i < army.pay.size(); i++) {
        visitor->enter(visitor, "units", int64_t(i));
        visitor->values(visitor, "pay", SIMCTL_U32, army.pay[i].get(), 1);
        visitor->leave(visitor);
    }
}

size_t save(const simctl_match *, const void *state, void *buffer, size_t capacity)
{
    const Army &army = *static_cast<const Army *>(state);
    size_t size = (1 + army.pay.size()) * sizeof(uint32_t);
    if (size > capacity) return size;
    auto *words = static_cast<uint32_t *>(buffer);
    *words++ = army.tick;
    for (const auto &pay : army.pay) *words++ = *pay;
    return size;
}

void load(const simctl_match *, void *state, const void *buffer, size_t size)
{
    Army &army = *static_cast<Army *>(state);
    const auto *words = static_cast<const uint32_t *>(buffer);
    army.tick = words[0];
    army.pay.clear();
    for (size_t i = 1; i < size / sizeof *words; i++)
        army.pay.push_back(std::make_unique<uint32_t>(words[i]));
}

} // namespace

const simctl_sim_def *simctl_sim()
{
    static simctl_sim_def def;
    def.abi = SIMCTL_ABI;
    def.name = "recruits";
    def.state_size = sizeof(Army);
    def.init = init;
    def.release = release;
    def.tick = tick;
    def.describe = describe;
    def.save = save;
    def.load = load;
    return &def;
}
