/* A function that ends in a call jumps there, and is not on the stack when the callee stores.
 *
 * The call before a return address says which function was called. If that is not the one in the
 * next frame, its code is searched for the jumps that lead there. Debug info would not do: clang
 * describes no call to memcpy.
 */
#include <dlfcn.h>
#include <string.h>

#include "hunt/stores/trap.h"

enum { MOST_JUMPS = 4, MOST_FUNCTIONS_SEARCHED = 64, MOST_CODE_MAPPINGS = 512 };

struct code {
    void *(*enclosing)(void *return_address);
    size_t span_count;
    struct span spans[MOST_CODE_MAPPINGS];
};

struct search {
    const struct code *code;
    const uint8_t *goal; /* the function that is on the stack */
    uint32_t budget;
    const uint8_t *jumps[MOST_JUMPS]; /* the way that is being tried, outermost first */
    const uint8_t *found[MOST_JUMPS];
    uint32_t found_length;
    bool has_rival;
};

/* The mapping that holds this much code at an address, or NULL. */
static const struct span *code_at(const struct code *code, const uint8_t *address, size_t size)
{
    for (const struct span *span = code->spans; span < code->spans + code->span_count; span++)
        if (span->start <= address && address + size <= span->end) return span;
    return NULL;
}

static const uint8_t *function_of(const struct code *code, const uint8_t *address)
{
    return code->enclosing((uint8_t *)address + 1);
}

/* Where the four bytes at `operand`, which end an instruction, lead. */
static const uint8_t *relative(const uint8_t *operand)
{
    int32_t distance = 0;
    memcpy(&distance, operand, sizeof distance);
    return pointer_to((uintptr_t)operand + sizeof distance + (uint64_t)(int64_t)distance);
}

/* The address in a slot of the global offset table. */
UNSANITIZED static const uint8_t *through_slot(const uint8_t *slot)
{
    Dl_info module;
    if ((uintptr_t)slot % sizeof(void *) != 0 || !dladdr(slot, &module)) return NULL;
    return *(const uint8_t *const volatile *)(const void *)slot;
}

/* Follows a stub of the procedure linkage table. */
static const uint8_t *past_stub(const struct code *code, const uint8_t *target)
{
    enum { LONGEST_STUB = 11 };
    if (!code_at(code, target, LONGEST_STUB)) return code_at(code, target, 1) ? target : NULL;
    const uint8_t *at = target;
    if (memcmp(at, "\xf3\x0f\x1e\xfa", 4) == 0) at += 4; /* endbr64 */
    if (*at == 0xf2) at++;                               /* bnd */
    return at[0] == 0xff && at[1] == 0x25 ? through_slot(relative(at + 2)) : target;
}

/* Where these bytes would jump if an instruction began here. Few that are no jump lead to the very
 * start of a function. */
static const uint8_t *jump_target(const struct code *code, const uint8_t *at)
{
    if (at[0] == 0xe9) return past_stub(code, relative(at + 1));
    if (at[0] == 0x0f && (at[1] & 0xf0) == 0x80) return past_stub(code, relative(at + 2));
    if (at[0] == 0xff && at[1] == 0x25) return through_slot(relative(at + 2));
    return at[0] == 0xeb ? at + 2 + (int8_t)at[1] : NULL;
}

static void search_function(struct search *search, const uint8_t *function, uint32_t depth)
{
    enum { LONGEST_JUMP = 6 };
    const struct code *code = search->code;
    const struct span *span = code_at(code, function, 1);
    if (!span || depth == MOST_JUMPS || search->budget == 0) return;
    search->budget--;
    for (const uint8_t *at = function; at + LONGEST_JUMP <= span->end; at++) {
        const uint8_t *target = jump_target(code, at);
        if ((target || (uintptr_t)at % 16 == 0) && function_of(code, at) != function) return;
        const uint8_t *callee = target ? function_of(code, target) : NULL;
        if (!callee || callee == function) continue;
        search->jumps[depth] = at;
        /* libc's functions jump into the middle of each other. */
        bool arrives = callee == search->goal && (callee == target || *at != 0xeb);
        if (arrives && search->found_length == 0) {
            memcpy(search->found, search->jumps, sizeof search->found);
            search->found_length = depth + 1;
        } else if (arrives) {
            for (uint32_t i = 0; i <= depth && i < search->found_length; i++)
                if (search->found[i] != search->jumps[i] &&
                    code_at(code, search->found[i], 1) == code_at(code, search->found[0], 1))
                    search->has_rival = true;
        } else if (callee == target) {
            search_function(search, callee, depth + 1);
        }
    }
}

