#include "events.h"

#define CANCELLED UINT32_MAX

/* Drops the cancelled and sorts the newcomers in, once no delivery is walking the list. */
static void tidy(struct events *events)
{
    if (events->depth > 0 || !events->is_untidy) return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < events->count; i++) {
        uint32_t handler = events->handler[i];
        entity subject = events->subject[i];
        if (handler == CANCELLED) continue;
        uint32_t at = kept++;
        for (; at > 0 && events->handler[at - 1] > handler; at--) {
            events->handler[at] = events->handler[at - 1];
            events->subject[at] = events->subject[at - 1];
        }
        events->handler[at] = handler;
        events->subject[at] = subject;
    }
    events->count = events->settled = kept;
    events->is_untidy = false;
}

void events_subscribe(struct events *events, uint32_t handler, entity subject)
{
    assert(events->count < MAX_SUBSCRIPTIONS && handler < events->handler_count);
    events->handler[events->count] = handler;
    events->subject[events->count++] = subject;
    events->is_untidy = true;
    tidy(events);
}

void events_unsubscribe(struct events *events, uint32_t handler, entity subject)
{
    for (uint32_t i = 0; i < events->count; i++) {
        if (events->handler[i] != handler || events->subject[i] != subject) continue;
        events->handler[i] = CANCELLED;
        events->is_untidy = true;
    }
    tidy(events);
}

void events_publish(struct events *events, void *context, const struct event *event)
{
    events->depth++;
    for (uint32_t i = 0; i < events->settled; i++) {
        if (events->subject[i] != event->subject && events->subject[i] != NO_ENTITY) continue;
        if (events->handler[i] == CANCELLED) continue;
        const struct handler *handler = &events->handlers[events->handler[i]];
        if (handler->topic == event->topic && handler->hear(context, event)) break;
    }
    events->depth--;
    tidy(events);
}

void events_describe(const struct events *events, simctl_visitor *visitor)
{
    visitor->enter(visitor, "subscriptions", SIMCTL_NO_ID);
    visitor->values(visitor, "handler", SIMCTL_U32, events->handler, events->count);
    visitor->values(visitor, "subject", SIMCTL_U32, events->subject, events->count);
    visitor->leave(visitor);
}

void events_stream(struct events *events, struct stream *stream)
{
    stream_count(stream, &events->count, MAX_SUBSCRIPTIONS);
    for (uint32_t i = 0; i < events->count; i++)
        stream_count(stream, &events->handler[i], events->handler_count - 1);
    stream_words(stream, events->subject, events->count);
    if (stream->in) events->settled = events->count;
}
