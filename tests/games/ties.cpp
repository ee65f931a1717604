// A C++ game with its state on the heap. It throws and catches in many ways, which every platform
// must do alike. From tick 20 it also leaves ties to the C++ library's sorts and heaps.
#include <simctl/sim.h>

#include <algorithm>
#include <exception>
#include <queue>
#include <stdexcept>
#include <vector>

namespace
{

struct World {
    std::vector<int32_t> *log;
    int32_t tick;
};

struct Unit {
    int32_t speed, id;
    bool operator<(const Unit &other) const
    {
        return speed < other.speed;
    }
};

struct Guard {
    std::vector<int32_t> &log;
    ~Guard()
    {
        log.push_back(std::uncaught_exceptions());
    }
};

struct Loss {
    int32_t amount = 1;
};

struct Blame {
    int32_t culprit = 2;
};

struct Defeat : Loss, Blame {
};

void fail(World &world)
{
    Guard guard{*world.log};
    if (world.tick % 5 == 0) throw int32_t{world.tick};
    if (world.tick % 5 == 1) throw Defeat();
    if (world.tick % 5 == 2) world.log->at(99) = 0;
    if (world.tick % 5 == 3) throw std::runtime_error("late");
}

void pass_on(World &world)
{
    try {
        fail(world);
    } catch (const Blame &blame) {
        world.log->push_back(blame.culprit);
        throw;
    }
}

void throw_and_catch(World &world)
{
    std::exception_ptr kept;
    try {
        pass_on(world);
    } catch (int32_t number) {
        world.log->push_back(number);
    } catch (const Loss &loss) {
        world.log->push_back(loss.amount);
    } catch (const std::logic_error &) {
        world.log->push_back(-1);
    } catch (...) {
        kept = std::current_exception();
    }
    try {
        if (kept) std::rethrow_exception(kept);
    } catch (const std::exception &error) {
        world.log->push_back(error.what()[0]);
    }
}

void break_ties(std::vector<int32_t> &log)
{
    std::vector<Unit> units;
    std::priority_queue<Unit> queue;
    for (int32_t id = 0; id < 40; id++) {
        units.push_back({id * 7 % 3, id});
        queue.push(units.back());
    }
    for (; !queue.empty(); queue.pop()) log.push_back(queue.top().id);
    std::nth_element(units.begin(), units.begin() + 5, units.end());
    log.push_back(units[5].id);
    std::sort(units.rbegin(), units.rend());
    for (const Unit &unit : units) log.push_back(unit.id);
}

} // namespace

const simctl_sim_def *simctl_sim()
{
    static simctl_sim_def def;
    def.abi = SIMCTL_ABI;
    def.name = "ties";
    def.state_size = sizeof(World);
    def.init = [](const simctl_match *, void *state) {
        static_cast<World *>(state)->log = new std::vector<int32_t>;
    };
    def.release = [](const simctl_match *, void *state) {
        delete static_cast<World *>(state)->log;
    };
    def.tick = [](const simctl_match *, void *state, const simctl_input *) {
        World &world = *static_cast<World *>(state);
        world.log->assign(1, ++world.tick);
        throw_and_catch(world);
        if (world.tick >= 20) break_ties(*world.log);
    };
    def.describe = [](const simctl_match *, const void *state, simctl_visitor *visitor) {
        const std::vector<int32_t> &log = *static_cast<const World *>(state)->log;
        visitor->values(visitor, "log", SIMCTL_I32, log.data(), log.size());
    };
    return &def;
}
