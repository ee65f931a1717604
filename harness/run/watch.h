/* The memory that a child shares with its supervisor: what it is doing, and what came of it. */
#ifndef RUN_WATCH_H
#define RUN_WATCH_H

#include "lua/adapter.h"
#include "recorder/result.h"

enum hook {
    HOOK_NONE,
    HOOK_MODULE, /* loading it runs its constructors */
    HOOK_OPEN,
    HOOK_CLOSE,
    HOOK_INIT,
    HOOK_TICK,
    HOOK_RELEASE,
    HOOK_DESCRIBE,
    HOOK_SAVE,
    HOOK_LOAD,
    HOOK_INVARIANT,
    HOOK_ACCEPTS,
    HOOK_BOT,
    HOOK_DRAW,
    HOOK_COUNT
};

enum { STACK_FRAMES_KEPT = 64, MAPS_SIZE = 1 << 20 };

/* Where the game was when it died, as raw as a signal handler must leave it. */
struct last_words {
    uint32_t count;
    uint64_t addresses[STACK_FRAMES_KEPT];
    uint64_t fault_address;
    struct lua_stack lua_stack;
    char maps[MAPS_SIZE];
};

/* What a child learnt of its game. */
struct game_facts {
    char name[128];
    char module[64];                              /* the name of the file that holds its code */
    char build[32], platform[128], compiler[384]; /* as a header has them */
    char unlisted_field[PATH_SIZE];               /* one that its field table lacks, or "" */
    double tick_rate;
    uint64_t last_tick;       /* of the last state that it reached */
    uint64_t values_expected; /* by a scenario, and checked */
};

struct watch {
    /* A call of a hook is hung once `calls` has stood still for too long. */
    volatile uint64_t calls;
    volatile uint32_t hook;
    volatile uint64_t tick; /* the one that is running, or ran last */
    volatile bool finished;
    uint32_t failed_hook; /* the one that called `fail` */

    struct game_facts game;
    struct result result;
    struct last_words last_words;
};

static inline void watch_enter(struct watch *watch, enum hook hook)
{
    watch->calls = watch->calls + 1;
    watch->hook = hook;
}

static inline void watch_leave(struct watch *watch)
{
    watch->hook = HOOK_NONE;
}

#endif
