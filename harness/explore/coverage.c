#include "explore/coverage.h"

#include <stddef.h>
#include <string.h>

enum { MOST_REGIONS = 64, COMPARISON_SITES = 4096 };

/* The counters or flags that clang's inline forms keep in the module itself. */
struct region {
    uint8_t *start, *end;
};

static struct {
    bool started;
    uintptr_t anchor;
    uint32_t guards;
    uint32_t region_count, touched_count, comparison_count;
    struct region regions[MOST_REGIONS];
    uint8_t counts[CODE_POINTS];
    uint32_t touched[CODE_POINTS];
    uint16_t comparison_at[COMPARISON_SITES]; /* a site's place in `comparisons`, plus one */
    struct comparison_seen comparisons[COMPARISON_SITES];
} trace;

void coverage_start(uintptr_t anchor)
{
    trace.anchor = anchor;
    trace.started = true;
}

void coverage_reset(void)
{
    for (uint32_t i = 0; i < trace.touched_count; i++) trace.counts[trace.touched[i]] = 0;
    trace.touched_count = 0;
    for (const struct region *region = trace.regions; region < trace.regions + trace.region_count;
         region++)
        memset(region->start, 0, (size_t)(region->end - region->start));
}

/* Small counts stay apart, since a loop that matches a password gets one turn further at a time. */
static uint16_t times_bit(uint8_t count)
{
    enum { EXACT = 12 };
    if (count <= EXACT) return (uint16_t)(1u << (count - 1));
    return (uint16_t)(1u << (EXACT + (count >= 16) + (count >= 32) + (count >= 128)));
}

void coverage_each_new(const uint16_t *seen, coverage_visit *visit, void *context)
{
    for (uint32_t i = 0; i < trace.touched_count; i++) {
        uint32_t point = trace.touched[i];
        if (trace.counts[point] == 0) continue;
        uint16_t times = times_bit(trace.counts[point]);
        if (!(seen[point] & times)) visit(context, point, times);
    }
    uint32_t point = trace.guards;
    for (uint32_t i = 0; i < trace.region_count; i++) {
        for (const uint8_t *count = trace.regions[i].start; count < trace.regions[i].end; count++) {
            point = (point + 1) % CODE_POINTS;
            if (*count && !(seen[point] & times_bit(*count)))
                visit(context, point, times_bit(*count));
        }
    }
}

const struct comparison_seen *coverage_comparison(uint64_t random)
{
    return trace.comparison_count ? &trace.comparisons[random % trace.comparison_count] : NULL;
}

/* A game's threads may race here, so each index is checked as it is used. */
static void hit(uint32_t point)
{
    if (!trace.started) return;
    uint32_t touched = trace.touched_count;
    if (trace.counts[point] == 0 && touched < CODE_POINTS) {
        trace.touched[touched] = point;
        trace.touched_count = touched + 1;
    }
    if (trace.counts[point] < UINT8_MAX) trace.counts[point]++;
}

/* A call takes at least four bytes, so a module with up to 1 MiB of code has no collisions. */
static uint32_t point_at(const void *address)
{
    return (uint32_t)(((uintptr_t)address - trace.anchor) / 4 % CODE_POINTS);
}

static void compared(const void *address, uint64_t wanted, uint64_t found, uint32_t size)
{
    if (!trace.started || wanted == found) return;
    uint16_t *place = &trace.comparison_at[point_at(address) % COMPARISON_SITES];
    uint32_t count = trace.comparison_count;
    if (*place == 0 && count < COMPARISON_SITES) {
        trace.comparison_count = count + 1;
        *place = (uint16_t)(count + 1);
    }
    if (*place > 0) trace.comparisons[*place - 1] = (struct comparison_seen){wanted, found, size};
}

static void add_region(uint8_t *start, uint8_t *end)
{
    for (uint32_t i = 0; i < trace.region_count; i++)
        if (trace.regions[i].start == start) return;
    if (trace.region_count < MOST_REGIONS)
        trace.regions[trace.region_count++] = (struct region){start, end};
}

/* The rest is what compilers call. */
#define CALLBACK(name, ...)                   \
    void __sanitizer_cov_##name(__VA_ARGS__); \
    void __sanitizer_cov_##name(__VA_ARGS__)

CALLBACK(trace_pc, void)
{
    hit(point_at(__builtin_return_address(0)));
}

CALLBACK(trace_pc_guard_init, uint32_t *start, const uint32_t *end)
{
    for (uint32_t *guard = start; guard < end && *guard == 0; guard++) *guard = ++trace.guards;
}

CALLBACK(trace_pc_guard, const uint32_t *guard)
{
    hit(*guard % CODE_POINTS);
}

CALLBACK(8bit_counters_init, uint8_t *start, uint8_t *end)
{
    add_region(start, end);
}

CALLBACK(bool_flag_init, uint8_t *start, uint8_t *end)
{
    add_region(start, end);
}

#define COMPARISON(name, type)                                              \
    CALLBACK(name, type wanted, type found)                                 \
    {                                                                       \
        compared(__builtin_return_address(0), wanted, found, sizeof(type)); \
    }

COMPARISON(trace_cmp1, uint8_t)
COMPARISON(trace_cmp2, uint16_t)
COMPARISON(trace_cmp4, uint32_t)
COMPARISON(trace_cmp8, uint64_t)
COMPARISON(trace_const_cmp1, uint8_t)
COMPARISON(trace_const_cmp2, uint16_t)
COMPARISON(trace_const_cmp4, uint32_t)
COMPARISON(trace_const_cmp8, uint64_t)

/* `cases` holds their number, their width in bits, and then each. They take turns. */
CALLBACK(trace_switch, uint64_t value, const uint64_t *cases)
{
    static uint64_t turn;
    if (cases[0] == 0) return;
    turn = turn * 6364136223846793005u + 1;
    compared(__builtin_return_address(0), cases[2 + (turn >> 32) % cases[0]], value,
             (uint32_t)(cases[1] + 7) / 8);
}

/* These tell the search nothing, and exist so that a module which calls them loads. */
#define UNUSED(name)     \
    CALLBACK(name, void) \
    {                    \
    }

UNUSED(pcs_init)
UNUSED(cfs_init)
UNUSED(trace_pc_indir)
UNUSED(trace_cmpf)
UNUSED(trace_cmpd)
UNUSED(trace_div4)
UNUSED(trace_div8)
UNUSED(trace_gep)
UNUSED(load1)
UNUSED(load2)
UNUSED(load4)
UNUSED(load8)
UNUSED(load16)
UNUSED(store1)
UNUSED(store2)
UNUSED(store4)
UNUSED(store8)
UNUSED(store16)

__attribute__((weak)) _Thread_local uintptr_t __sancov_lowest_stack;
