#include "fx.h"

#include <string.h>

void fx_clear(struct fx *fx)
{
    /* No hash vouches for the count, so it is not trusted. */
    uint32_t used = fx->count < MAX_FX ? fx->count : MAX_FX;
    memset(fx->events, 0, used * sizeof fx->events[0]);
    fx->count = 0;
}

void fx_add(struct fx *fx, enum fx_kind kind, struct vec position)
{
    fx_add_aimed(fx, kind, position, (struct vec){0});
}

void fx_add_aimed(struct fx *fx, enum fx_kind kind, struct vec position, struct vec direction)
{
    if (fx->count < MAX_FX) fx->events[fx->count++] = (struct fx_event){kind, position, direction};
}
