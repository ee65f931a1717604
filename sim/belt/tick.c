#include "tick.h"

#include <simctl/zones.h>

#include "rules.h"
#include "spawn.h"
#include "subsystems.h"

static void take_inputs(struct belt *game, const simctl_input *inputs, uint32_t players)
{
    SIMCTL_ZONE("input");
    for (uint32_t seat = 0; seat < players; seat++)
        rules_take_input(game, seat, inputs[seat].absent ? NULL : inputs[seat].data);
}

/* Physics comes before weapons, so that the shots that end make room for those that are fired. */
static struct schedule *plan_frame(struct belt *game)
{
    SIMCTL_ZONE("plan");
    resources_update(&game->models, game->tick);
    struct blasts last_blasts = game->blasts;
    struct arena *frame = state_next_frame(game);
    struct schedule *schedule = arena_take(frame, sizeof *schedule);
    *schedule = (struct schedule){.arena = frame};
    physics_schedule(schedule, game);
    weapons_schedule(schedule, game);
    effects_schedule(schedule, game, &last_blasts);
    ai_schedule(schedule, game);
    return schedule;
}

static void finish_frame(struct belt *game)
{
    SIMCTL_ZONE("upkeep");
    carry_turrets(game);
    spawn_missing_asteroids(game);
    heap_compact(&game->heap, game->world->tuning.compact_words);
}

void tick_run(struct belt *game, const simctl_input *inputs, uint32_t players)
{
    game->tick++;
    take_inputs(game, inputs, players);
    struct schedule *schedule = plan_frame(game);
    schedule_run(schedule, &game->jobs);
    changes_merge(&schedule->changes, &game->jobs, rules_apply, game);
    finish_frame(game);
}
