/* What `check` and `bisect` need of a Lua game: steering what can vary, and watching stores. */
#ifndef LUA_PROBE_H
#define LUA_PROBE_H

#include "lua/adapter.h"

/* Lua's functions whose answers are chosen. */
enum lua_source {
    LUA_PAIRS,
    LUA_NEXT,
    LUA_RANDOM,
    LUA_TIME,
    LUA_CLOCK,
    LUA_DATE,
    LUA_MEMORY,
    LUA_ADDRESS,
    LUA_SOURCE_COUNT
};

const char *lua_source_name(enum lua_source source);

static inline bool lua_source_is_order(enum lua_source source)
{
    return source == LUA_PAIRS || source == LUA_NEXT;
}

enum { LUA_JIT_OFF, LUA_JIT_USUAL, LUA_JIT_EAGER };
enum { LUA_ORDER_SORTED, LUA_ORDER_REVERSED, LUA_ORDER_SCATTERED };
/* Answers 1 and 2 are those of other machines, on other days. */
enum { LUA_ANSWER_FIXED, LUA_ANSWER_LOWEST = 3, LUA_ANSWER_HIGHEST };

enum { LUA_LISTED = 256, LUA_NAME_SIZE = 160 };

/* Some of a survey's sites or variables. */
struct lua_set {
    uint64_t words[LUA_LISTED / 64];
};

static inline bool lua_set_has(const struct lua_set *set, size_t member)
{
    return set->words[member / 64] >> member % 64 & 1;
}

static inline void lua_set_put(struct lua_set *set, size_t member, bool is_in)
{
    set->words[member / 64] &= ~((uint64_t)1 << member % 64);
    set->words[member / 64] |= (uint64_t)is_in << member % 64;
}

/* Zeroed, everything is held still. */
struct lua_steering {
    uint8_t jit, order, answer;
    bool collects;          /* all garbage, after each tick */
    struct lua_set steady;  /* sites that `order` and `answer` leave alone */
    struct lua_set carried; /* variables that snapshots take along */
    bool is_baseline;       /* it lists the sites, and the variables that end up changed */
    bool lists_variables;   /* as they change */
};

struct lua_site {
    enum lua_source source;
    struct lua_place place;
    bool is_in_tick;
};

enum lua_variable_kind { LUA_UPVALUE, LUA_GLOBAL, LUA_FIELD, LUA_OBJECT, LUA_VARIABLE_KINDS };

/* Something outside the state that has changed since the game was opened, or may have. */
struct lua_variable {
    enum lua_variable_kind kind;
    char name[LUA_NAME_SIZE];
    bool can_be_saved;
    uint64_t tick; /* of its latest change */
};

struct lua_survey {
    uint32_t site_count, variable_count;
    struct lua_site sites[LUA_LISTED]; /* the last also stands for those that found no room */
    struct lua_variable variables[LUA_LISTED];
};

struct lua_probe {
    struct lua_steering steering;
    struct lua_survey *survey;
    const volatile uint64_t *tick; /* the one that is running, or ran last */
};

/* Before the game is loaded. The probe is copied. */
void lua_game_steer(const struct lua_probe *probe);

enum lua_value_kind { LUA_IS_MISSING, LUA_IS_DOUBLE, LUA_IS_FLOAT, LUA_IS_STRING, LUA_IS_WORDS };

struct lua_value {
    enum lua_value_kind kind;
    double number;
    char text[96];
};

/* A line after which a field had another value. */
struct lua_store {
    uint32_t path;
    struct lua_value before, after;
    uint32_t depth;
    struct lua_place frames[6];
};

enum { LUA_STORES_KEPT = 4096, LUA_PATHS_WATCHED = 64 };

struct lua_store_log {
    bool is_incomplete;
    bool was_there[LUA_PATHS_WATCHED], is_there[LUA_PATHS_WATCHED]; /* before, and after */
    uint32_t count;
    struct lua_store stores[LUA_STORES_KEPT];
};

struct lua_watch {
    const char *paths[LUA_PATHS_WATCHED]; /* in the state */
    uint32_t path_count;
    const struct lua_variable *variable; /* in place of those */
    struct lua_store_log *log;
};

/* From now on hooks run in the interpreter, line by line; until this is called with NULL. */
void lua_game_watch(const struct lua_watch *watch);

#endif
