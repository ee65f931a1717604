#include "explore/repertoire.h"

uint32_t repertoire_patience_ticks(const struct repertoire *repertoire)
{
    uint64_t effects = 0;
    uint64_t slower = 0;
    uint32_t ticks = SLOWEST_MOVE_TICKS;
    for (uint32_t i = 1; i <= SLOWEST_MOVE_TICKS; i++) effects += repertoire->effects_after[i];
    /* The slowest tenth may be things that came by themselves. */
    while (ticks > 1 && (slower += repertoire->effects_after[ticks]) * 10 < effects) ticks--;
    return ticks;
}
