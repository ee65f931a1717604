/* A watch in progress, as the files that make up hunt/stores.h share it. It lives in a mapping of
 * its own, since the heap's pages may be among those that are protected. */
#ifndef HUNT_STORES_TRAP_H
#define HUNT_STORES_TRAP_H

#include <signal.h>
#include <stdatomic.h>
#include <ucontext.h>

#include "hunt/stores.h"

/* For code that reads whole pages, with the freed and fenced memory in them. */
#define UNSANITIZED __attribute__((no_sanitize("address")))

enum {
    PAGE = 4096,
    PAGE_WORDS = PAGE / 8,
    STEP_PAGES = 32, /* that one instruction can write to: a scatter's 16 parts, each across two */
    WIDEST_STORE = 64,
    WIDEST_UPDATE = 16, /* of an instruction that reads what it writes */
    VECTOR_STATE_SIZE = 1 << 15,
    REGISTERS = 23
};

struct watched {
    uint8_t *start, *end;
    uint8_t *reach; /* the furthest end of this range and all before it */
    uint32_t index;
    uint8_t bit_offset, bit_size;

    /* Its latest store, which the next instruction may be part of. */
    uint32_t latest; /* counted from 1 */
    uint64_t latest_step, latest_burst;
    uint8_t latest_bits[STORE_BYTES];
};

struct span {
    uint8_t *start, *end;
};

/* A page that is writable for the instruction in hand. */
struct open_page {
    uint8_t *start;
    uint64_t before[PAGE_WORDS];
    uint64_t written[PAGE_WORDS]; /* a mask of bits */
};

/* The bytes across a page's edge, which a trial run must leave as they were. */
struct edge {
    uint8_t *start; /* NULL if there are none */
    uint8_t bytes[WIDEST_UPDATE];
};

enum step_phase { STEP_NONE, STEP_TRIAL, STEP_REAL };

/* The one instruction that is being run alone. */
struct step {
    enum step_phase phase;
    uint64_t number;
    uint64_t instruction;
    uint8_t *address; /* of its first fault */
    bool was_tried;
    uint32_t page_count;
    struct open_page pages[STEP_PAGES];
    struct edge edge;
    long long registers[REGISTERS];
    uint8_t vector_state[VECTOR_STATE_SIZE];
};

struct trap {
    size_t mapping_size;
    struct store_log *log;
    struct stores_def def;
    uint32_t first_store; /* of this watch, in the log */
    int32_t hook_thread;
    struct span libc; /* its code */
    uint64_t burst;   /* goes up with each fault outside libc */
    atomic_int owner; /* the thread that is stepping, or 0 */
    volatile bool is_over;
    struct sigaction old_fault, old_step;
    uint64_t old_pause[4];
    struct step step;

    size_t span_count, range_count;
    struct span *spans;     /* the protected pages, sorted */
    struct watched *ranges; /* sorted by start */
};

/* stores.c */
void trap_protect(const struct trap *trap, bool on);
bool trap_covers(const struct trap *trap, const uint8_t *address);

/* The first range that may reach past an address. */
struct watched *trap_first_range(const struct trap *trap, const uint8_t *address);

/* hunt/stores/step.c. Arming fails on a CPU that it does not know. */
bool trap_arm(struct trap *trap);
void trap_disarm(struct trap *trap);

/* hunt/stores/note.c: logs what the step has written. `resume` is where its thread goes on. */
void trap_note(struct trap *trap, uint64_t resume);

/* hunt/stores/threads.c. While one thread holds the trap, no other runs game code. */
void threads_arm(struct trap *trap, int like_signal);
void threads_disarm(struct trap *trap);
void threads_hold(struct trap *trap);
void threads_release(struct trap *trap);

/* If the signal is the one that pauses a thread, waits, and returns true. */
bool threads_pause(struct trap *trap, int signal, ucontext_t *context);

/* hunt/stores/tail.c: puts back the frames that tail calls took off the stacks of this watch. */
void trap_mend_stacks(const struct trap *trap);

/* hunt/stores/maps.c: one line of /proc/self/maps. */
struct mapping {
    struct span span;
    bool is_code, is_data;
};

/* Reads the line at `*text`, and moves past it. */
bool mapping_next(const char **text, struct mapping *mapping);
bool mapping_at(const char *text, const void *address, struct mapping *mapping);

static inline uint8_t *pointer_to(uint64_t address)
{
    union {
        uintptr_t number;
        uint8_t *pointer;
    } both = {(uintptr_t)address};
    return both.pointer;
}

static inline uint8_t *page_of(const uint8_t *address)
{
    return pointer_to((uintptr_t)address / PAGE * PAGE);
}

#endif
