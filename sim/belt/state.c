#include "state.h"

#include <stdlib.h>

#include "models.h"
#include "rules.h"

enum {
    LASTING_BYTES = 768 << 10, /* the tables, the heap and the pool of models */
    FRAME_BYTES = 1536 << 10,
    /* Every list at its longest, and room to replace one. */
    HEAP_WORDS = (MAX_SHIPS + 1) * (2 * MAX_WAYPOINTS + MAX_GRUDGES + 2 * HEAP_HEADER_WORDS),
    SNAPSHOT_MARK = 0x31544c42 /* "BLT1" */
};

static const struct column_def asteroid_columns[] = {
    COLUMN_DEF(struct bodies, arrives),  COLUMN_DEF(struct bodies, facing_x),
    COLUMN_DEF(struct bodies, facing_y), COLUMN_DEF(struct bodies, health),
    COLUMN_DEF(struct bodies, id),       COLUMN_DEF(struct bodies, model),
    COLUMN_DEF(struct bodies, radius),   COLUMN_DEF(struct bodies, vx),
    COLUMN_DEF(struct bodies, vy),       COLUMN_DEF(struct bodies, x),
    COLUMN_DEF(struct bodies, y)};

static const struct column_def ship_columns[] = {
    COLUMN_DEF(struct ships, aim_x),     COLUMN_DEF(struct ships, aim_y),
    COLUMN_DEF(struct bodies, arrives),  COLUMN_DEF(struct ships, buttons),
    COLUMN_DEF(struct bodies, facing_x), COLUMN_DEF(struct bodies, facing_y),
    COLUMN_DEF(struct bodies, health),   COLUMN_DEF(struct bodies, id),
    COLUMN_DEF(struct ships, is_human),  COLUMN_DEF(struct bodies, model),
    COLUMN_DEF(struct ships, move_x),    COLUMN_DEF(struct ships, move_y),
    COLUMN_DEF(struct ships, pilot),     COLUMN_DEF(struct bodies, radius),
    COLUMN_DEF(struct ships, shield),    COLUMN_DEF(struct ships, target),
    COLUMN_DEF(struct bodies, vx),       COLUMN_DEF(struct bodies, vy),
    COLUMN_DEF(struct bodies, x),        COLUMN_DEF(struct bodies, y)};

static const struct column_def turret_columns[] = {
    COLUMN_DEF(struct turrets, aim_x), COLUMN_DEF(struct turrets, aim_y),
    COLUMN_DEF(struct turrets, fired), COLUMN_DEF(struct turrets, id),
    COLUMN_DEF(struct turrets, mount), COLUMN_DEF(struct turrets, parent),
    COLUMN_DEF(struct turrets, x),     COLUMN_DEF(struct turrets, y)};

static const struct column_def shot_columns[] = {
    COLUMN_DEF(struct shots, expires), COLUMN_DEF(struct shots, id),
    COLUMN_DEF(struct shots, pilot),   COLUMN_DEF(struct shots, vx),
    COLUMN_DEF(struct shots, vy),      COLUMN_DEF(struct shots, x),
    COLUMN_DEF(struct shots, y)};

static const struct column_def pilot_columns[] = {
    COLUMN_DEF(struct pilots, assists), COLUMN_DEF(struct pilots, deaths),
    COLUMN_DEF(struct pilots, id), COLUMN_DEF(struct pilots, kills),
    COLUMN_DEF(struct pilots, ship)};

static const struct column_def spark_columns[] = {
    COLUMN_DEF(struct sparks, expires), COLUMN_DEF(struct sparks, look),
    COLUMN_DEF(struct sparks, vx),      COLUMN_DEF(struct sparks, vy),
    COLUMN_DEF(struct sparks, x),       COLUMN_DEF(struct sparks, y)};

static const struct column_def blast_columns[] = {
    COLUMN_DEF(struct blasts, fleet), COLUMN_DEF(struct blasts, kind),
    COLUMN_DEF(struct blasts, size), COLUMN_DEF(struct blasts, x), COLUMN_DEF(struct blasts, y)};

static const struct table_def entity_tables[] = {
    [KIND_ASTEROID] = TABLE_DEF("asteroids", struct bodies, ASTEROID_ROWS, asteroid_columns),
    [KIND_SHIP] = TABLE_DEF("ships", struct ships, MAX_SHIPS, ship_columns),
    [KIND_TURRET] = TABLE_DEF("turrets", struct turrets, TURRET_ROWS, turret_columns),
    [KIND_SHOT] = TABLE_DEF("shots", struct shots, MAX_SHOTS, shot_columns),
    [KIND_PILOT] = TABLE_DEF("pilots", struct pilots, MAX_SHIPS, pilot_columns)};
static const struct table_def spark_table =
    TABLE_DEF("sparks", struct sparks, SPARK_ROWS, spark_columns);
static const struct table_def blast_table =
    TABLE_DEF("blasts", struct blasts, BLAST_ROWS, blast_columns);

