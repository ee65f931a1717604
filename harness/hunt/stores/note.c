/* From the bits that one instruction wrote to stores in the log. It runs in a signal handler. */
#include <execinfo.h>
#include <string.h>
#include <unistd.h>

#include "hunt/stores/trap.h"

enum { HANDLER_FRAMES = 12, WIDEST_BIT_FIELD = 8 };

/* What an instruction did to one range. */
struct touch {
    size_t first, end; /* offsets in the range; end is 0 if it did nothing */
    bool changed;
    uint8_t bits[STORE_BYTES];
};

/* What it did in all. */
struct effect {
    size_t width; /* bytes written */
    bool changed;
    uint32_t depth; /* 0 until the stack is needed */
    uint64_t resume;
    uint64_t stack[STORE_STACK];
};

static uint8_t bits_of(const struct watched *range, size_t offset)
{
    if (range->bit_size == 0) return 0xff;
    uint8_t mask = 0;
    for (size_t bit = 0; bit < 8; bit++)
        if (offset * 8 + bit - range->bit_offset < range->bit_size) mask |= (uint8_t)(1u << bit);
    return mask;
}

UNSANITIZED static void measure(const struct step *step, struct effect *effect)
{
    for (uint32_t p = 0; p < step->page_count; p++) {
        const struct open_page *page = &step->pages[p];
        const volatile uint64_t *now = (const void *)page->start;
        for (size_t i = 0; i < PAGE_WORDS; i++) {
            if (now[i] != page->before[i]) effect->changed = true;
            for (uint64_t bits = page->written[i]; bits; bits >>= 8)
                effect->width += (bits & 0xff) != 0;
        }
    }
}

UNSANITIZED static struct touch touch_of(const struct step *step, const struct watched *range)
{
    struct touch touch = {.first = SIZE_MAX};
    for (uint32_t p = 0; p < step->page_count; p++) {
        const struct open_page *page = &step->pages[p];
        const uint8_t *end = range->end < page->start + PAGE ? range->end : page->start + PAGE;
        for (uint8_t *at = range->start > page->start ? range->start : page->start; at < end;
             at++) {
            size_t offset = (size_t)(at - range->start);
            uint8_t bits = ((const uint8_t *)page->written)[at - page->start];
            if (bits == 0 || (bits &= bits_of(range, offset)) == 0) continue;
            uint8_t before = ((const uint8_t *)page->before)[at - page->start];
            if ((*(volatile uint8_t *)at ^ before) & bits) touch.changed = true;
            if (offset < touch.first) touch.first = offset;
            if (offset >= touch.end) touch.end = offset + 1;
            if (offset < STORE_BYTES) touch.bits[offset] = bits;
        }
    }
    return touch;
}

UNSANITIZED static void read_range(const struct step *step, const struct watched *range,
                                   uint8_t *before, uint8_t *after)
{
    for (uint8_t *at = range->start; at < range->end && at < range->start + STORE_BYTES; at++) {
        *before = *after++ = *(volatile uint8_t *)at;
        for (uint32_t p = 0; p < step->page_count; p++)
            if (step->pages[p].start == page_of(at))
                *before = ((const uint8_t *)step->pages[p].before)[at - page_of(at)];
        before++;
    }
}

static void take_stack(const struct step *step, struct effect *effect)
{
    void *stack[STORE_STACK + HANDLER_FRAMES];
    int count = backtrace(stack, STORE_STACK + HANDLER_FRAMES);
    int at = 0;
    while (at < count && (uintptr_t)stack[at] != effect->resume) at++;
    effect->stack[effect->depth++] = step->instruction;
    while (++at < count && effect->depth < STORE_STACK)
        effect->stack[effect->depth++] = (uintptr_t)stack[at] - 1;
}

static bool is_in_libc(const struct trap *trap, uint64_t instruction)
{
    return trap->libc.start <= pointer_to(instruction) && pointer_to(instruction) < trap->libc.end;
}

