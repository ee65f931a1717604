#include "contacts.h"

#include <string.h>

/* A contact's place in the solver's order: pairs of movers by their later slot, then pairs with a
 * static body by the mover's slot. Within a pair, the body that the solver was moving comes first.
 */
static uint32_t rank_of(const struct contacts *contacts, uint32_t index)
{
    if (index == contacts->count) return UINT32_MAX;
    uint32_t listener = contacts->all[index].listener.slot;
    uint32_t other = contacts->all[index].other.slot;
    uint32_t later = listener > other ? listener : other;
    uint32_t earlier = listener > other ? other : listener;

    bool has_static = later >= FIRST_STATIC;
    uint32_t moved = has_static ? earlier : later;
    uint32_t met = has_static ? later : earlier;
    return (uint32_t)has_static << 17 | moved << 9 | met << 1 | (listener != moved);
}

static bool same_bodies(struct contact a, struct contact b)
{
    return handle_equal(a.listener, b.listener) && handle_equal(a.other, b.other);
}

void contacts_deliver(struct contacts *known, const struct contacts *found, struct bodies *bodies,
                      contact_handler *handler, void *context)
{
    uint32_t next_known = 0;
    uint32_t next_found = 0;
    while (next_known < known->count || next_found < found->count) {
        uint32_t known_rank = rank_of(known, next_known);
        uint32_t found_rank = rank_of(found, next_found);
        struct contact contact;
        enum contact_phase phase;
        if (found_rank < known_rank) {
            phase = CONTACT_ENTER;
            contact = found->all[next_found++];
        } else {
            /* Equal ranks with other generations mean that a slot has a new occupant. */
            contact = known->all[next_known++];
            bool stays = found_rank == known_rank && same_bodies(contact, found->all[next_found]);
            phase = stays ? CONTACT_STAY : CONTACT_EXIT;
            next_found += stays;
        }
        struct contact_event event = {phase, bodies_find(bodies, contact.listener),
                                      bodies_find(bodies, contact.other)};
        if (event.listener) handler(context, &event);
    }

    memset(known->all, 0, known->count * sizeof known->all[0]);
    memcpy(known->all, found->all, found->count * sizeof found->all[0]);
    known->count = found->count;
}
