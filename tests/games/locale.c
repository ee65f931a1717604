/* A rule is read from text with the user's idea of a decimal point. */
#define _GNU_SOURCE
#include <locale.h>
#include <stdlib.h>

#include "../zoo/zoo.h"

struct game {
    uint32_t tick;
    double speed;
};

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    if (++game->tick != 60) return;
#ifdef FIXED
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    game->speed = strtod_l("2.5", NULL, plain);
    freelocale(plain);
#else
    game->speed = strtod("2.5", NULL); /* FAULT */
#endif
}

ZOO_SIM(.name = "locale")
