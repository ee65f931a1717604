// A flat C++ state, with the process id in the dead bytes of its optionals.
// -DSWAPPED swaps the two fields after the stack, and -DFAULT=code runs at tick 100.
#include <cstring>
#include <new>
#include <optional>
#include <simctl/sim.h>
#include <unistd.h>
#include <vector>

struct Game {
    virtual ~Game() = default;
    uint32_t tick = 0;
    std::optional<int32_t> targets[3];
    std::optional<const char *> title;
    std::vector<int32_t> late_units;
    union {
        int32_t hp, fx;
    } cell = {0};
    int32_t stack[4] = {};
#ifdef SWAPPED
    int32_t gold = 0, hp = 0;
#else
    int32_t hp = 0, gold = 0;
#endif
    int32_t *top = stack;
};

static void init(const simctl_match *match, void *state)
{
    new (state) Game;
}

static void release(const simctl_match *match, void *state)
{
    static_cast<Game *>(state)->~Game();
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    Game &game = *static_cast<Game *>(state);
    game.tick++;
    for (uint32_t i = 0; i < 3; i++) {
        int32_t garbage = getpid();
        game.targets[i] = static_cast<int32_t>(game.tick);
        if ((game.tick + i) % 2 == 0) continue;
        game.targets[i].reset();
        std::memcpy(static_cast<void *>(&game.targets[i]), &garbage, sizeof garbage);
    }
    game.title = "skirmish";
    if (game.tick == 300) game.late_units.push_back(1);
    game.top = game.stack + game.tick % 5;
#ifdef FAULT
    if (game.tick == 100) FAULT;
#endif
}

const simctl_sim_def *simctl_sim(void)
{
    static simctl_sim_def def;
    def.abi = SIMCTL_ABI;
    def.name = "modern";
    def.state_size = sizeof(Game);
    def.state_type = "Game";
    def.ignore = "cell.fx";
    def.init = init;
    def.release = release;
    def.tick = tick;
    return &def;
}
