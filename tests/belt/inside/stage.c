#include "stage.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"

const char melee[] =
    "{\"asteroids\": 300, \"ships\": 20, \"shots\": 600, \"planet\": {\"radius\": 100},"
    " \"belt\": {\"inner\": 300, \"outer\": 1100, \"smallest\": 6, \"largest\": 14, \"toughness\": "
    "0.1, \"shapes\": 300},"
    " \"hulls\": [{\"radius\": 25, \"health\": 8, \"shield\": 4, \"speed\": 4, \"turrets\": [[0, "
    "0.3], [0, -0.3]],"
    "            \"outline\": [[1, 0], [-0.7, 0.7], [-0.7, -0.7]]}],"
    " \"fleets\": [{\"color\": \"#ff0000\", \"base\": [600, 0]},"
    "            {\"color\": \"#0000ff\", \"base\": [0, 600]}]}";

static void note_failure(const simctl_match *match, const char *message)
{
    struct stage *stage = (struct stage *)((char *)match - offsetof(struct stage, match));
    snprintf(stage->failure, sizeof stage->failure, "%s", message);
}

struct stage *stage_open(const char *scene, const char *params, uint32_t players)
{
    struct stage *stage = aligned_alloc(CACHE_LINE, sizeof *stage);
    memset(stage, 0, sizeof *stage);
    stage->has_bots = true;
    stage->match = (simctl_match){.seed = 3,
                                  .players = players,
                                  .seat = -1,
                                  .params = params,
                                  .content = scene,
                                  .content_size = strlen(scene),
                                  .fail = note_failure};
    belt_sim()->open(&stage->match);
    cr_assert_str_empty(stage->failure, "%s", stage->failure);
    belt_sim()->init(&stage->match, &stage->game);
    return stage;
}

void stage_close(struct stage *stage)
{
    belt_sim()->release(&stage->match, &stage->game);
    belt_sim()->close(&stage->match);
    free(stage);
}

void stage_run(struct stage *stage, uint32_t ticks)
{
    const simctl_sim_def *def = belt_sim();
    for (uint32_t i = 0; i < ticks; i++) {
        simctl_input inputs[MAX_PLAYERS];
        for (uint32_t seat = 0; seat < stage->match.players; seat++) {
            if (stage->has_bots)
                def->bot(&stage->match, &stage->game, seat, stage->game.tick + seat,
                         &stage->inputs[seat]);
            inputs[seat] = (simctl_input){&stage->inputs[seat], sizeof(struct belt_input),
                                          stage->absent[seat]};
        }
        def->tick(&stage->match, &stage->game, inputs);
        const char *broken = def->invariant(&stage->match, &stage->game);
        if (broken) cr_assert_fail("tick %u: %s", stage->game.tick, broken);
    }
}

struct summer {
    simctl_visitor visitor;
    uint64_t hash;
};

static void enter(simctl_visitor *visitor, const char *name, int64_t id)
{
}

static void leave(simctl_visitor *visitor)
{
}

static void values(simctl_visitor *visitor, const char *name, uint32_t type, const void *values,
                   size_t count)
{
    struct summer *summer = (struct summer *)visitor;
    summer->hash = hash_bytes_seeded(values, count * (type == SIMCTL_U64 ? 8 : 4), summer->hash);
}

uint64_t stage_hash(const struct stage *stage)
{
    struct summer summer = {.visitor = {.enter = enter, .leave = leave, .values = values}};
    belt_sim()->describe(&stage->match, &stage->game, &summer.visitor);
    return summer.hash;
}

struct buffer stage_save(const struct stage *stage)
{
    struct buffer saved = {0};
    size_t size = belt_sim()->save(&stage->match, &stage->game, NULL, 0);
    belt_sim()->save(&stage->match, &stage->game, buffer_extend(&saved, size), size);
    return saved;
}
