/* Each tick describes another random tree of unordered and ordered groups, of all sizes, with many
 * ties in type, name and id.
 *
 *   TURN=n  the members of each unordered group are reported in another order
 *   NUDGE   some values differ
 */
#include <simctl/sim.h>
#include <stdio.h>

#ifndef TURN
#define TURN 0
#endif

struct game {
    uint64_t tree;
};

static uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t x = (a ^ a >> 29) * 0x9e3779b97f4a7c15u + b + 1;
    x = (x ^ x >> 32) * 0xbf58476d1ce4e5b9u;
    return x ^ x >> 31;
}

/* `style` is the group's, so that its members are alike. */
static void make_name(char *name, size_t size, uint64_t style, uint64_t own)
{
    unsigned number = (unsigned)(own % 500);
    if (style % 4 == 0) snprintf(name, size, "same");
    if (style % 4 == 1) snprintf(name, size, "%.*s", (int)(number % 12), "\xc3\xa9prefix_of_all");
    if (style % 4 == 2) snprintf(name, size, "a_long_start_%u_and_middle_%u", number % 2, number);
    if (style % 4 == 3) snprintf(name, size, "%0*d%u", (int)(number % 12 * 9), 0, number % 3);
}

static void report_group(simctl_visitor *visitor, uint64_t seed, int depth, int is_unordered);

static void report_member(simctl_visitor *visitor, uint64_t style, uint64_t seed, int depth,
                          const char *name)
{
    uint64_t kind = depth >= 3 ? 2 + seed % 2 : mix(style, 1) % 2 ? mix(style, 2) % 4 : seed % 4;
    int64_t id = mix(style, 3) % 2 ? (int64_t)mix(seed, 1) : (int64_t)(mix(seed, 1) % 5) - 2;
    uint16_t values[] = {(uint16_t)(mix(seed, 2) % 3 * 255), (uint16_t)(mix(seed, 3) % 2)};
#ifdef NUDGE
    values[0] += depth == 3;
#endif
    if (kind >= 2) {
        visitor->values(visitor, name, kind == 2 ? SIMCTL_U8 : SIMCTL_U16, values,
                        mix(seed, 4) % 3);
        return;
    }
    if (kind == 0) visitor->enter(visitor, name, id);
    if (kind == 1) visitor->enter_unordered(visitor, name);
    report_group(visitor, mix(seed, 5) % 40, depth + 1, kind == 1);
    visitor->leave(visitor);
}

static void report_group(simctl_visitor *visitor, uint64_t seed, int depth, int is_unordered)
{
    static const uint64_t counts[] = {0, 1, 2, 3, 4, 4, 70, 300};
    uint64_t count = depth == 0 ? 400 : counts[mix(seed, 6) % (depth == 1 ? 8 : 6)];
    for (uint64_t i = 0; i < count; i++) {
        uint64_t member = mix(seed, is_unordered && TURN ? (count - 1 - i + TURN) % count : i);
        char name[128] = {(char)('a' + member % 3)};
        if (is_unordered) make_name(name, sizeof name, mix(seed, 7), mix(member, 8));
        report_member(visitor, seed, member, depth, name);
    }
}

static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    visitor->enter_unordered(visitor, "tree");
    report_group(visitor, mix(match->seed, ((const struct game *)state)->tree), 0, 1);
    visitor->leave(visitor);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    (void)match, (void)inputs;
    ((struct game *)state)->tree++;
}

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def def = {.abi = SIMCTL_ABI,
                                       .name = "thicket",
                                       .state_size = sizeof(struct game),
                                       .tick = tick,
                                       .describe = describe};
    return &def;
}
