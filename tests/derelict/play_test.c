/* The rules of the game, one arranged scene each. */
#include "derelict/creatures.h"
#include "derelict/marines.h"
#include "derelict/objectives.h"
#include "derelict/rounds.h"
#include "stage.h"

#include <criterion/criterion.h>

static struct stage *stage;
static struct derelict *game;
static struct rules *rules;

static void set_up(void)
{
    stage = stage_quiet(2);
    game = &stage->game;
    rules = &stage->world->rules;
}

static void tear_down(void)
{
    stage_close(stage);
}

TestSuite(derelict_play, .init = set_up, .fini = tear_down, .timeout = 1800);

static struct vec marine_at(uint32_t seat)
{
    return position_of(game, game->marines[seat].body);
}

static struct creature *spawn(enum creature_kind kind, struct vec position)
{
    rules->creeps += kind == CREATURE_CREEP;
    return &game->creatures.all[creature_spawn(game, stage->world, kind, position).slot];
}

/* A point on the corridor's centre line, so many hundredths of a tile past its gate. */
static struct vec along(const struct corridor *corridor, int32_t distance)
{
    return vec_add(corridor->gate, vec_scale(corridor->axis, CENTITILES(distance)));
}

static int32_t past_gate(const struct corridor *corridor, struct handle body)
{
    struct vec offset = vec_sub(position_of(game, body), corridor->gate);
    return (int32_t)(vec_dot(offset, corridor->axis) / FIXED_ONE);
}

/* Leaves one marine, at that place. */
static void alone_at(struct vec position)
{
    stage->absent[1] = true;
    stage_put_marine(stage, 0, position);
}

static void download_the_core(void)
{
    stage_put_marine(stage, 0,
                     vec_add(position_of(game, game->cores[0].body), (struct vec){FIXED_ONE, 0}));
    stage->inputs[0].buttons = BUTTON_USE;
    stage_run(stage, game->cores[0].work_left);
    stage->inputs[0].buttons = 0;
}

Test(derelict_play, a_marine_walks_no_faster_diagonally_and_faces_its_aim)
{
    alone_at(stage_spot(stage, 0, 0));
    stage->inputs[0] = (struct derelict_input){.move_x = -128, .move_y = -128};
    stage_run(stage, 30);
    int32_t walked = vec_length(vec_sub(marine_at(0), stage_spot(stage, 0, 0)));
    cr_assert_lt(fixed_abs(walked - CENTITILES(210)), CENTITILES(5));
    cr_assert_lt(game->marines[0].facing.x, 0);

    stage->inputs[0].aim_y = 50;
    stage_run(stage, 1);
    cr_assert(game->marines[0].facing.x == 0 && game->marines[0].facing.y == FIXED_ONE);
}

Test(derelict_play, a_seat_can_be_left_and_taken_again)
{
    struct handle first_body = game->marines[1].body;
    stage_put_marine(stage, 1, position_of(game, game->cores[0].body));
    stage->absent[1] = true;
    stage_run(stage, 1);
    cr_assert_eq(game->marines[1].status, MARINE_ABSENT);
    stage->absent[1] = false;
    stage_run(stage, 1);
    cr_assert_eq(game->marines[1].status, MARINE_ACTIVE);
    cr_assert_not(bodies_hold(&game->bodies, first_body));
    cr_assert(vec_within(marine_at(1), stage_spot(stage, 0, 0), 2 * FIXED_ONE));
}

Test(derelict_play, shots_kill_and_spare_friends_unless_the_rules_say_so)
{
    stage_put_marine(stage, 0, stage_spot(stage, -300, 0));
    stage_put_marine(stage, 1, stage_spot(stage, -200, 0));
    rules->beast_damage = 0;
    spawn(CREATURE_BEAST, stage_spot(stage, 300, 0));
    stage->inputs[0] = (struct derelict_input){.aim_x = 127, .buttons = BUTTON_FIRE};
    stage_run(stage, 1);
    cr_assert_eq(stage_count_fx(stage, FX_MUZZLE_FLASH), 1);
    stage_run(stage, 1);
    cr_assert_eq(stage_count_fx(stage, FX_MUZZLE_FLASH), 0);
    stage_run(stage, 600);
    cr_assert(game->creatures.beasts == 0 && game->marines[0].kills == 1);
    cr_assert_eq(game->marines[1].health, rules->marine_health);

    rules->friendly_fire = 1;
    stage_put_marine(stage, 1, vec_add(marine_at(0), (struct vec){FIXED_ONE, 0}));
    stage_run(stage, 120);
    cr_assert(game->marines[1].status == MARINE_DOWN && game->marines[0].status == MARINE_ACTIVE);
}

Test(derelict_play, one_press_swaps_one_weapon)
{
    stage->inputs[0].buttons = BUTTON_SWAP | BUTTON_FIRE;
    stage_run(stage, 16);
    cr_assert_eq(game->marines[0].weapon, WEAPON_SCATTERGUN);
    cr_assert(game->shots.pool.count == 6 && game->shots.profile_pool.count == 1);
}

