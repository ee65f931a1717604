#include "hunt/bisect/approach.h"

const simctl_input *approach_tick(struct instance *instance, struct recording *recording,
                                  uint64_t tick, struct recorder **recorder)
{
    struct game *game = instance->game;
    struct result *result = &game->watch->result;
    *recorder = recorder_open(&(struct recorder_def){.subject = instance_subject(instance),
                                                     .result = result,
                                                     .in = recording_playback(recording),
                                                     .header = &game->build,
                                                     .last_tick = tick});
    if (!*recorder || !recorder_start(*recorder)) return NULL;
    if (recorder_tick(*recorder) == tick) {
        problem_set(&result->problem, VERDICT_UNUSABLE,
                    "the recording starts with that state, so no tick made it");
        return NULL;
    }
    for (;;) {
        const simctl_input *inputs = recorder_inputs(*recorder, NULL);
        uint64_t next = recorder_tick(*recorder) + 1;
        if (!inputs || next >= tick) return inputs;
        if (!game_tick(game, instance->state, inputs, next) || !recorder_ticked(*recorder))
            return NULL;
    }
}