bool state_open(struct belt *game, const struct world *world)
{
    struct arena arena = {.size = LASTING_BYTES + 2 * FRAME_BYTES};
    if (!(game->memory = arena.start = malloc(arena.size))) return false;
    game->world = world;
    struct table **tables = game->entities.tables;
    tables[KIND_ASTEROID] = &game->asteroids.table;
    tables[KIND_SHIP] = &game->ships.body.table;
    tables[KIND_TURRET] = &game->turrets.table;
    tables[KIND_SHOT] = &game->shots.table;
    tables[KIND_PILOT] = &game->pilots.table;
    for (uint32_t kind = 0; kind <= KIND_PILOT; kind++)
        table_init(tables[kind], &entity_tables[kind], &arena);
    table_init(&game->sparks.table, &spark_table, &arena);
    heap_init(&game->heap, &arena, HEAP_WORDS);
    for (size_t i = 0; i < 2; i++) game->frames.halves[i] = arena_within(&arena, FRAME_BYTES);
    state_next_frame(game);
    rules_open(&game->events);
    resources_open(&game->models,
                   &(struct resources_def){.count = model_count(&world->scene),
                                           .size = sizeof(struct model),
                                           .load = model_load,
                                           .source = world,
                                           .in_background = world->tuning.threads > 1,
                                           .delay_us = world->tuning.load_delay_us},
                   &arena);
    jobs_start(&game->jobs, world->tuning.threads);
    return true;
}

void state_close(struct belt *game)
{
    jobs_stop(&game->jobs);
    resources_close(&game->models);
    free(game->memory);
}

struct arena *state_next_frame(struct belt *game)
{
    struct arena *frame = frame_arena_flip(&game->frames);
    table_init(&game->blasts.table, &blast_table, frame);
    return frame;
}

/* What handles lead to is state, and is reported end to end. They and their blocks' places are not.
 */
static void describe_lists(const struct belt *game, const char *name, uint32_t type,
                           const struct handle *lists, simctl_visitor *visitor)
{
    uint32_t sizes[MAX_SHIPS];
    uint32_t words[HEAP_WORDS];
    uint32_t total = 0;
    for (uint32_t pilot = 0; pilot < game->pilots.table.count; pilot++) {
        sizes[pilot] = heap_size(&game->heap, lists[pilot]);
        if (sizes[pilot] == 0) continue;
        memcpy(words + total, heap_data(&game->heap, lists[pilot]), sizes[pilot] * sizeof *words);
        total += sizes[pilot];
    }
    visitor->enter(visitor, name, SIMCTL_NO_ID);
    visitor->values(visitor, "sizes", SIMCTL_U32, sizes, game->pilots.table.count);
    visitor->values(visitor, "values", type, words, total);
    visitor->leave(visitor);
}

/* Each name comes once, and in alphabetical order, which lets a replay hash with no copy. */
void state_describe(const struct belt *game, simctl_visitor *visitor)
{
    table_describe(&game->asteroids.table, visitor);
    table_describe(&game->blasts.table, visitor);
    visitor->values(visitor, "dice", SIMCTL_U64, &game->dice.state, 1);
    visitor->values(visitor, "free_ids", SIMCTL_U32, game->entities.free,
                    game->entities.free_count);
    describe_lists(game, "grudges", SIMCTL_U32, game->grudges, visitor);
    visitor->values(visitor, "model_users", SIMCTL_U32, game->models.users, game->models.def.count);
    table_describe(&game->pilots.table, visitor);
    describe_lists(game, "routes", SIMCTL_F32, game->routes, visitor);
    table_describe(&game->ships.body.table, visitor);
    table_describe(&game->shots.table, visitor);
    table_describe(&game->sparks.table, visitor);
    events_describe(&game->events, visitor);
    visitor->values(visitor, "tick", SIMCTL_U32, &game->tick, 1);
    table_describe(&game->turrets.table, visitor);
}

static void stream_list(struct heap *heap, struct handle *list, uint32_t most,
                        struct stream *stream)
{
    uint32_t size = heap_size(heap, *list);
    stream_count(stream, &size, most);
    if (stream->in) heap_resize(heap, list, size);
    stream_words(stream, heap_data(heap, *list), size);
}

void state_stream(struct belt *game, struct stream *stream)
{
    uint32_t head[] = {SNAPSHOT_MARK, game->tick, (uint32_t)game->dice.state,
                       (uint32_t)(game->dice.state >> 32)};
    stream_words(stream, head, 4);
    if (head[0] != SNAPSHOT_MARK) stream->failed = true;
    if (stream->failed) return;
    if (stream->in) {
        game->tick = head[1];
        game->dice.state = (uint64_t)head[3] << 32 | head[2];
        heap_clear(&game->heap);
        memset(game->routes, 0, sizeof game->routes);
        memset(game->grudges, 0, sizeof game->grudges);
    }
    entities_stream(&game->entities, stream);
    table_stream(&game->sparks.table, stream);
    table_stream(&game->blasts.table, stream);
    for (uint32_t pilot = 0; pilot < game->pilots.table.count; pilot++) {
        stream_list(&game->heap, &game->routes[pilot], 2 * MAX_WAYPOINTS, stream);
        stream_list(&game->heap, &game->grudges[pilot], MAX_GRUDGES, stream);
    }
    events_stream(&game->events, stream);
    resources_stream(&game->models, stream);
}
