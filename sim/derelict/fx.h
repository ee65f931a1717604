/* One tick's sounds and flashes, for a renderer. The simulation never reads them, and they are left
 * out of the hash, so they can change without breaking a recording. */
#ifndef DERELICT_FX_H
#define DERELICT_FX_H

#include "fixed.h"

enum { MAX_FX = 128 };

enum fx_kind {
    FX_NONE,
    FX_MUZZLE_FLASH,
    FX_SPARKS,
    FX_BLOOD,
    FX_BITE,
    FX_CREATURE_EMERGES,
    FX_CREATURE_DIES,
    FX_CREW_FALLS,
    FX_MARINE_REVIVED,
    FX_DOOR_SLIDES,
    FX_DOOR_STRUCK,
    FX_DOOR_BREAKS,
    FX_FENCE_ZAP,
    FX_BREACH_SEALED,
    FX_CORE_DOWNLOADED,
    FX_CREW_ESCAPES,
    FX_ROUND_WON,
    FX_ROUND_LOST
};

struct fx_event {
    enum fx_kind kind;
    struct vec position;
    struct vec direction; /* zero if it has none */
};

struct fx {
    uint32_t count;
    struct fx_event events[MAX_FX];
};

void fx_clear(struct fx *fx);
void fx_add(struct fx *fx, enum fx_kind kind, struct vec position);
void fx_add_aimed(struct fx *fx, enum fx_kind kind, struct vec position, struct vec direction);

#endif