Test(derelict_play, a_wounded_marine_heals_up_to_full_health)
{
    marine_hurt(game, &game->marines[0], 5);
    stage_run(stage, 3 * rules->heal_ticks);
    cr_assert_eq(game->marines[0].health, rules->marine_health - 2);
    stage_run(stage, 9 * rules->heal_ticks);
    cr_assert_eq(game->marines[0].health, rules->marine_health);
}

Test(derelict_play, a_fallen_marine_is_revived_by_a_friend)
{
    marine_hurt(game, &game->marines[1], 1000);
    stage_put_marine(stage, 0, marine_at(1));
    stage_run(stage, 200);
    stage->inputs[0].buttons = BUTTON_USE;
    stage_run(stage, rules->revive_ticks - 1);
    cr_assert_eq(game->marines[1].status, MARINE_DOWN);
    stage_run(stage, 1);
    cr_assert(game->marines[1].status == MARINE_ACTIVE && game->marines[1].health == 50);
}

Test(derelict_play, a_door_opens_for_a_marine_and_closes_behind)
{
    const struct corridor *corridor = &stage->world->ship.corridors[0];
    alone_at(along(corridor, -300));
    stage->inputs[0].move_x = corridor->axis.x ? 127 : 0;
    stage->inputs[0].move_y = corridor->axis.y ? 127 : 0;
    stage_run(stage, 10);
    cr_assert_eq(game->doors[0].status, DOOR_CLOSED);
    stage_run(stage, 30);
    cr_assert_eq(game->doors[0].status, DOOR_OPEN);
    stage_run(stage, 45);
    cr_assert_eq(game->doors[0].status, DOOR_CLOSED);
    cr_assert_gt(past_gate(corridor, game->marines[0].body), 2 * FIXED_ONE);
}

Test(derelict_play, a_beast_must_break_a_door_that_a_creep_slips_under)
{
    const struct corridor *corridor = &stage->world->ship.corridors[0];
    alone_at(along(corridor, 400));
    struct creature *beast = spawn(CREATURE_BEAST, along(corridor, -200));
    struct creature *creep = spawn(CREATURE_CREEP, along(corridor, -50));
    creep->destination = marine_at(0);
    rules->creep_damage = 0;
    stage_run(stage, 120);
    cr_assert_gt(past_gate(corridor, creep->body), 0);
    cr_assert_lt(past_gate(corridor, beast->body), 0);
    cr_assert_lt(game->doors[0].health, rules->door_health);
    stage_run(stage, 300);
    cr_assert_eq(game->doors[0].status, DOOR_BROKEN);
    cr_assert_lt(game->marines[0].health, rules->marine_health);
}

Test(derelict_play, a_beast_hunts_across_the_whole_ship)
{
    STAGE_WITH(stage, door_health, 1);
    spawn(CREATURE_BEAST, stage->world->ship.rooms[13].hub);
    for (int i = 0; i < 4000 && game->score.losses == 0; i++) stage_run(stage, 1);
    cr_assert_eq(marines_count(game, MARINE_DOWN), 2);
    cr_assert_eq(game->round.outcome, OUTCOME_LOST);
}

Test(derelict_play, creeps_roam_between_rooms_and_are_replaced)
{
    stage->absent[0] = stage->absent[1] = true;
    STAGE_WITH(stage, creeps, 1);
    uint32_t rooms_seen = 0;
    for (int i = 0; i < 60; i++) {
        stage_run(stage, 60);
        struct vec at = position_of(game, game->creatures.all[0].body);
        rooms_seen |= 1U << ship_room_at(&stage->world->ship, at);
    }
    cr_assert_geq(__builtin_popcount(rooms_seen), 3);
    cr_assert(creature_hurt(game, 0, 1000));
    stage_run(stage, 100);
    cr_assert_eq(game->creatures.creeps, 1);
}

Test(derelict_play, beasts_come_through_a_breach_until_it_is_sealed)
{
    rules->beast_damage = 0;
    STAGE_WITH(stage, breaches, 1);
    struct vec hole = position_of(game, game->breaches[0].body);
    cr_assert_eq(game->creatures.beasts, 1);
    cr_assert(vec_within(position_of(game, game->creatures.all[0].body), hole, FIXED_ONE));
    stage_run(stage, 4 * rules->beast_spawn_ticks);
    cr_assert_eq(game->creatures.beasts, 3, "two marines draw them at half the rate");

    stage->inputs[0].buttons = BUTTON_USE;
    for (int32_t i = 0; i < rules->seal_ticks; i++) {
        stage_put_marine(stage, 0, hole);
        stage_run(stage, 1);
    }
    cr_assert_eq(stage_count_fx(stage, FX_BREACH_SEALED), 1);
    stage_run(stage, 2000);
    cr_assert_eq(game->creatures.beasts, 3);
}

