/* Puts linked members in an order that depends on their links alone, and not on their numbers. */
#ifndef LUA_TANGLE_H
#define LUA_TANGLE_H

#include <stdint.h>

#include "lua/api.h"

enum role { AS_HOLDER, AS_KEY, AS_VALUE, ROLES };

#define NO_MEMBER UINT32_MAX

struct link {
    uint64_t label; /* stands also for the ends that are NO_MEMBER */
    uint32_t ends[ROLES];
    bool is_ordered; /* its place among its holder's links depends on no number */
};

/* A holder's links are side by side. */
struct tangle {
    uint64_t *colours; /* of the members */
    struct link *links;
    uint32_t count, link_count;
};

/* Gives each member a colour of its own. Two tangles that differ only in how they are numbered come
 * out alike, unless the search for that passes its limit. */
void tangle_distinguish(lua_State *L, struct tangle *tangle);

#endif
