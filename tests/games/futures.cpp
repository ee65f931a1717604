// A sound game that waits on futures: for a job, and in vain until a deadline.
#include <simctl/sim.h>

#include <chrono>
#include <future>
#include <thread>

struct game {
    int32_t jobs_done, waits_in_vain;
};

static void tick(const simctl_match *, void *state, const simctl_input *)
{
    auto *self = static_cast<game *>(state);
    const auto moment = std::chrono::microseconds(100);
    std::promise<int> never;
    std::future<int> answer = never.get_future();
    self->waits_in_vain += answer.wait_for(moment) == std::future_status::timeout;
    self->waits_in_vain +=
        answer.wait_until(std::chrono::system_clock::now() + moment) == std::future_status::timeout;
    std::promise<int> soon;
    std::future<int> job = soon.get_future();
    std::thread worker([&soon] { soon.set_value(1); });
    self->jobs_done += job.get();
    worker.join();
}

const simctl_sim_def *simctl_sim(void)
{
    static simctl_sim_def def;
    def.abi = SIMCTL_ABI;
    def.name = "futures";
    def.state_size = sizeof(game);
    def.state_type = "game";
    def.tick = tick;
    return &def;
}
