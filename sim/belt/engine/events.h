/* Events, and who hears of them.
 *
 * Subscribers hear in the order of their handlers' numbers, and then in the order they subscribed.
 * A handler may publish, subscribe and unsubscribe. One who is unsubscribed hears no more, not even
 * of the event under way; a newcomer hears from the next event that is published outside of all
 * handlers. Handlers are numbers, so the subscriptions can be saved and hashed. */
#ifndef BELT_ENGINE_EVENTS_H
#define BELT_ENGINE_EVENTS_H

#include "real.h"

#include "entities.h"

enum { MAX_SUBSCRIPTIONS = 256 };

struct event {
    uint32_t topic;
    entity subject; /* whom it happens to */
    entity cause;
    struct vec place;
    float amount;
    const void *data;
};

struct handler {
    uint32_t topic;
    /* Returns true to keep the event from those after it. */
    bool (*hear)(void *context, const struct event *event);
};

struct events {
    const struct handler *handlers;
    uint32_t handler_count;
    uint32_t count;
    uint32_t settled; /* those that are in order; the rest came during a delivery */
    uint32_t depth;   /* of deliveries */
    bool is_untidy;
    uint32_t handler[MAX_SUBSCRIPTIONS];
    entity subject[MAX_SUBSCRIPTIONS]; /* the only one that it asks about, or NO_ENTITY for all */
};

void events_subscribe(struct events *events, uint32_t handler, entity subject);
void events_unsubscribe(struct events *events, uint32_t handler, entity subject);
void events_publish(struct events *events, void *context, const struct event *event);

void events_describe(const struct events *events, simctl_visitor *visitor);
void events_stream(struct events *events, struct stream *stream);

#endif