Test(derelict_play, a_sentry_shoots_until_it_is_empty_and_can_be_reloaded)
{
    rules->sentry_ammo = 4;
    rules->beast_damage = 0;
    STAGE_WITH(stage, sentries, 1);
    struct sentry *sentry = &game->sentries[0];
    stage_run(stage, 60);
    cr_assert_eq(sentry->ammo, 4);

    struct vec mount = position_of(game, sentry->body);
    struct vec beside = vec_add(mount, vec_scale(sentry->facing, CENTITILES(60)));
    alone_at(vec_add(mount, vec_scale(sentry->facing, CENTITILES(150))));
    struct creature *beast = spawn(CREATURE_BEAST, beside);
    stage_run(stage, 200);
    cr_assert_eq(sentry->ammo, 0);
    cr_assert_eq(beast->health, rules->beast_health - 40);

    creature_hurt(game, 0, 1000);
    stage_put_marine(stage, 0, beside);
    stage->inputs[0].buttons = BUTTON_USE;
    stage_run(stage, 1);
    cr_assert_eq(sentry->ammo, 1);
}

Test(derelict_play, a_fence_burns_and_throws_back_a_beast_but_not_a_marine)
{
    STAGE_WITH(stage, fences, 1);
    uint32_t index = 0;
    while (game->doors[index].status != DOOR_NONE) index++;
    const struct corridor *corridor = &stage->world->ship.corridors[index];
    alone_at(corridor->gate);
    stage_run(stage, 30);
    cr_assert_eq(game->marines[0].health, rules->marine_health);

    alone_at(along(corridor, 400));
    struct creature *beast = spawn(CREATURE_BEAST, along(corridor, -150));
    for (int i = 0; i < 100 && !stage_count_fx(stage, FX_FENCE_ZAP); i++) stage_run(stage, 1);
    cr_assert_eq(beast->health, rules->beast_health - rules->fence_damage);
    cr_assert_lt(past_gate(corridor, beast->body), -FIXED_ONE);
}

Test(derelict_play, marines_escape_only_with_the_cores_and_then_the_next_round_starts)
{
    stage_run(stage, 10);
    cr_assert_eq(game->marines[1].status, MARINE_ACTIVE);
    download_the_core();
    cr_assert_eq(game->round.cores_downloaded, 1);
    stage_run(stage, 1);
    cr_assert(game->marines[1].status == MARINE_ESCAPED && game->round.outcome == OUTCOME_OPEN);

    stage_put_marine(stage, 0, stage_spot(stage, 0, 0));
    stage_run(stage, 1);
    cr_assert(game->round.outcome == OUTCOME_WON && game->score.wins == 1);
    stage_run(stage, INTERMISSION_TICKS + 1);
    cr_assert(game->round.number == 2 && game->round.cores_downloaded == 0);
    cr_assert_eq(marines_count(game, MARINE_ACTIVE), 2);
}

static struct scientist *meet_a_scientist(void)
{
    rules->cores = 0;
    STAGE_WITH(stage, scientists, 1);
    stage_put_marine(stage, 0, position_of(game, game->scientists[0].body));
    stage_run(stage, 1);
    cr_assert_eq(game->scientists[0].status, SCIENTIST_FOLLOWING);
    return &game->scientists[0];
}

Test(derelict_play, a_scientist_follows_a_marine_to_the_airlock)
{
    struct scientist *scientist = meet_a_scientist();
    stage_put_marine(stage, 0, stage_spot(stage, 0, 0));
    for (int i = 0; i < 4000 && game->round.outcome == OUTCOME_OPEN; i++) stage_run(stage, 1);
    cr_assert(scientist->status == SCIENTIST_RESCUED && game->round.outcome == OUTCOME_WON);
}

Test(derelict_play, a_scientist_hides_when_the_leader_leaves)
{
    struct scientist *scientist = meet_a_scientist();
    stage->absent[0] = true;
    stage_run(stage, 10);
    scientist_hurt(game, scientist, 1000);
    cr_assert_eq(scientist->status, SCIENTIST_HIDING);
}

Test(derelict_play, the_round_is_lost_with_the_last_scientist)
{
    scientist_hurt(game, meet_a_scientist(), 1000);
    stage_run(stage, 1);
    cr_assert(game->round.outcome == OUTCOME_LOST && game->score.losses == 1);
}

Test(derelict_play, an_empty_ship_waits_until_time_runs_out)
{
    stage->absent[0] = stage->absent[1] = true;
    STAGE_WITH(stage, round_ticks, 100);
    stage_run(stage, 98);
    cr_assert_eq(game->round.outcome, OUTCOME_OPEN);
    stage_run(stage, 1);
    cr_assert_eq(game->round.outcome, OUTCOME_LOST);
    stage_run(stage, INTERMISSION_TICKS + 1);
    cr_assert_eq(game->round.number, 2);
}
