#include "entities.h"

static entity *ids_of(const struct table *table)
{
    entity *ids;
    memcpy(&ids, table + 1, sizeof ids);
    return ids;
}

/* Generations start at 1, and pass over 0 when they wrap, so that no id is NO_ENTITY. */
static entity next_generation(entity id)
{
    id += MAX_ENTITIES;
    return id < MAX_ENTITIES ? id + MAX_ENTITIES : id;
}

static void index_row(struct entities *entities, entity id, uint32_t kind, uint32_t row)
{
    entities->slots[id % MAX_ENTITIES] = (struct entity_slot){id, (uint16_t)kind, (uint16_t)row};
}

uint32_t entity_create(struct entities *entities, uint32_t kind)
{
    assert(entities->free_count > 0 || entities->used < MAX_ENTITIES);
    entity id = entities->free_count > 0 ? entities->free[--entities->free_count]
                                         : next_generation(entities->used++);
    uint32_t row = table_add(entities->tables[kind]);
    ids_of(entities->tables[kind])[row] = id;
    index_row(entities, id, kind, row);
    return row;
}

void entity_destroy(struct entities *entities, entity id)
{
    struct entity_slot slot = entities->slots[id % MAX_ENTITIES];
    if (id == NO_ENTITY || slot.id != id) return;
    struct table *table = entities->tables[slot.kind];
    table_remove(table, slot.row);
    if (slot.row < table->count) index_row(entities, ids_of(table)[slot.row], slot.kind, slot.row);
    entities->slots[id % MAX_ENTITIES].id = NO_ENTITY;
    entities->free[entities->free_count++] = next_generation(id);
}

bool entities_are_sound(const struct entities *entities)
{
    uint32_t count = entities->free_count;
    for (uint32_t kind = 0; kind < MAX_KINDS && entities->tables[kind]; kind++) {
        const struct table *table = entities->tables[kind];
        const entity *ids = ids_of(table);
        for (uint32_t row = 0; row < table->count; row++)
            if (entity_row(entities, ids[row], kind) != row) return false;
        count += table->count;
    }
    for (uint32_t i = 0; i < entities->free_count; i++)
        if (entities->slots[entities->free[i] % MAX_ENTITIES].id != NO_ENTITY) return false;
    return count == entities->used;
}

void entities_stream(struct entities *entities, struct stream *stream)
{
    if (stream->in) memset(entities->slots, 0, entities->used * sizeof *entities->slots);
    stream_count(stream, &entities->used, MAX_ENTITIES);
    stream_count(stream, &entities->free_count, entities->used);
    stream_words(stream, entities->free, entities->free_count);
    for (uint32_t kind = 0; kind < MAX_KINDS && entities->tables[kind]; kind++) {
        struct table *table = entities->tables[kind];
        table_stream(table, stream);
        if (!stream->in || stream->failed) continue;
        const entity *ids = ids_of(table);
        for (uint32_t row = 0; row < table->count; row++) index_row(entities, ids[row], kind, row);
    }
}