static const uint8_t *called_function(const struct trap *trap, const struct code *code,
                                      const uint8_t *back)
{
    const struct span *span = code_at(code, back - 6, 6);
    if (!span) return NULL;
    const uint8_t *target = back[-5] == 0xe8 ? past_stub(code, relative(back - 4)) : NULL;
    if (!target && back[-6] == 0xff && back[-5] == 0x15) target = through_slot(relative(back - 4));
    bool is_harness = span == code_at(code, pointer_to((uintptr_t)trap_mend_stacks), 1);
    return !target && is_harness ? pointer_to((uintptr_t)trap->def.hook) : target;
}

static void mend_stack(const struct trap *trap, const struct code *code, struct store *store)
{
    uint64_t stack[STORE_STACK + MOST_JUMPS];
    uint32_t depth = 0;
    for (uint32_t i = 0; i < store->depth && depth < STORE_STACK; i++) {
        stack[depth++] = store->stack[i];
        if (i + 1 == store->depth) break;
        const uint8_t *called = called_function(trap, code, pointer_to(store->stack[i + 1] + 1));
        struct search search = {.code = code,
                                .goal = function_of(code, pointer_to(store->stack[i])),
                                .budget = MOST_FUNCTIONS_SEARCHED};
        if (!called || !search.goal || function_of(code, called) == search.goal) continue;
        search_function(&search, called, 0);
        while (search.found_length > 0)
            stack[depth++] = (uintptr_t)search.found[--search.found_length];
        bool is_libc = trap->libc.start <= called && called < trap->libc.end;
        if (search.has_rival && !is_libc) store->line_is_guess = true;
    }
    store->depth = depth < STORE_STACK ? depth : STORE_STACK;
    memcpy(store->stack, stack, store->depth * sizeof *stack);
}

/* Most stores come from a few places, so the latest stacks are remembered. */
static void mend_all(const struct trap *trap, const struct code *code)
{
    enum { REMEMBERED = 61 };
    struct {
        uint64_t stack[STORE_STACK];
        const struct store *mended;
    } seen[REMEMBERED] = {0};
    for (uint32_t i = trap->first_store; i < trap->log->count; i++) {
        struct store *store = &trap->log->stores[i];
        size_t slot = (store->stack[0] + store->stack[1] * 3) % REMEMBERED;
        const struct store *twin = seen[slot].mended;
        if (twin && memcmp(seen[slot].stack, store->stack, sizeof store->stack) == 0) {
            memcpy(store->stack, twin->stack, sizeof store->stack);
            store->depth = twin->depth;
            store->line_is_guess = twin->line_is_guess;
            continue;
        }
        memcpy(seen[slot].stack, store->stack, sizeof store->stack);
        seen[slot].mended = store;
        mend_stack(trap, code, store);
    }
}

void trap_mend_stacks(const struct trap *trap)
{
    /* backtrace has loaded it already. */
    void *unwinder = dlopen("libgcc_s.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!unwinder) return;
    struct code code = {0};
    void *enclosing = dlsym(unwinder, "_Unwind_FindEnclosingFunction");
    memcpy(&code.enclosing, &enclosing, sizeof enclosing);
    struct mapping mapping;
    for (const char *maps = trap->log->maps; mapping_next(&maps, &mapping);)
        if (mapping.is_code && code.span_count < MOST_CODE_MAPPINGS)
            code.spans[code.span_count++] = mapping.span;
    if (enclosing) mend_all(trap, &code);
    dlclose(unwinder);
}
