/* Entities. An id is a slot and a generation, so one that is kept after its entity has died finds
 * nothing. Each entity has a row in the table of its kind, whose first column holds the ids. */
#ifndef BELT_ENGINE_ENTITIES_H
#define BELT_ENGINE_ENTITIES_H

#include "table.h"

typedef uint32_t entity;

enum { NO_ENTITY = 0, MAX_ENTITIES = 1 << 14, MAX_KINDS = 8 };
#define NO_ROW UINT32_MAX

struct entity_slot {
    entity id;
    uint16_t kind, row;
};

struct entities {
    struct table *tables[MAX_KINDS]; /* by kind */
    uint32_t used;                   /* slots that have ever had an entity */
    uint32_t free_count;
    entity free[MAX_ENTITIES];              /* the ids that come next, from the end */
    struct entity_slot slots[MAX_ENTITIES]; /* an index of the tables; never saved or hashed */
};

/* Returns the new entity's row, which is zeros but for its id. The table must not be full. */
uint32_t entity_create(struct entities *entities, uint32_t kind);

/* Another row moves into the gap. Does nothing to an entity that is gone. */
void entity_destroy(struct entities *entities, entity id);

/* NO_ROW if it is gone, or of another kind. */
static inline uint32_t entity_row(const struct entities *entities, entity id, uint32_t kind)
{
    const struct entity_slot *slot = &entities->slots[id % MAX_ENTITIES];
    return id != NO_ENTITY && slot->id == id && slot->kind == kind ? slot->row : NO_ROW;
}

/* Is each slot either free, or the index of exactly one row? */
bool entities_are_sound(const struct entities *entities);

/* This covers the tables too. */
void entities_stream(struct entities *entities, struct stream *stream);

#endif
