/* The subsystems. Each adds its work to a tick's schedule, and reads the state as the tick found
 * it. Their changes are merged in the order in which they are scheduled. */
#ifndef BELT_SUBSYSTEMS_H
#define BELT_SUBSYSTEMS_H

#include "state.h"

#include "engine/schedule.h"

/* Works the sticks and buttons of the ships that have no player. */
void ai_schedule(struct schedule *schedule, struct belt *game);

/* Moves ships, asteroids and shots, and finds what hits what. */
void physics_schedule(struct schedule *schedule, struct belt *game);

/* Aims and fires the turrets. */
void weapons_schedule(struct schedule *schedule, struct belt *game);

/* Turns the last tick's blasts into sparks, and moves those. */
void effects_schedule(struct schedule *schedule, struct belt *game, const struct blasts *blasts);

/* A spark's `look` is these, a byte each. */
struct spark_look {
    uint8_t kind, fleet;
    uint8_t size; /* of a flash; 0 for a piece */
    uint8_t life_ticks;
};

static inline struct spark_look spark_look(uint32_t look)
{
    return (struct spark_look){(uint8_t)look, (uint8_t)(look >> 8), (uint8_t)(look >> 16),
                               (uint8_t)(look >> 24)};
}

#endif
