/* Whole matches: bots, random inputs, and what simctl relies on. */
#include "derelict/invariant.h"
#include "stage.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MINUTE = 60 * TICKS_PER_SECOND, SQUAD = 4, BLOCK_TICKS = 600 };

TestSuite(derelict_match, .timeout = 1800);

static void play_bots(struct stage *stage, struct rng *rng, int32_t ticks)
{
    for (int32_t i = 0; i < ticks; i++) {
        stage_ask_bots(stage, rng);
        stage_run(stage, 1);
    }
}

Test(derelict_match, four_bots_win_some_rounds_and_lose_some_in_a_busy_ship)
{
    struct score total = {0};
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct stage *stage = stage_open(seed, SQUAD, "{}");
        struct rng rng = rng_seeded(seed, 9);
        uint32_t creature_seconds = 0;
        for (int second = 0; second < 180; second++) {
            play_bots(stage, &rng, TICKS_PER_SECOND);
            creature_seconds += stage->game.creatures.pool.count;
        }
        cr_assert_geq(creature_seconds / 180, 40);
        total.wins += stage->game.score.wins;
        total.losses += stage->game.score.losses;
        stage_close(stage);
    }
    cr_assert(total.wins >= 3 && total.losses >= 3, "%u wins, %u losses", total.wins, total.losses);
}

/* The size of a block of the bots' inputs: by byte column, delta-coded and deflated. */
static size_t play_block(struct stage *stage, struct rng *rng)
{
    enum { COLUMNS = SQUAD * sizeof(struct derelict_input) };
    uint8_t deltas[COLUMNS][BLOCK_TICKS];
    uint8_t previous[COLUMNS] = {0};
    for (size_t tick = 0; tick < BLOCK_TICKS; tick++) {
        play_bots(stage, rng, 1);
        const uint8_t *row = (const uint8_t *)stage->inputs;
        for (size_t i = 0; i < COLUMNS; i++) deltas[i][tick] = (uint8_t)(row[i] - previous[i]);
        memcpy(previous, row, COLUMNS);
    }
    uint8_t packed[2 * sizeof deltas];
    uLongf size = sizeof packed;
    cr_assert_eq(compress(packed, &size, &deltas[0][0], sizeof deltas), Z_OK);
    return size;
}

Test(derelict_match, a_bots_inputs_take_under_4_kb_a_minute)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct stage *stage = stage_open(seed, SQUAD, "{}");
        struct rng rng = rng_seeded(seed, 9);
        size_t bytes = 0;
        for (int i = 0; i < MINUTE / BLOCK_TICKS; i++) bytes += play_block(stage, &rng);
        cr_assert_lt(bytes / SQUAD, 4000);
        stage_close(stage);
    }
}

/* Any bytes, held for a while, mixed with the bots' play so that the match gets somewhere. */
static void play_wildly(struct stage *stage, struct rng *rng, int32_t ticks)
{
    for (int32_t played = 0; played < ticks; played += 8) {
        stage_ask_bots(stage, rng);
        for (uint32_t seat = 0; seat < stage->match.players; seat++) {
            uint32_t noise[] = {0, 0};
            for (size_t i = 0; i < 2; i++) noise[i] = rng_next(rng);
            if (rng_below(rng, 8) == 0)
                memcpy(&stage->inputs[seat], noise, sizeof stage->inputs[0]);
            if (rng_below(rng, stage->absent[seat] ? 10 : 400) == 0) stage->absent[seat] ^= true;
        }
        stage_run(stage, rng_between(rng, 1, 15));
    }
}

Test(derelict_match, random_inputs_joins_and_leaves_keep_the_invariant_under_any_rules)
{
    static const char *const params[] = {
        "{}",
        "{\"cores\":8,\"scientists\":8,\"breaches\":12,\"sentries\":8,\"fences\":8,\"crates\":16,"
        "\"max_beasts\":40,\"creeps\":56,\"beast_spawn_ticks\":1,\"marine_health\":10000,"
        "\"beast_health\":10000,\"download_ticks\":1,\"round_ticks\":5000}",
        "{\"marine_health\":1,\"door_health\":1,\"scientist_health\":1,\"fence_damage\":10000,"
        "\"revive_ticks\":1,\"seal_ticks\":1,\"friendly_fire\":true,\"round_ticks\":2000}",
        "{\"cores\":0,\"scientists\":0,\"breaches\":0,\"creeps\":0,\"round_ticks\":1}",
    };
    for (uint32_t run = 0; run < 8; run++) {
        struct stage *stage = stage_open(run, run < 4 ? MAX_MARINES : run - 3, params[run % 4]);
        struct rng rng = rng_seeded(run, 9);
        play_wildly(stage, &rng, 3 * MINUTE);
        if (run % 4 != 0) cr_assert_gt(stage->game.round.number, 1);
        stage_close(stage);
    }
}

