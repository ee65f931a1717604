/* Named stretches of a game's own work, for `simctl profile`. Optional: a game with no zones is
 * still profiled tick by tick.
 *
 *     static void physics(struct game *game)
 *     {
 *         SIMCTL_ZONE("physics");             ends with the block, however that is left
 *         simctl_zone_begin("broad phase");   ends where you say
 *         find_pairs(game);
 *         simctl_zone_end();
 *         solve(game);
 *     }
 *
 * Zones nest, and each ends on the thread that began it. Any thread may mark them, in any hook or
 * outside all of them, but not in a signal handler. Zones of one name are counted together.
 *
 * A name is UTF-8, and need only be valid during the call: its first 63 bytes are copied. A profile
 * tells 1,000 names apart, 64 threads at a time, and zones up to 32 deep. It says so if the game
 * goes past one of these.
 *
 * Marking tells the game nothing, and keeps nothing in the game's memory. So it cannot change a
 * hash, and `simctl check` sees neither a clock nor hidden state.
 *
 * There is nothing to link. Unless `simctl profile` is running the game, a mark is two tests that
 * fail. It is no code at all with SIMCTL_NO_ZONES defined, or on a system that simctl does not run
 * on, so the same source builds for Windows, wasm or a console. C99 and C++.
 */
#ifndef SIMCTL_ZONES_H
#define SIMCTL_ZONES_H

#include <stddef.h>

#if defined __linux__ && defined __GNUC__ && !defined SIMCTL_NO_ZONES
#define SIMCTL_HAS_ZONES 1
#else
#define SIMCTL_HAS_ZONES 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What the marks call. A C or C++ game has no need of it. Another language finds the variable
 * `simctl_zone_listener` with dlsym(RTLD_DEFAULT, ...). That is NULL, or else is set before the
 * game is loaded, and then never changes. The struct grows only at its end. */
typedef struct simctl_zone_calls {
    size_t size; /* of this struct, in the simctl that is running */
    void (*begin)(const char *name);
    void (*end)(void);
    void (*name_thread)(const char *name);
} simctl_zone_calls;

#if SIMCTL_HAS_ZONES
/* simctl defines it. In any other program it has no address. */
extern const simctl_zone_calls *simctl_zone_listener __attribute__((weak, visibility("default")));

#define SIMCTL_ZONE_CALL_(call)                                             \
    if (__builtin_expect(&simctl_zone_listener && simctl_zone_listener, 0)) \
    simctl_zone_listener->call
#else
#define SIMCTL_ZONE_CALL_(call) (void)0
#endif

static inline void simctl_zone_begin(const char *name)
{
    (void)name;
    SIMCTL_ZONE_CALL_(begin(name));
}

/* Ends the zone that this thread began last. */
static inline void simctl_zone_end(void)
{
    SIMCTL_ZONE_CALL_(end());
}

/* Gives the calling thread a name to be shown by, "worker 1", in place of the system's. */
static inline void simctl_zone_name_thread(const char *name)
{
    (void)name;
    SIMCTL_ZONE_CALL_(name_thread(name));
}

/* SIMCTL_ZONE(name) is a declaration, at most one to a line. Its zone ends with the enclosing
 * block, by a return, a goto or an exception too, but not by a longjmp. */
#if SIMCTL_HAS_ZONES
static inline void simctl_zone_end_scope_(const char *scope)
{
    (void)scope;
    simctl_zone_end();
}

#define SIMCTL_ZONE_JOIN_(a, b) a##b
#define SIMCTL_ZONE_SCOPE_(line) SIMCTL_ZONE_JOIN_(simctl_zone_scope_, line)
#define SIMCTL_ZONE(name)                   \
    const char SIMCTL_ZONE_SCOPE_(__LINE__) \
        __attribute__((cleanup(simctl_zone_end_scope_), unused)) = (simctl_zone_begin(name), '\0')
#else
#define SIMCTL_ZONE(name) simctl_zone_begin(name)
#endif

#ifdef __cplusplus
}
#endif

#endif