/* Is `store` more of the call or loop that made `latest`? */
static bool continues(const struct trap *trap, const struct watched *range,
                      const struct store *latest, const struct store *store,
                      const struct touch *touch)
{
    if (latest->thread != store->thread || latest->depth != store->depth ||
        memcmp(latest->stack + 1, store->stack + 1, (store->depth - 1) * sizeof(uint64_t)) != 0)
        return false;
    bool same_instruction = latest->stack[0] == store->stack[0];
    bool overlaps = touch->first < latest->offset + latest->size && latest->offset < touch->end;
    if (same_instruction && !overlaps) return true;
    if (!is_in_libc(trap, latest->stack[0]) || range->latest_burst != trap->burst) return false;
    /* memcpy writes some bytes twice, but never by one instruction, nor with two values. */
    if (same_instruction && touch->first == latest->offset) return false;
    for (size_t i = 0; i < STORE_BYTES; i++)
        if ((store->before[i] ^ store->after[i]) & range->latest_bits[i]) return false;
    return true;
}

static void merge(struct store *latest, const struct store *store)
{
    uint64_t end = latest->offset + latest->size;
    if (store->offset + store->size > end) end = store->offset + store->size;
    if (store->offset < latest->offset) latest->offset = store->offset;
    latest->size = end - latest->offset;
    latest->changed |= store->changed;
    memcpy(latest->after, store->after, STORE_BYTES);
}

static void note_range(struct trap *trap, struct watched *range, struct effect *effect)
{
    const struct step *step = &trap->step;
    struct store_log *log = trap->log;
    struct touch touch = touch_of(step, range);
    /* An update such as adding 0 leaves no trace but its fault. */
    if (effect->width == 0 && range->start <= step->address && step->address < range->end) {
        touch.first = (size_t)(step->address - range->start);
        touch.end = touch.first + 1;
    }
    if (touch.end == 0) return;
    /* To set a bit-field, code writes its neighbours back as they were. */
    bool maybe_neighbour = range->bit_size > 0 && !touch.changed &&
                           effect->width <= WIDEST_BIT_FIELD &&
                           !is_in_libc(trap, step->instruction);
    if (maybe_neighbour && effect->changed) return;

    bool is_wide = range->bit_size == 0 && effect->width > touch.end - touch.first &&
                   effect->width <= WIDEST_STORE && !is_in_libc(trap, step->instruction);
    if (effect->depth == 0) take_stack(step, effect);
    struct store store = {.range = range->index,
                          .offset = touch.first,
                          .size = touch.end - touch.first,
                          .changed = touch.changed,
                          .maybe_neighbour = maybe_neighbour,
                          .is_wide = is_wide,
                          .thread = gettid() == trap->hook_thread ? 0 : gettid(),
                          .depth = effect->depth};
    memcpy(store.stack, effect->stack, sizeof store.stack);
    read_range(step, range, store.before, store.after);
    if (range->latest && continues(trap, range, &log->stores[range->latest - 1], &store, &touch)) {
        merge(&log->stores[range->latest - 1], &store);
    } else if (log->count < trap->def.most_stores) {
        log->stores[log->count++] = store;
        range->latest = log->count;
        memset(range->latest_bits, 0, STORE_BYTES);
    }
    range->latest_burst = trap->burst;
    for (size_t i = 0; i < STORE_BYTES; i++) range->latest_bits[i] |= touch.bits[i];
}

void trap_note(struct trap *trap, uint64_t resume)
{
    const struct step *step = &trap->step;
    const struct watched *last = trap->ranges + trap->range_count;
    struct effect effect = {.resume = resume};
    if (!is_in_libc(trap, step->instruction)) trap->burst++;
    measure(step, &effect);
    for (uint32_t p = 0; p < step->page_count; p++) {
        const uint8_t *page = step->pages[p].start;
        struct watched *range = trap_first_range(trap, page);
        for (; range < last && range->start < page + PAGE; range++) {
            if (range->end <= page || range->latest_step == step->number) continue;
            range->latest_step = step->number;
            note_range(trap, range, &effect);
        }
    }
}
