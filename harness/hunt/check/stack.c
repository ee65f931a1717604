/* Where in the game's source a trial is. */
#include <execinfo.h>
#include <string.h>

#include "hunt/check/probes.h"

enum { OWN_FRAMES = 8, MOST_FRAMES = 4 * STACK_DEPTH };

void stack_take(struct call_stack *stack, const void *first)
{
    void *addresses[STACK_DEPTH + OWN_FRAMES];
    int count = backtrace(addresses, STACK_DEPTH + OWN_FRAMES);
    int at = 0;
    while (first && at < count && addresses[at] != first) at++;
    if (at == count) at = 0;
    for (stack->depth = 0; at < count && stack->depth < STACK_DEPTH; at++)
        stack->addresses[stack->depth++] = (uintptr_t)addresses[at] - 1;
}

struct namer *stack_namer(void)
{
    static char maps[MAPS_SIZE];
    copy_maps(maps, sizeof maps);
    return namer_open(maps);
}

struct frame stack_own_frame(struct namer *namer, const struct call_stack *stack,
                             struct frame *callee)
{
    struct frame frames[MOST_FRAMES];
    size_t count = namer_frames(namer, stack->addresses, stack->depth, frames, MOST_FRAMES);
    for (size_t i = 0; i < count && !frame_calls_hook(&frames[i]); i++) {
        bool is_built_in = frames[i].in_library && strstr(frames[i].file, "sim/");
        if (!is_built_in && !frame_is_games(&frames[i], "")) continue;
        if (callee && i > 0) *callee = frames[i - 1];
        return frames[i];
    }
    return (struct frame){0};
}
