/* The game's rules. */
#include "stage.h"

#include "belt/rules.h"

SUITE(belt_play);

static uint32_t ship_of(const struct belt *game, uint32_t pilot)
{
    return entity_row(&game->entities, game->pilots.ship[pilot], KIND_SHIP);
}

Test(belt_play, a_wreck_takes_its_turrets_and_its_pilot_warps_back_in)
{
    struct stage *stage = stage_open(melee, "{\"threads\": 1}", 1);
    const struct belt *game = &stage->game;
    entity first = game->pilots.ship[0];
    entity turret = game->turrets.id[0];
    cr_assert_eq(game->turrets.parent[0], first);
    while (game->pilots.deaths[0] == 0 && game->tick < 3000) stage_run(stage, 1);
    cr_assert_eq(entity_row(&game->entities, first, KIND_SHIP), NO_ROW);
    cr_assert_eq(entity_row(&game->entities, turret, KIND_TURRET), NO_ROW);
    cr_assert_eq(game->ships.body.arrives[ship_of(game, 0)], game->tick + WARP_TICKS);
    stage_run(stage, WARP_TICKS - 1);
    cr_assert_eq(game->ships.shield[ship_of(game, 0)], 4);
    cr_assert(game->ships.is_human[ship_of(game, 0)]);

    stage_run(stage, 300);
    uint32_t kills = 0;
    uint32_t assists = 0;
    for (uint32_t pilot = 0; pilot < game->pilots.table.count; pilot++) {
        kills += game->pilots.kills[pilot];
        assists += game->pilots.assists[pilot];
    }
    cr_assert(kills >= 10 && assists >= 10, "%u kills, %u assists", kills, assists);
    stage_close(stage);
}

Test(belt_play, any_input_keeps_the_invariant_in_the_emptiest_and_fullest_scenes)
{
    static const char *const scenes[] = {
        melee, "{\"asteroids\": 0, \"ships\": 8, \"shots\": 0}",
        "{\"asteroids\": 4000, \"ships\": 64, \"shots\": 6000, \"belt\": {\"shapes\": 1000},"
        " \"hulls\": [{\"radius\": 80, \"health\": 1, \"speed\": 6, \"outline\": "
        "[[1,1],[-1,1],[0,-1]],"
        "            \"turrets\": [[1, 1], [0, 0], [0, 0], [-1, 0], [0, 1]]}]}",
        "{\"asteroids\": 100, \"ships\": 8, \"shots\": 99, \"planet\": {\"radius\": 50, "
        "\"gravity\": 5000},"
        " \"belt\": {\"inner\": 250, \"outer\": 450, \"smallest\": 6, \"largest\": 200, "
        "\"shapes\": 1},"
        " \"fleets\": [{\"color\": \"#ffffff\", \"base\": [51, 0]}],"
        " \"placed\": [{\"place\": [51, 0], \"radius\": 200}, {\"place\": [51, 0], \"radius\": "
        "6}]}"};
    struct dice dice = {4};
    for (size_t i = 0; i < 4; i++) {
        struct stage *stage = stage_open(scenes[i], "{\"threads\": 1}", MAX_PLAYERS);
        stage->has_bots = false;
        for (uint32_t round = 0; round < soak_count(i == 2 ? 6 : 40, 1000); round++) {
            uint32_t seat = dice_below(&dice, MAX_PLAYERS);
            for (size_t byte = 0; byte < sizeof *stage->inputs; byte++)
                ((uint8_t *)&stage->inputs[seat])[byte] = (uint8_t)dice_roll(&dice);
            stage->absent[seat] = dice_below(&dice, 3) == 0;
            stage_run(stage, 8);
        }
        stage_close(stage);
    }
}

Test(belt_play, the_invariant_names_each_kind_of_damage)
{
    struct stage *stage = stage_open(melee, "{\"threads\": 1}", 1);
    struct belt *game = &stage->game;
    stage_run(stage, 1);
    const uint32_t nan = 0x7fc00000;
    const struct {
        void *word;
        uint32_t value;
        const char *complaint;
    } cases[] = {{&game->shots.id[5], 12345, "their tables disagree"},
                 {&game->shots.pilot[5], 20, "no pilot"},
                 {&game->shots.expires[5], 1, "outlived its time"},
                 {&game->asteroids.model[0], 301, "does not exist"},
                 {&game->models.users[0], 1, "count of users"},
                 {&game->asteroids.x[3], nan, "outside the belt"},
                 {&game->asteroids.vy[3], nan, "too fast"},
                 {&game->ships.body.facing_x[3], nan, "unit vector"},
                 {&game->ships.body.health[3], 0, "no health"},
                 {&game->ships.shield[3], 0, "subscriptions"},
                 {&game->ships.is_human[3], 1, "subscriptions"},
                 {&game->turrets.parent[2], NO_ENTITY, "outlived its ship"},
                 {&game->turrets.mount[2], 1, "no mount of its own"},
                 {&game->turrets.x[2], 0, "come off"},
                 {&game->pilots.ship[2], NO_ENTITY, "lost its ship"},
                 {&game->pilots.kills[2], 50, "more kills"},
                 {&game->routes[2], 0, "no route"},
                 {&game->heap.live, 1, "nothing leads to"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint32_t sound;
        memcpy(&sound, cases[i].word, 4);
        memcpy(cases[i].word, &cases[i].value, 4);
        const char *complaint = belt_sim()->invariant(&stage->match, game);
        assert_contains(complaint ? complaint : "", cases[i].complaint);
        memcpy(cases[i].word, &sound, 4);
    }
    stage_close(stage);
}

Test(belt_play, a_snapshot_that_is_cut_damaged_or_of_another_scene_is_refused)
{
    struct stage *stage = stage_open(melee, "{\"threads\": 1}", 1);
    stage_run(stage, 40);
    struct buffer saved = stage_save(stage);
    stage_close(stage);
    uint32_t refused = 0;
    for (size_t at = 0; at < saved.size; at += saved.size / 4 / 60 * 4) {
        stage = stage_open(melee, "{\"threads\": 1}", 1);
        belt_sim()->load(&stage->match, &stage->game, saved.data, at);
        assert_contains(stage->failure, "malformed");
        *stage->failure = '\0';
        saved.data[at + 1] ^= 0x7f;
        belt_sim()->load(&stage->match, &stage->game, saved.data, saved.size);
        saved.data[at + 1] ^= 0x7f;
        refused += *stage->failure != '\0';
        stage_close(stage);
    }
    cr_assert_gt(refused, 10);
    stage = stage_open(melee, "{\"threads\": 1, \"ships\": 19}", 1);
    belt_sim()->load(&stage->match, &stage->game, saved.data, saved.size);
    assert_contains(stage->failure, "not one of this version and scene");
    stage_close(stage);
    buffer_free(&saved);
}
