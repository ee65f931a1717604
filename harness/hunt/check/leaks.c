/* Finds the allocations that nothing leads to once a match is closed. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "hunt/check/heap.h"
#include "hunt/check/probes.h"

enum { SITE_COUNT = 1 << 12, MOST_PROBES = 32 };

struct site {
    struct call_stack stack;
    uint64_t count, bytes; /* that leaked */
};

/* A hash table, in which 0 stands for all that found no room. The heap has no other way to it. */
static struct site sites[SITE_COUNT];

uint16_t leaks_name_site(void)
{
    static atomic_bool is_busy;
    struct call_stack stack = {0};
    stack_take(&stack, NULL);
    size_t at = (size_t)hash_bytes(stack.addresses, sizeof stack.addresses);
    uint16_t found = 0;
    while (atomic_exchange(&is_busy, true)) continue;
    for (size_t probe = 0; probe < MOST_PROBES && !found; probe++) {
        uint16_t index = (uint16_t)(1 + (at + probe) % (SITE_COUNT - 1));
        struct call_stack *kept = &sites[index].stack;
        if (kept->depth == 0) *kept = stack;
        if (memcmp(kept->addresses, stack.addresses, sizeof stack.addresses) == 0) found = index;
    }
    is_busy = false;
    return found;
}

static void mark_from(void *marked, const loaded_object *object)
{
    if (object_role(object) == ROLE_HOST) return;
    heap_mark(object_data(object), marked);
    if (object->dlpi_tls_data) heap_mark(object_thread_data(object), marked);
}

static void count_block(void *context, const struct block *block)
{
    struct outcome *outcome = context;
    if (block->is_marked) return;
    outcome->leaked_blocks++;
    sites[block->site % SITE_COUNT].count++;
    sites[block->site % SITE_COUNT].bytes += block->size;
}

static void add_leak(struct buffer *leaks, const struct frame *place, const struct site *site)
{
    struct leak *leak = NULL;
    for (size_t i = 0; i < BUFFER_COUNT(*leaks, struct leak) && !leak; i++) {
        struct leak *known = &BUFFER_ITEMS(*leaks, struct leak)[i];
        if (known->place.line == place->line && strcmp(known->place.file, place->file) == 0)
            leak = known;
    }
    if (!leak && (leak = buffer_append_zeros(leaks, sizeof *leak)) != NULL) leak->place = *place;
    if (!leak) return;
    leak->count += site->count;
    leak->bytes += site->bytes;
}

static int compare_sizes(const void *first, const void *second)
{
    const struct leak *a = first;
    const struct leak *b = second;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void name_leaks(struct outcome *outcome)
{
    struct namer *namer = stack_namer();
    struct buffer leaks = {0};
    if (!namer) return;
    for (size_t i = 0; i < SITE_COUNT; i++) {
        if (sites[i].count == 0) continue;
        struct frame place = stack_own_frame(namer, &sites[i].stack, NULL);
        add_leak(&leaks, &place, &sites[i]);
    }
    size_t count = BUFFER_COUNT(leaks, struct leak);
    if (count > 0) {
        qsort(leaks.data, count, sizeof(struct leak), compare_sizes);
        outcome->leak_count = count < LEAKS_KEPT ? (uint32_t)count : LEAKS_KEPT;
        memcpy(outcome->leaks, leaks.data, outcome->leak_count * sizeof(struct leak));
    }
    buffer_free(&leaks);
    namer_close(namer);
}

void leaks_count(const struct trial_def *def)
{
    const struct inside *inside = def->plan->stage->sim.inside;
    struct outcome *outcome = def->outcome;
    struct buffer marked = {0};
    if (heap_live_blocks() == 0) return;
    objects_each(mark_from, &marked);
    if (inside) roots_mark(inside, &marked);
    heap_each(count_block, outcome);
    buffer_free(&marked);
    if (def->questions.names_leaks) name_leaks(outcome);
}
