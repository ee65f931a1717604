/* What comes of the players' inputs and of the subsystems' changes. All of it runs on one thread.
 */
#ifndef BELT_RULES_H
#define BELT_RULES_H

#include "state.h"

#include "engine/changes.h"

enum change_kind {
    CHANGE_SHOT_HIT,    /* `other`, a shot, is inside the subject */
    CHANGE_CRASH,       /* the subject, a ship, has run into `other` at the speed `amount` */
    CHANGE_LOST,        /* a shot is spent, or an asteroid has left the belt */
    CHANGE_FIRE,        /* by the subject, a ship */
    CHANGE_AT_WAYPOINT, /* the subject is a ship */
};

/* In the order in which they hear of an event. */
enum { HEAR_JOIN, HEAR_HELM, HEAR_SHIELD, HEAR_IMPACT, HEAR_GRUDGE, HEAR_DAMAGE, HANDLER_COUNT };

/* Subscribes those who hear of everything. */
void rules_open(struct events *events);

/* `input` is NULL for an empty seat. */
void rules_take_input(struct belt *game, uint32_t seat, const struct belt_input *input);

/* `context` is the state. */
void rules_apply(void *context, const struct change *change);

#endif