Test(derelict_match, a_copy_of_the_state_plays_on_alike_whatever_its_fx_and_seat)
{
    struct stage *first = stage_open(7, SQUAD, "{}");
    struct stage *second = stage_open(7, SQUAD, "{}");
    struct rng rng = rng_seeded(7, 9);
    play_bots(first, &rng, 1000);
    cr_assert_arr_eq(first->world, second->world, sizeof *first->world, "play changed the world");

    second->game = first->game;
    second->match.seat = 2;
    memset(&second->game.fx, 0xa5, sizeof second->game.fx);
    struct rng same_rng = rng;
    play_wildly(first, &rng, MINUTE);
    play_wildly(second, &same_rng, MINUTE);
    cr_assert_arr_eq(&first->game, &second->game, offsetof(struct derelict, fx));
    stage_close(first);
    stage_close(second);
}

Test(derelict_match, the_state_is_about_40_kb)
{
    cr_assert(derelict_sim()->state_size > 36000 && derelict_sim()->state_size < 44000);
}

static const char *first_complaint(struct stage *stage)
{
    for (int i = 0; i < INVARIANT_PERIOD; i++, stage->game.round.tick++) {
        const char *broken = derelict_sim()->invariant(&stage->match, &stage->game);
        if (broken) return broken;
    }
    return "";
}

Test(derelict_match, the_invariant_names_each_kind_of_damage)
{
    struct stage *stage = stage_open(1, SQUAD, "{\"fences\":0}");
    struct derelict *game = &stage->game;
    stage->inputs[0].buttons = BUTTON_FIRE;
    stage_run(stage, 1);
    const struct {
        void *word;
        int32_t change;
        const char *complaint;
    } cases[] = {
        {&game->bodies.all[0].position.x, -SHIP_WIDTH * FIXED_ONE, "inside a wall"},
        {&game->bodies.movers.count, 1, "count of moving bodies"},
        {&game->marines[1].body, 0x10001, "marine has lost its body"},
        {&game->marines[7].body, 0x10001, "still has a body"},
        {&game->marines[1].health, -100, "marine's health"},
        {&game->creatures.all[3].body, 0x10001, "creature has lost its body"},
        {&game->creatures.all[3].health, 1, "creature's health"},
        {&game->creatures.beasts, 1, "count of creatures"},
        {&game->creatures.pool.count, -1, "has no owner"},
        {&game->creatures.all[100].health, 1, "vacant slot"},
        {&game->shots.all[0].profile, 0x10001, "lost its profile"},
        {&game->shots.all[0].pierced, 1, "farther than it may"},
        {&game->shots.profiles[0].users, 1, "count of users"},
        {&game->doors[2].crew_near, 1, "miscounted the crew"},
        {&game->doors[2].health, 1, "door's health"},
        {&game->doors[2].status, 1, "door's body"},
        {&game->round.cores_downloaded, 1, "count of cores"},
        {&game->breaches[0].work_left, -1000, "more than sealed"},
        {&game->sentries[0].ammo, -1000, "ammo"},
        {&game->scientists[0].body, 0x10001, "scientist has lost its body"},
        {&game->round.scientists_dead, 1, "count of scientists"},
        {&game->score.wins, 1, "score"},
        {&game->round.tick, 100000, "overrun"},
    };
    static struct derelict sound;
    sound = *game;
    cr_assert_str_empty(first_complaint(stage));
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        *game = sound;
        int32_t word;
        memcpy(&word, cases[i].word, sizeof word);
        word += cases[i].change;
        memcpy(cases[i].word, &word, sizeof word);
        const char *complaint = first_complaint(stage);
        cr_assert(strstr(complaint, cases[i].complaint), "%s: %s", cases[i].complaint, complaint);
    }
    stage_close(stage);
}
