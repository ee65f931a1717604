/* Maths, the generator, pools, params and the generated world. */
#include "stage.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(derelict_basics, .timeout = 1800);

Test(derelict_basics, roots_and_lengths_are_right_to_one_unit)
{
    struct rng rng = rng_seeded(1, 0);
    for (int i = 0; i < 20000; i++) {
        uint32_t square = rng_next(&rng) >> i % 32;
        int64_t root = fixed_root(square);
        if (root * root > square || (root + 1) * (root + 1) <= square) cr_assert_fail("%u", square);

        struct vec v = rng_offset(&rng, SHIP_WIDTH * FIXED_ONE >> i % 18);
        int64_t length = vec_length(v);
        bool too_long = length > 0 && (length - 1) * (length - 1) > vec_dot(v, v);
        if (too_long || (length + 1) * (length + 1) <= vec_dot(v, v)) {
            cr_assert_fail("%d, %d", v.x, v.y);
        }
    }
    struct vec resized = vec_resize((struct vec){-3000, 4000}, 50);
    cr_assert(resized.x == -30 && resized.y == 40);
    cr_assert(vec_is_zero(vec_resize((struct vec){0}, 50)));
}

Test(derelict_basics, the_generator_is_xorshift128)
{
    struct rng rng = {123456789, 362436069, 521288629, 88675123}; /* Marsaglia's own seeds */
    cr_assert_eq(rng_next(&rng), 3701687786U);
    cr_assert_eq(rng_next(&rng), 458299110U);
    cr_assert_eq(rng_next(&rng), 2500872618U);
}

Test(derelict_basics, a_handle_goes_stale_when_its_slot_is_reused)
{
    struct pool pool = {0};
    cr_assert_not(pool_holds(&pool, (struct handle){0}));
    struct handle old = pool_take(&pool);
    cr_assert(pool_holds(&pool, old));
    pool_release(&pool, old.slot);
    cr_assert_not(pool_holds(&pool, old));

    struct handle fresh = pool_take(&pool);
    cr_assert_eq(fresh.slot, old.slot);
    cr_assert(pool_holds(&pool, fresh));
    cr_assert_not(pool_holds(&pool, old));
}

Test(derelict_basics, only_a_full_pool_gives_the_null_handle)
{
    struct pool pool = {.generations = {UINT16_MAX}};
    for (int i = 0; i < POOL_SLOTS; i++) cr_assert_not(handle_is_null(pool_take(&pool)));
    cr_assert(handle_is_null(pool_take(&pool)));
    cr_assert_eq(pool.count, POOL_SLOTS);
}

Test(derelict_basics, params_replace_the_defaults)
{
    struct stage *stage =
        stage_open(1, 1, " {\r\n\t\"creeps\" : 7.0, \"friendly_fire\":true,\"cores\":0 }\n");
    cr_assert_str_empty(stage->failure);
    cr_assert_eq(stage->game.creatures.creeps, 7);
    cr_assert_eq(stage->world->rules.friendly_fire, 1);
    cr_assert_eq(stage->world->rules.cores, 0);
    cr_assert_eq(stage->world->rules.marine_health, 100);
    stage_close(stage);
}

Test(derelict_basics, bad_params_fail_the_match_and_name_the_cause)
{
    static const char *const cases[][2] = {
        {"{\"creep\":1}", "no param \"creep\"; it has cores, "},
        {"{\"x\":1}", "round_ticks, friendly_fire"},
        {"{\"a\\\"\x1b\":1}", "no param \"a\\\"?\""},
        {"{\"creeps\":57}", "\"creeps\" must be a whole number from 0 to 56"},
        {"{\"creeps\":-1}", "\"creeps\" must be a whole number"},
        {"{\"creeps\":1.05}", "\"creeps\" must be a whole number"},
        {"{\"creeps\":1e+15}", "\"creeps\" must be a whole number"},
        {"{\"creeps\":4294967297}", "\"creeps\" must be a whole number"},
        {"{\"creeps\":\"3\"}", "\"creeps\" must be a whole number"},
        {"{\"creeps\":[3]}", "\"creeps\" must be a whole number"},
        {"{\"seal_ticks\":0}", "from 1 to"},
        {"{\"friendly_fire\":1}", "must be true or false"},
        {"{\"cores\":1,\"cores\":2}", "\"cores\" is given twice"},
        {"{\"cores\":1,}", "not a JSON object"},
        {"{\"cores\":1", "not a JSON object"},
        {"{\"cores\\", "not a JSON object"},
        {"{} {}", "not a JSON object"},
        {"[]", "not a JSON object"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct stage *stage = stage_open(1, 1, cases[i][0]);
        cr_assert_null(stage->world, "%s", cases[i][0]);
        cr_assert(strstr(stage->failure, cases[i][1]), "%s: %s", cases[i][0], stage->failure);
        stage_close(stage);
    }
}

Test(derelict_basics, the_seed_alone_decides_the_ship)
{
    static struct ship first, again, other;
    memset(&again, 0xff, sizeof again);
    ship_generate(&first, 5);
    ship_generate(&again, 5);
    ship_generate(&other, 5 + (UINT64_C(1) << 32));
    cr_assert_arr_eq(&first, &again, sizeof first);
    cr_assert_arr_neq(first.tiles, other.tiles, sizeof first.tiles);
}

static bool route_arrives(const struct world *world, uint32_t tile, uint32_t room)
{
    for (int steps = 0; steps < 255 && world->ship.tiles[tile].room != NO_ROOM; steps++) {
        if (world->ship.tiles[tile].room == room) return true;
        tile = ship_neighbour(tile, world->routes.to_room[room][tile].side);
    }
    return false;
}

Test(derelict_basics, the_path_map_leads_from_every_tile_to_every_room)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct stage *stage = stage_open(seed, 1, "{}");
        uint32_t arrivals = 0;
        uint32_t floor = 0;
        for (uint32_t tile = 0; tile < SHIP_TILES; tile++) {
            if (stage->world->ship.tiles[tile].room == NO_ROOM) continue;
            floor++;
            for (uint32_t room = 0; room < SHIP_ROOMS; room++) {
                arrivals += route_arrives(stage->world, tile, room);
            }
        }
        cr_assert_gt(floor, SHIP_TILES / 4);
        cr_assert_eq(arrivals, floor * SHIP_ROOMS);
        stage_close(stage);
    }
}
