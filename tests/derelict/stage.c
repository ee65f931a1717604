#include "stage.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void note_failure(const simctl_match *match, const char *message)
{
    struct stage *stage = (struct stage *)match;
    snprintf(stage->failure, sizeof stage->failure, "%s", message);
}

struct stage *stage_open(uint64_t seed, uint32_t players, const char *params)
{
    struct stage *stage = calloc(1, sizeof *stage);
    if (!stage) abort();
    stage->match = (simctl_match){
        .seed = seed, .players = players, .seat = -1, .params = params, .fail = note_failure};
    derelict_sim()->open(&stage->match);
    stage->world = stage->match.world;
    if (stage->world) derelict_sim()->init(&stage->match, &stage->game);
    return stage;
}

struct stage *stage_quiet(uint32_t players)
{
    struct stage *stage = stage_open(1, players, "{" QUIET_SHIP "}");
    stage_run(stage, 1);
    return stage;
}

void stage_restart(struct stage *stage)
{
    memset(&stage->game, 0, sizeof stage->game);
    derelict_sim()->init(&stage->match, &stage->game);
    stage_run(stage, 1);
}

void stage_close(struct stage *stage)
{
    if (stage->world) derelict_sim()->close(&stage->match);
    free(stage);
}

void stage_run(struct stage *stage, int32_t ticks)
{
    static const struct derelict_input empty;
    simctl_input inputs[MAX_MARINES];
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        inputs[seat] = (simctl_input){.data = stage->absent[seat] ? &empty : &stage->inputs[seat],
                                      .size = sizeof empty,
                                      .absent = stage->absent[seat]};
    }
    for (int32_t i = 0; i < ticks; i++) {
        derelict_sim()->tick(&stage->match, &stage->game, inputs);
        const char *broken = derelict_sim()->invariant(&stage->match, &stage->game);
        if (broken) cr_assert_fail("%s, at tick %d of a round", broken, stage->game.round.tick);
    }
}

void stage_ask_bots(struct stage *stage, struct rng *rng)
{
    for (uint32_t seat = 0; seat < stage->match.players; seat++) {
        derelict_sim()->bot(&stage->match, &stage->game, seat, rng_next(rng), &stage->inputs[seat]);
    }
}

void stage_put_marine(struct stage *stage, uint32_t seat, struct vec position)
{
    body_of(&stage->game, stage->game.marines[seat].body)->position = position;
}

struct vec stage_spot(const struct stage *stage, int32_t x, int32_t y)
{
    const struct ship *ship = &stage->world->ship;
    return vec_add(ship->rooms[ship->airlock_room].hub, (struct vec){CENTITILES(x), CENTITILES(y)});
}

uint32_t stage_count_fx(const struct stage *stage, enum fx_kind kind)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < stage->game.fx.count; i++) {
        count += stage->game.fx.events[i].kind == kind;
    }
    return count;
}
