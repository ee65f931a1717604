#include "scenario/feed_schedule.h"

#include <stdlib.h>

#include "scenario/scenario_script.h"

static int compare_lanes(const struct write *a, const struct write *b)
{
    if (a->player != b->player) return order_of(a->player, b->player);
    if (a->field != b->field) return order_of(a->field, b->field);
    return order_of(a->offset, b->offset);
}

/* Within a lane, then, the higher index wins. */
static int compare_writes(const void *first, const void *second)
{
    const struct write *a = first;
    const struct write *b = second;
    int lanes = compare_lanes(a, b);
    return lanes ? lanes : order_of(a->order, b->order);
}

static int compare_starts(const void *first, const void *second)
{
    const struct start *a = first;
    const struct start *b = second;
    return a->tick != b->tick ? order_of(a->tick, b->tick) : order_of(a->write, b->write);
}

bool schedule_init(struct schedule *schedule, struct write *writes, size_t count,
                   struct problem *problem)
{
    *schedule = (struct schedule){.writes = writes, .count = count};
    if (count == 0) return true;
    schedule->starts = calloc(count, sizeof *schedule->starts);
    schedule->lanes = calloc(count, sizeof *schedule->lanes);
    schedule->heaps = calloc(count, sizeof *schedule->heaps);
    schedule->active = calloc(count, sizeof *schedule->active);
    if (!schedule->starts || !schedule->lanes || !schedule->heaps || !schedule->active)
        return FAIL_MEMORY(problem);

    qsort(writes, count, sizeof *writes, compare_writes);
    uint32_t lane_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || compare_lanes(&writes[i - 1], &writes[i]) != 0)
            schedule->lanes[lane_count++].heap = &schedule->heaps[i];
        schedule->starts[i] = (struct start){writes[i].from, i, lane_count - 1};
    }
    qsort(schedule->starts, count, sizeof *schedule->starts, compare_starts);
    return true;
}

static void lane_push(struct lane *lane, uint32_t write)
{
    uint32_t hole = lane->count++;
    for (; hole > 0 && lane->heap[(hole - 1) / 2] < write; hole = (hole - 1) / 2)
        lane->heap[hole] = lane->heap[(hole - 1) / 2];
    lane->heap[hole] = write;
}

static void lane_pop(struct lane *lane)
{
    uint32_t last = lane->heap[--lane->count];
    uint32_t hole = 0;
    for (uint32_t child = 1; child < lane->count; child = 2 * hole + 1) {
        if (child + 1 < lane->count && lane->heap[child + 1] > lane->heap[child]) child++;
        if (lane->heap[child] < last) break;
        lane->heap[hole] = lane->heap[child];
        hole = child;
    }
    lane->heap[hole] = last;
}

const struct write *schedule_winner(const struct schedule *schedule, size_t index)
{
    return &schedule->writes[schedule->lanes[schedule->active[index]].heap[0]];
}

void schedule_advance(struct schedule *schedule, uint64_t tick)
{
    for (; schedule->started < schedule->count; schedule->started++) {
        const struct start *start = &schedule->starts[schedule->started];
        if (start->tick > tick) break;
        struct lane *lane = &schedule->lanes[start->lane];
        if (lane->count == 0) schedule->active[schedule->active_count++] = start->lane;
        lane_push(lane, start->write);
    }

    /* Lanes can overlap, as a union's members do, so their order counts. It rarely changes, which
     * suits an insertion sort. */
    size_t kept = 0;
    for (size_t i = 0; i < schedule->active_count; i++) {
        uint32_t index = schedule->active[i];
        struct lane *lane = &schedule->lanes[index];
        while (lane->count > 0 && schedule->writes[lane->heap[0]].to < tick) lane_pop(lane);
        if (lane->count == 0) continue;
        uint32_t order = schedule->writes[lane->heap[0]].order;
        size_t slot = kept++;
        for (; slot > 0 && schedule_winner(schedule, slot - 1)->order > order; slot--)
            schedule->active[slot] = schedule->active[slot - 1];
        schedule->active[slot] = index;
    }
    schedule->active_count = kept;
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->starts);
    free(schedule->lanes);
    free(schedule->heaps);
    free(schedule->active);
    *schedule = (struct schedule){0};
}
