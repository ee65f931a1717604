/* Which answer an impure call gets, and from where such calls are made. */
#include <stdatomic.h>

#include "hunt/check/probes.h"
#include "run/lua_module.h"

/* A wrapper has no other way to be given these. */
static struct {
    const struct trial_def *def;
    atomic_uint_fast64_t call; /* of a hook, counted */
    atomic_uint_fast64_t tick, rewinds;
    uint64_t last_ticked;
    atomic_int hook;
    atomic_bool is_noting;
    struct call_stack site_stack;
    struct lua_stack site_in_lua;
} impure;

const char *impure_name(enum impure function)
{
    static const char *const names[IMPURE_COUNT] = {
        [IMPURE_TIME] = "time",
        [IMPURE_CLOCK] = "clock",
        [IMPURE_CLOCK_GETTIME] = "clock_gettime",
        [IMPURE_GETTIMEOFDAY] = "gettimeofday",
        [IMPURE_TIMESPEC_GET] = "timespec_get",
        [IMPURE_TIMES] = "times",
        [IMPURE_GETRUSAGE] = "getrusage",
        [IMPURE_STEADY_CLOCK] = "std::chrono::steady_clock::now",
        [IMPURE_SYSTEM_CLOCK] = "std::chrono::system_clock::now",
        [IMPURE_LOCALTIME] = "localtime",
        [IMPURE_MKTIME] = "mktime",
        [IMPURE_RAND] = "rand",
        [IMPURE_RANDOM] = "random",
        [IMPURE_DRAND48] = "drand48",
        [IMPURE_LRAND48] = "lrand48",
        [IMPURE_MRAND48] = "mrand48",
        [IMPURE_ARC4RANDOM] = "arc4random",
        [IMPURE_GETRANDOM] = "getrandom",
        [IMPURE_GETENTROPY] = "getentropy",
        [IMPURE_RANDOM_DEVICE] = "std::random_device",
        [IMPURE_URANDOM] = "/dev/urandom",
        [IMPURE_GETENV] = "getenv",
        [IMPURE_GETPID] = "getpid",
        [IMPURE_GETPPID] = "getppid",
        [IMPURE_GETTID] = "gettid",
        [IMPURE_GETUID] = "getuid",
        [IMPURE_GETHOSTNAME] = "gethostname",
        [IMPURE_SCHED_GETCPU] = "sched_getcpu",
        [IMPURE_SYSCONF] = "sysconf",
        [IMPURE_GET_NPROCS] = "get_nprocs",
        [IMPURE_GETAFFINITY] = "sched_getaffinity",
    };
    return names[function];
}

void impure_enter(enum hook hook, uint64_t tick)
{
    /* Every instance begins at the same moment, whenever it is made. */
    bool sets_up = hook == HOOK_OPEN || hook == HOOK_INIT;
    uint64_t call = atomic_load_explicit(&impure.call, memory_order_relaxed);
    if (sets_up ? impure.last_ticked > 0 : hook == HOOK_TICK && tick <= impure.last_ticked)
        impure.rewinds++;
    if (sets_up || hook == HOOK_TICK) impure.last_ticked = sets_up ? 0 : tick;
    atomic_store_explicit(&impure.tick, sets_up ? 0 : tick, memory_order_relaxed);
    atomic_store_explicit(&impure.hook, (int)hook, memory_order_relaxed);
    atomic_store_explicit(&impure.call, call + 1, memory_order_release);
}

struct moment *impure_moment(void)
{
    static _Thread_local struct moment moment;
    static _Thread_local uint64_t call;
    static _Thread_local uint64_t rewinds;
    if (call != impure.call) {
        call = impure.call;
        if (rewinds != impure.rewinds) moment = (struct moment){0};
        moment = (struct moment){.tick = impure.tick,
                                 .hook = (enum hook)impure.hook,
                                 .latest_ns = {moment.latest_ns[0], moment.latest_ns[1]}};
        rewinds = impure.rewinds;
    }
    return &moment;
}

/* When the table is nearly full, what is left is kept for functions that are not in it yet. */
static void note_site(struct outcome *outcome, enum impure function, uintptr_t address)
{
    uint64_t tick = impure.hook == HOOK_TICK ? impure.tick : 0;
    bool is_known = false;
    for (uint32_t i = 0; i < outcome->site_count; i++) {
        if (outcome->sites[i].function != function) continue;
        is_known = true;
        if (outcome->sites[i].address != address) continue;
        if (outcome->sites[i].tick == 0) outcome->sites[i].tick = tick;
        return;
    }
    if (outcome->site_count < (is_known ? SITES_KEPT - IMPURE_COUNT : SITES_KEPT))
        outcome->sites[outcome->site_count++] = (struct call_site){function, address, tick};
}

unsigned impure_ask(enum impure function, const void *caller)
{
    if (!game_is_running()) return ANSWER_REAL;
    const struct trial_def *def = impure.def;
    uintptr_t only_site = def->conditions.only_site;
    while (atomic_exchange(&impure.is_noting, true)) continue;
    note_site(def->outcome, function, (uintptr_t)caller);
    if (def->questions.names_site && only_site == (uintptr_t)caller && !impure.site_stack.depth) {
        stack_take(&impure.site_stack, caller);
        lua_game_stack(&impure.site_in_lua);
    }
    impure.is_noting = false;
    unsigned answer = def->conditions.answers[function];
    bool is_left_alone = only_site && only_site != (uintptr_t)caller && answer != ANSWER_REAL;
    return is_left_alone ? ANSWER_FIXED : answer;
}

bool impure_may_change_login(void)
{
    if (impure.def->conditions.keeps_login) return false;
    impure.def->outcome->changed_login = true;
    return true;
}

void impure_name_site(struct outcome *outcome)
{
    struct namer *namer = stack_namer();
    if (!namer) return;
    outcome->place = stack_own_frame(namer, &impure.site_stack, NULL);
    namer_close(namer);
    if (impure.site_in_lua.count > 0 && !frame_is_games(&outcome->place, ""))
        outcome->place = frame_of_lua_place(impure.site_in_lua.frames);
}

bool impure_bind(const struct trial_def *def)
{
    impure.def = def;
    return clock_bind() && waits_bind() && random_bind() && machine_bind() && files_bind();
}
