#include <string.h>

#include "base/text.h"
#include "hunt/doctor/parts.h"
#include "run/game.h"

struct errand {
    const struct sim_ref *sim;
    struct def_facts *facts; /* shared with the child */
};

/* A module whose debug info lacks its types does not load, but has shown its def by then. */
static void look_at_def(void *context, struct watch *watch)
{
    const struct errand *errand = context;
    struct game game;
    game_load(&game, errand->sim, watch);
    const simctl_sim_def *def = &game.module.def;
    struct def_facts *facts = errand->facts;
    *facts = (struct def_facts){.flags = def->flags,
                                .copies_state = game.module.copies_state,
                                .plays_once = game.module.loop.plays_once,
                                .has_table = game.module.loop.has_table,
                                .allows_twin = game.module.loop.allows_twin,
                                .has_state_type = def->state_type,
                                .has_input = def->input_size > 0,
                                .has_release = def->release,
                                .has_describe = def->describe,
                                .has_save = def->save,
                                .has_load = def->load,
                                .has_invariant = def->invariant,
                                .has_accepts = def->accepts,
                                .has_bot = def->bot,
                                .has_draw = def->draw || game.module.loop.has_draw};
    text_copy(facts->input_type, PATH_SIZE, def->input_type ? def->input_type : "");
    facts->is_known = *watch->game.name;
    game_free(&game);
}

static bool learn_def(const struct session_def *match, struct def_facts *facts, struct run *run)
{
    struct errand errand = {&match->stage->sim, shared_memory(sizeof *facts)};
    if (!errand.facts) return FAIL_MEMORY(&run->result.problem);
    child_run(
        &(struct child_def){.work = look_at_def, .context = &errand, .timeout_s = match->timeout_s},
        run);
    *facts = *errand.facts;
    facts->input_type[PATH_SIZE - 1] = '\0';
    shared_memory_free(errand.facts, sizeof *facts);
    return run->result.problem.verdict == VERDICT_PASS;
}

static void play_match(struct session_def match, struct progress progress,
                       struct diagnosis *diagnosis, struct run *run)
{
    struct output scratch;
    if (!output_open_scratch(&scratch, &run->result.problem)) return;
    match.out = &scratch;
    match.lean = true;
    session_run(&match, progress, run);
    diagnose_fields(diagnosis, scratch.path, &run->result);
    output_close(&scratch);
}

void diagnose(const struct session_def *match, struct progress progress,
              struct diagnosis *diagnosis, struct run *run)
{
    const struct sim_ref *sim = &match->stage->sim;
    *diagnosis = (struct diagnosis){.kind = sim->kind};
    if (learn_def(match, &diagnosis->def, run)) play_match(*match, progress, diagnosis, run);
    if (diagnosis->def.is_known) diagnose_hooks(diagnosis);
    if (sim_is_binary(sim)) diagnose_flags(diagnosis, sim->name, &run->result.problem);
    if (diagnosis->fields.failed || diagnosis->hooks.failed || diagnosis->flags.failed)
        problem_set(&run->result.problem, VERDICT_ERROR, "out of memory");
}

size_t diagnosis_count(const struct diagnosis *diagnosis, enum field_role role)
{
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(diagnosis->fields, struct understood_field); i++)
        count += BUFFER_ITEMS(diagnosis->fields, struct understood_field)[i].role == role;
    return count;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    header_free(&diagnosis->header);
    buffer_free(&diagnosis->fields);
    buffer_free(&diagnosis->hooks);
    buffer_free(&diagnosis->flags);
}
