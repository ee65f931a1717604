/* The engine's parts, each by itself. */
#include "stage.h"

#include <sched.h>

#include "belt/engine/grid.h"

SUITE(belt_engine);

static struct arena some_memory(void)
{
    static unsigned char bytes[1 << 18];
    return (struct arena){.start = bytes, .size = sizeof bytes};
}

struct things {
    struct table table;
    entity *id;
    float *mass;
};

Test(belt_engine, a_table_stays_dense_and_a_dead_id_finds_nothing)
{
    static const struct column_def columns[] = {COLUMN_DEF(struct things, id),
                                                COLUMN_DEF(struct things, mass)};
    static const struct table_def def = TABLE_DEF("things", struct things, 8, columns);
    static struct things things;
    static struct entities entities = {.tables = {&things.table}};
    struct arena arena = some_memory();
    table_init(&things.table, &def, &arena);
    entity ids[3];
    for (uint32_t i = 0; i < 3; i++) {
        cr_assert_eq(entity_create(&entities, 0), i);
        ids[i] = things.id[i];
        things.mass[i] = (float)i + 1;
    }
    entity_destroy(&entities, ids[0]);
    cr_assert_eq(things.table.count, 2);
    cr_assert_eq(entity_row(&entities, ids[2], 0), 0);
    cr_assert_eq(things.mass[0], 3);
    cr_assert_eq(entity_row(&entities, ids[2], 1), NO_ROW);

    /* The slot is used again and again, past the wrap of its generation. */
    for (uint32_t i = 0; i < 300000; i++) {
        uint32_t row = entity_create(&entities, 0);
        entity id = things.id[row];
        if (id == NO_ENTITY || id % MAX_ENTITIES != ids[0] % MAX_ENTITIES || things.mass[row] != 0)
            cr_assert_fail("id %x", id);
        if (i == 0) entity_destroy(&entities, ids[0]);
        if (i == 0) cr_assert_eq(entity_row(&entities, id, 0), row);
        entity_destroy(&entities, id);
    }
    cr_assert(entities_are_sound(&entities));
}

Test(belt_engine, a_pool_runs_out_and_a_frame_lasts_two_ticks)
{
    struct arena arena = some_memory();
    struct pool pool = pool_within(&arena, 10, 2);
    void *first = pool_take(&pool);
    cr_assert(first && pool_take(&pool) && !pool_take(&pool));
    pool_give(&pool, first);
    cr_assert_eq(pool_take(&pool), first);

    struct frame_arena frames = {0};
    for (size_t i = 0; i < 2; i++) frames.halves[i] = arena_within(&arena, 256);
    void *kept = arena_take(frame_arena_flip(&frames), 200);
    cr_assert_neq(arena_take(frame_arena_flip(&frames), 200), kept);
    cr_assert_eq(arena_take(frame_arena_flip(&frames), 200), kept);
}

Test(belt_engine, a_heap_keeps_its_data_and_refuses_only_what_cannot_fit)
{
    enum { LISTS = 20, CAPACITY = 200 };
    struct arena arena = some_memory();
    struct heap heap;
    struct handle handles[LISTS] = {0};
    uint32_t sizes[LISTS] = {0};
    uint32_t refusals = 0;
    struct dice dice = {1};
    heap_init(&heap, &arena, CAPACITY);
    for (uint32_t step = 0; step < 5000; step++) {
        uint32_t list = dice_below(&dice, LISTS);
        uint32_t size = dice_below(&dice, 20);
        uint32_t live = 0;
        for (uint32_t i = 0; i < LISTS; i++) live += sizes[i] ? sizes[i] + HEAP_HEADER_WORDS : 0;
        struct handle before = handles[list];
        bool fits = size == 0 || live + size + HEAP_HEADER_WORDS <= CAPACITY;
        bool is_right = heap_resize(&heap, &handles[list], size) == fits;
        refusals += !fits;
        uint32_t *words = heap_data(&heap, handles[list]);
        for (uint32_t i = sizes[list]; fits && i < size; i++) words[i] += list * 100 + i;
        if (fits) sizes[list] = size;
        if (size == 0) is_right = is_right && !heap_data(&heap, before);
        heap_compact(&heap, dice_below(&dice, 30));
        for (uint32_t i = 0; i < LISTS; i++) {
            words = heap_data(&heap, handles[i]);
            is_right = is_right && heap_size(&heap, handles[i]) == sizes[i];
            for (uint32_t j = 0; j < sizes[i]; j++) is_right = is_right && words[j] == i * 100 + j;
        }
        if (!is_right) cr_assert_fail("step %u", step);
    }
    cr_assert(refusals > 50 && heap.moved > 1000);
}

struct hearing {
    struct events events;
    char log[32];
};

static bool note(void *context, char letter)
{
    struct hearing *hearing = context;
    hearing->log[strlen(hearing->log)] = letter;
    return false;
}

/* It leaves, takes another with it, and brings in one that comes before it. */
static bool hear_b(void *context, const struct event *event)
{
    struct hearing *hearing = context;
    events_unsubscribe(&hearing->events, 1, NO_ENTITY);
    events_unsubscribe(&hearing->events, 2, NO_ENTITY);
    events_subscribe(&hearing->events, 0, NO_ENTITY);
    return note(context, 'b');
}

