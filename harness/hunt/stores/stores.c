/* Sets a watch up, and takes it down. */
#include "hunt/stores.h"

#include <gnu/libc-version.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "hunt/stores/trap.h"
#include "run/child.h"

/* Page protection and signal handlers belong to the process, and so does this. */
static struct trap *current;

struct store_log *store_log_new(void)
{
    return shared_memory(sizeof(struct store_log));
}

void store_log_free(struct store_log *log)
{
    shared_memory_free(log, sizeof *log);
}

void store_log_mend(struct store_log *log)
{
    if (log->count > STORES_KEPT) log->count = 0;
    log->failure[sizeof log->failure - 1] = '\0';
    log->maps[sizeof log->maps - 1] = '\0';
    for (uint32_t i = 0; i < log->count; i++)
        if (log->stores[i].depth > STORE_STACK) log->stores[i].depth = 0;
}

void trap_protect(const struct trap *trap, bool on)
{
    for (size_t i = 0; i < trap->span_count; i++) {
        const struct span *span = &trap->spans[i];
        int access = on ? PROT_READ : PROT_READ | PROT_WRITE;
        if (mprotect(span->start, (size_t)(span->end - span->start), access) == 0) continue;
        /* The game has unmapped some of it. */
        for (uint8_t *page = span->start; page < span->end; page += PAGE)
            if (mprotect(page, PAGE, access) != 0 && on) trap->log->incomplete = true;
    }
}

bool trap_covers(const struct trap *trap, const uint8_t *address)
{
    size_t low = 0;
    for (size_t high = trap->span_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (trap->spans[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < trap->span_count && trap->spans[low].start <= address;
}

struct watched *trap_first_range(const struct trap *trap, const uint8_t *address)
{
    size_t low = 0;
    for (size_t high = trap->range_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (trap->ranges[middle].reach <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return &trap->ranges[low];
}

/* A Shell sort. qsort may allocate, and a watch must not move what the game allocates next. */
static void sort_ranges(struct watched *ranges, size_t count)
{
    for (size_t gap = count / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
        for (size_t i = gap; i < count; i++) {
            struct watched moved = ranges[i];
            size_t at = i;
            for (; at >= gap && ranges[at - gap].start > moved.start; at -= gap)
                ranges[at] = ranges[at - gap];
            ranges[at] = moved;
        }
    }
}

static void take_ranges(struct trap *trap, const struct stores_def *def)
{
    for (size_t i = 0; i < def->range_count; i++) {
        const struct store_range *range = &def->ranges[i];
        uint8_t *start = (uint8_t *)range->start;
        if (range->size == 0) continue;
        trap->ranges[trap->range_count++] = (struct watched){.start = start,
                                                             .end = start + range->size,
                                                             .index = (uint32_t)i,
                                                             .bit_offset = range->bit_offset,
                                                             .bit_size = range->bit_size};
    }
    sort_ranges(trap->ranges, trap->range_count);
}

/* Keeps the ranges that lie in plain data, and lists their pages. */
static void choose_pages(struct trap *trap)
{
    const char *maps = trap->log->maps;
    struct mapping mapping = {0};
    const uint8_t *frame = __builtin_frame_address(0);
    uint8_t *reach = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < trap->range_count; i++) {
        struct watched range = trap->ranges[i];
        while (mapping.span.end <= range.start && mapping_next(&maps, &mapping)) continue;
        bool inside = mapping.span.start <= range.start && range.start < mapping.span.end;
        bool is_own_stack = mapping.span.start <= frame && frame < mapping.span.end;
        if (!inside || !mapping.is_data || is_own_stack) continue;
        range.reach = reach = range.end > reach ? range.end : reach;
        trap->ranges[kept++] = range;
        struct span pages = {page_of(range.start), page_of(reach - 1) + PAGE};
        if (trap->span_count > 0 && pages.start <= trap->spans[trap->span_count - 1].end)
            trap->spans[trap->span_count - 1].end = pages.end;
        else
            trap->spans[trap->span_count++] = pages;
    }
    trap->range_count = kept;
}

static struct trap *new_trap(struct store_log *log, const struct stores_def *def)
{
    size_t size =
        sizeof(struct trap) + def->range_count * (sizeof(struct watched) + sizeof(struct span));
    struct trap *trap = shared_memory(size);
    if (!trap) return NULL;
    trap->mapping_size = size;
    trap->log = log;
    trap->def = *def;
    if (def->most_stores == 0 || def->most_stores > STORES_KEPT)
        trap->def.most_stores = STORES_KEPT;
    if (def->most_faults == 0) trap->def.most_faults = DEFAULT_MOST_FAULTS;
    trap->first_store = log->count;
    trap->hook_thread = gettid();
    trap->ranges = (struct watched *)(trap + 1);
    trap->spans = (struct span *)(trap->ranges + def->range_count);
    return trap;
}

static bool give_up(struct store_log *log, const char *why)
{
    text_copy(log->failure, sizeof log->failure, why);
    return false;
}

bool stores_begin(struct store_log *log, const struct stores_def *def)
{
    copy_maps(log->maps, sizeof log->maps);
    if (!*log->maps) return give_up(log, "watching stores needs /proc to be mounted");
    struct trap *trap = new_trap(log, def);
    if (!trap) return give_up(log, "out of memory");
    struct mapping libc;
    /* No sanitizer puts a function of its own in this one's place. */
    if (mapping_at(log->maps, pointer_to((uintptr_t)gnu_get_libc_version), &libc))
        trap->libc = libc.span;
    take_ranges(trap, def);
    choose_pages(trap);
    if (!trap_arm(trap)) {
        shared_memory_free(trap, trap->mapping_size);
        return give_up(log, "watching stores needs an x86-64 CPU");
    }
    current = trap;
    trap_protect(trap, true);
    return true;
}

void stores_end(void)
{
    struct trap *trap = current;
    if (!trap) return;
    trap_disarm(trap);
    current = NULL;
    if (trap->log->count > trap->first_store) {
        copy_maps(trap->log->maps, sizeof trap->log->maps);
        trap_mend_stacks(trap);
    }
    /* Another thread may still be on its way out of a handler. */
    if (has_one_thread()) shared_memory_free(trap, trap->mapping_size);
}
