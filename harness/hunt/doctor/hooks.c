#include "hunt/doctor/parts.h"

static void add(struct diagnosis *diagnosis, const char *name, bool is_set, bool is_needed,
                const char *unlocks)
{
    struct understood_hook hook = {.name = name, .unlocks = unlocks};
    hook.state = is_set ? HOOK_IS_SET : is_needed ? HOOK_IS_MISSING : HOOK_IS_NOT_NEEDED;
    buffer_append(&diagnosis->hooks, &hook, sizeof hook);
}

void diagnose_hooks(struct diagnosis *diagnosis)
{
    static const char snapshots[] =
        "snapshots, for the rollback and late-join checks, `netsim` and fast seeking";
    const struct def_facts *def = &diagnosis->def;
    bool leads_outside = diagnosis_count(diagnosis, ROLE_POINTER_OUTSIDE) > 0;
    bool is_more_than_struct = !def->copies_state || leads_outside;
    bool hashes_struct = !def->has_describe && !def->has_save;
    bool has_fixed_input = def->has_input && !(def->flags & SIMCTL_VARIABLE_INPUT);

    add(diagnosis, "state_type", *def->state_type, hashes_struct || def->copies_state,
        "field names, a hash without padding or addresses, replays across changes of layout");
    add(diagnosis, "input_type", *def->input_type, has_fixed_input,
        "inputs scripted by name, plausible made-up ones, and keys in `play`");
    add(diagnosis, "describe", def->has_describe, is_more_than_struct,
        def->has_save ? "field names in diffs and dumps, in place of saved bytes"
                      : "hashing and naming what is outside the struct");
    add(diagnosis, "save", def->has_save, is_more_than_struct, snapshots);
    add(diagnosis, "load", def->has_load, is_more_than_struct, snapshots);
    add(diagnosis, "release", def->has_release,
        is_more_than_struct && !(def->flags & SIMCTL_SINGLETON),
        "freeing a state, so that `check` and `fuzz` can play many matches");
    add(diagnosis, "invariant", def->has_invariant, true,
        "a stop at the first state that breaks a rule of yours, which `fuzz` seeks");
    add(diagnosis, "bot", def->has_bot, def->has_input,
        "real play in `record`, `check` and `netsim`, in place of made-up input");
    add(diagnosis, "accepts", def->has_accepts, def->has_input,
        "`fuzz` and `shrink` trying only inputs that a player could send");
    add(diagnosis, "draw", def->has_draw, true,
        "your own picture in `view` and `play`, and a check that drawing changes nothing");
}