static bool hear_a(void *context, const struct event *event)
{
    note(context, 'a');
    return event->amount > 0;
}

static bool hear_c(void *context, const struct event *event)
{
    return note(context, 'c');
}

static bool hear_d(void *context, const struct event *event)
{
    return note(context, 'd');
}

Test(belt_engine, subscribers_hear_in_order_and_may_come_and_go_meanwhile)
{
    static const struct handler handlers[] = {{0, hear_a}, {0, hear_b}, {0, hear_c}, {0, hear_d}};
    struct hearing hearing = {.events = {.handlers = handlers, .handler_count = 4}};
    events_subscribe(&hearing.events, 3, 77);
    events_subscribe(&hearing.events, 2, NO_ENTITY);
    events_subscribe(&hearing.events, 1, NO_ENTITY);
    const struct event events[] = {{.subject = 77},
                                   {.subject = 77},
                                   {.subject = 78},
                                   {.subject = 77, .amount = 1},
                                   {.topic = 1, .subject = 77}};
    for (size_t i = 0; i < 5; i++) {
        events_publish(&hearing.events, &hearing, &events[i]);
        note(&hearing, '.');
    }
    cr_assert_str_eq(hearing.log, "bd.ad.a.a..");
    cr_assert_eq(hearing.events.count, 2);
}

/* None can end until all have begun, so each must be on a thread of its own. */
static void meet(void *context, uint32_t job)
{
    atomic_uint *arrived = context;
    atomic_fetch_add(arrived, 1U << 8 * job);
    while (atomic_load(arrived) != 0x010101) sched_yield();
}

Test(belt_engine, jobs_run_side_by_side_and_once_each)
{
    static struct jobs jobs;
    jobs_start(&jobs, 3);
    for (int batch = 0; batch < 20; batch++) {
        atomic_uint arrived = 0;
        jobs_run(&jobs, meet, &arrived, 3);
        cr_assert_eq(arrived, 0x010101);
    }
    jobs_stop(&jobs);
}

/* The loader stays in its load for as long as the gate is shut. */
struct disk {
    pthread_t game_thread;
    atomic_bool is_open;
};

static void load_number(const void *source, uint32_t number, void *out)
{
    const struct disk *disk = source;
    while (!pthread_equal(pthread_self(), disk->game_thread) && !disk->is_open) sched_yield();
    *(uint32_t *)out = number + 100;
}

Test(belt_engine, a_resource_is_there_when_due_however_late_the_loader_is)
{
    static struct resources resources;
    struct disk disk = {.game_thread = pthread_self()};
    struct arena arena = some_memory();
    resources_open(&resources, &(struct resources_def){50, 4, load_number, &disk, true}, &arena);
    for (uint32_t number = 0; number < 50; number++) resource_acquire(&resources, number, 1);
    resource_acquire(&resources, 7, 2);
    resources_update(&resources, LOAD_TICKS);
    cr_assert_null(resource_get(&resources, 7));
    resources_update(&resources, LOAD_TICKS + 1);
    const uint32_t *seven = resource_get(&resources, 7);
    cr_assert(seven && *seven == 107 && resources.loads_in_tick == 50);

    disk.is_open = true;
    while (resources.served != resources.requested) sched_yield();
    resources_update(&resources, LOAD_TICKS + 2);
    cr_assert(resource_get(&resources, 7) == seven && resources.loads_in_background == 0);
    resource_release(&resources, 7);
    cr_assert_eq(resource_get(&resources, 7), seven);
    resource_release(&resources, 7);
    cr_assert_null(resource_get(&resources, 7));
    resources_close(&resources);
}

Test(belt_engine, the_grid_finds_what_trying_every_circle_finds)
{
    enum { COUNT = 500 };
    struct arena arena = some_memory();
    struct grid grid;
    struct circle circles[COUNT];
    struct dice dice = {2};
    uint32_t total = 0;
    grid_plan(&grid, 1000, COUNT, &arena);
    for (uint32_t i = 0; i < COUNT; i++) {
        struct vec direction = dice_angle(&dice);
        circles[i] = (struct circle){vec_scale(direction, dice_between(&dice, 0, 1300)),
                                     (float)(1 + i % 60), i};
        grid_add(&grid, circles[i]);
    }
    grid_sort(&grid);
    for (uint32_t i = 0; i < COUNT; i++) {
        bool is_found[COUNT] = {false};
        struct grid_search search = grid_search(&grid, circles[i].centre, 25);
        for (const struct circle *circle; (circle = grid_next(&search)) != NULL; total++)
            is_found[circle->tag] = true;
        for (uint32_t j = 0; j < COUNT; j++) {
            struct vec apart = vec_sub(circles[j].centre, circles[i].centre);
            float reach = circles[j].radius + 25;
            if (is_found[j] != (vec_dot(apart, apart) < reach * reach))
                cr_assert_fail("%u, %u", i, j);
        }
    }
    cr_assert_gt(total, 2 * COUNT);
}
