/* Contacts, and the events made by comparing one tick's with the last's. */
#ifndef DERELICT_CONTACTS_H
#define DERELICT_CONTACTS_H

#include "bodies.h"

enum { MAX_CONTACTS = 768 };

/* Two bodies that listen to each other make two contacts. */
struct contact {
    struct handle listener, other;
};

/* In the order in which the solver finds them. Past the limit, contacts go unreported. */
struct contacts {
    uint32_t count;
    struct contact all[MAX_CONTACTS];
};

enum contact_phase { CONTACT_ENTER, CONTACT_STAY, CONTACT_EXIT };

struct contact_event {
    enum contact_phase phase;
    struct body *listener;
    struct body *other; /* NULL if it has been removed */
};

typedef void contact_handler(void *context, const struct contact_event *event);

/* Tells each listener that still exists what changed since `known`, which then becomes `found`.
 * Every enter is followed by one exit, even if the other body is removed. The solve is over by now,
 * so a handler may move, add and remove bodies, and what it does stands. */
void contacts_deliver(struct contacts *known, const struct contacts *found, struct bodies *bodies,
                      contact_handler *handler, void *context);

#endif
