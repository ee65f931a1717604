/* A state of one field, whose TYPE a later build may change. Each tick sets its PART to VALUE. */
#include "zoo.h"

#ifndef PART
#define PART value
#endif

#ifndef TYPE
#define TYPE int64_t
#endif
#ifndef VALUE
#define VALUE n
#endif

struct game {
    uint32_t tick;
    TYPE value;
};

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    int64_t n = ++game->tick;
    game->PART = VALUE;
}

ZOO_SIM(.name = "retyped")
