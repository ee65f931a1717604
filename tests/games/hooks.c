/* Has every hook, aborts if simctl breaks a promise of sim.h, and dies as its params say:
 * {"in": "tick", "by": "segv"}. A hook that runs more than once dies at tick 50.
 * -DEDIT=code changes its definition. */
#include <fcntl.h>
#include <signal.h>
#include <simctl/sim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct game {
    uint32_t tick, bytes, present, content;
};

static void require(bool promise)
{
    if (!promise) abort();
}

static bool has_param(const simctl_match *match, const char *key, const char *value)
{
    char text[64];
    snprintf(text, sizeof text, "\"%s\":\"%s\"", key, value);
    return strstr(match->params, text) != NULL;
}

static int recurse(int depth)
{
    volatile char frame[256] = {(char)depth};
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void visit(const simctl_match *match, const char *hook, bool now)
{
    if (!now || !has_param(match, "in", hook)) return;
    printf("{\"last\": \"words\"}\n");
    if (has_param(match, "by", "fail")) match->fail(match, "out of \033[31mcheese\xff");
    if (has_param(match, "by", "segv")) raise(SIGSEGV);
    if (has_param(match, "by", "abort")) abort();
    if (has_param(match, "by", "kill")) raise(SIGKILL);
    if (has_param(match, "by", "quick_exit")) _exit(0);
    if (has_param(match, "by", "overflow")) exit(recurse(0));
    for (int file = 3; has_param(match, "by", "tidying") && file < 64; file++)
        dup2(open("/dev/null", O_WRONLY), file);
    if (!has_param(match, "by", "deaf")) return;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (;;) pause();
}

static bool at_50(const void *state)
{
    return ((const struct game *)state)->tick == 50;
}

static void open_match(simctl_match *match)
{
    require(match->params && match->params[0] == '{' && match->content && match->seat == -1);
    visit(match, "open", true);
    match->tick_rate = 30;
    match->identity = getenv("MODS");
    match->world = match;
}

static void close_match(simctl_match *match)
{
    fputs("closed\n", stderr);
    visit(match, "close", true);
}

static void init(const simctl_match *match, void *state)
{
    static const struct game zero;
    require(match->world && (uintptr_t)state % 64 == 0 && memcmp(state, &zero, sizeof zero) == 0);
    ((struct game *)state)->content = match->content_size ? *(const uint8_t *)match->content : 0;
    visit(match, "init", true);
}

static void release(const simctl_match *match, void *state)
{
    fputs("released\n", stderr);
    visit(match, "release", true);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    game->tick++;
    for (uint32_t seat = 0; seat < match->players; seat++) {
        const simctl_input *input = &inputs[seat];
        require(input->data && (uintptr_t)input->data % _Alignof(max_align_t) == 0);
        require(input->size <= (input->absent ? 0 : 12));
        for (uint32_t i = 0; i < input->size; i++) game->bytes += ((const uint8_t *)input->data)[i];
        game->present += !input->absent;
    }
    visit(match, "tick", at_50(state));
}

static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct game *game = state;
    visitor->values(visitor, "tick", SIMCTL_U32, &game->tick, 1);
    visitor->values(visitor, "bytes", SIMCTL_U32, &game->bytes, 1);
    visitor->values(visitor, "present", SIMCTL_U32, &game->present, 1);
    visitor->values(visitor, "content", SIMCTL_U32, &game->content, 1);
    visit(match, "describe", at_50(state));
}

static size_t save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    if (capacity >= sizeof(struct game)) memcpy(buffer, state, sizeof(struct game));
    visit(match, "save", true);
    return sizeof(struct game);
}

static void load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    require(size == sizeof(struct game));
    memcpy(state, buffer, size);
}

static const char *invariant(const simctl_match *match, const void *state)
{
    visit(match, "invariant", at_50(state));
    return at_50(state) && has_param(match, "by", "rule") ? "the clock reached 50" : NULL;
}

static size_t bot(const simctl_match *match, const void *state, uint32_t player, uint64_t random,
                  void *input)
{
    visit(match, "bot", at_50(state));
    memset(input, 1, 12);
    return has_param(match, "by", "oversize") ? 13 : random % 13;
}

const simctl_sim_def *simctl_sim(void)
{
    static simctl_sim_def def = {.abi = SIMCTL_ABI,
                                 .flags = SIMCTL_VARIABLE_INPUT,
                                 .name = "hooks",
                                 .max_players = 3,
                                 .state_size = sizeof(struct game),
                                 .state_type = "struct game",
                                 .input_size = 12,
                                 .open = open_match,
                                 .close = close_match,
                                 .init = init,
                                 .tick = tick,
                                 .release = release,
                                 .describe = describe,
                                 .save = save,
                                 .load = load,
                                 .invariant = invariant,
                                 .bot = bot};
#ifdef EDIT
    EDIT;
#endif
    return &def;
}
