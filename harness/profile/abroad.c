/* A lap in a game's own program. From outside, each tick would cost a round trip too. */
#include <fcntl.h>
#include <simctl/zones.h>
#include <string.h>

#include "hunt/check/objects.h"
#include "profile/lap.h"
#include "run/program/errand.h"

void lap_run_abroad(void *context, struct watch *watch)
{
    struct lap lap = *(const struct lap *)context;
    struct errand errand;
    struct errand_def def = {.kind = ERRAND_PROFILE,
                             .sim = &lap.stage.sim,
                             .root = &lap,
                             .root_size = sizeof lap,
                             .root_sent = sizeof lap};
    if (!recording_bequeath(&lap.recording, &watch->result.problem)) return;
    fcntl(lap.times.file, F_SETFD, 0);
    pieces_send_stage(&def.pieces, &lap.stage);
    pieces_send_text(&def.pieces, &lap.recording.given);
    pieces_share(&def.pieces, (const void *)&lap.facts, sizeof *lap.facts, sizeof *lap.facts);
    pieces_share(&def.pieces, (const void *)&lap.keep.log, sizeof *lap.keep.log, 0);
    if (errand_start(&errand, &def, watch)) errand_await(&errand, &def, NULL);
}

/* The program was loaded before the agent, so its marks have found no listener. */
static bool connect_marks(void)
{
    struct binding binding = {.name = "simctl_zone_listener"};
    const simctl_zone_calls **variable = &simctl_zone_listener;
    memcpy(&binding.wrapper, (const void *)&variable, sizeof binding.wrapper);
    return bindings_install(&binding, 1);
}

void lap_run_inside(void *root, struct inside *inside, struct watch *watch)
{
    struct lap *lap = root;
    lap->stage.sim.inside = inside;
    if (!connect_marks())
        result_skip(&watch->result, "zones", "this system forbids linking them in a running game");
    lap_run(lap, watch);
}
