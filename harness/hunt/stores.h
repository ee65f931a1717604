/* Finds the code that stores to given memory while a hook runs.
 *
 *     supervisor   store_log_new, and start a child
 *     child        stores_begin, one call of a hook, stores_end; as often as wanted
 *     supervisor   store_name for the log's stores, store_log_free
 *
 * The pages are write-protected, and each instruction that faults is run alone. That needs no
 * hardware breakpoint and no ptrace. A system call that writes to such a page fails with EFAULT.
 */
#ifndef HUNT_STORES_H
#define HUNT_STORES_H

#include "debuginfo/debuginfo.h"
#include "run/watch.h"

enum {
    STORE_STACK = 40,
    STORE_BYTES = 96,
    STORES_KEPT = 1 << 16,
    STORE_FRAMES = 24,
    DEFAULT_MOST_FAULTS = 1000000
};

struct store_range {
    const void *start;
    size_t size;
    uint8_t bit_offset, bit_size; /* of a bit-field, as in struct field; otherwise 0 */
};

/* One instruction's store to one range, or those of one call such as memcpy, or of one loop that
 * fills the range. */
struct store {
    uint32_t range;        /* its index among those given */
    uint64_t offset, size; /* the part of the range that was written */
    bool changed;          /* false if it wrote what was there */
    bool maybe_neighbour;  /* it changed nothing, in bytes that bit-fields share */
    bool is_wide;          /* one instruction wrote its neighbours with it */
    bool line_is_guess;    /* its function left by one of several tail calls */
    int32_t thread;        /* 0 for the one that called the hook */
    uint8_t before[STORE_BYTES], after[STORE_BYTES]; /* the first bytes of the range */
    uint32_t depth;
    uint64_t stack[STORE_STACK]; /* the instruction, then each return address less one */
};

/* A child that waits for a debugger. */
struct store_halt {
    volatile uint32_t waiting; /* the debugger sets this to 0, and the store is then next */
    uint64_t instruction, stack_pointer;
    int32_t pid;
    uint64_t waiting_address; /* in that process */
};

/* Shared with the child. Stores are in the order in which they began. */
struct store_log {
    uint32_t count;
    bool incomplete;   /* there was no room for more, or the watch gave up: see `most_faults` */
    char failure[128]; /* why nothing can be watched here, for `skipped`; or "" */
    struct store_halt halt;
    char maps[MAPS_SIZE];
    struct store stores[STORES_KEPT];
};

/* Returns NULL when out of memory. Only what is used of it costs anything. */
struct store_log *store_log_new(void);
void store_log_free(struct store_log *log);

/* Makes a log safe to read after the child has ended, whatever the game did to it. */
void store_log_mend(struct store_log *log);

struct stores_def {
    const struct store_range *ranges; /* copied; they may overlap */
    size_t range_count;
    struct watch *watch;
    void (*hook)(void); /* the one to be called, so that a tail call out of it is named; or NULL */
    uint32_t most_stores; /* stop watching at this many; 0 means STORES_KEPT */
    uint64_t most_faults; /* or after this many writes to the ranges' pages; 0 means the default */
    uint32_t halt_before; /* wait for a debugger before this store, counted from 1; or 0 */
};

/* In the child; one watch at a time. It adds to the log. Returns false, with the log's `failure`
 * set, if this machine cannot do it. What is not writable, or is on the caller's stack, is passed
 * over. */
bool stores_begin(struct store_log *log, const struct stores_def *def);
void stores_end(void);

/* A store in the source's terms. */
struct store_site {
    uint32_t frame_count;
    struct frame frames[STORE_FRAMES]; /* innermost first, up to the hook */
    uint32_t own; /* the one to blame: the game's own, outside libraries and small helpers */
};

/* In the supervisor. `namer` is from namer_open(log->maps), and `module` is game_facts.module. */
void store_name(struct namer *namer, const struct store *store, const char *module,
                struct store_site *site);

#endif
