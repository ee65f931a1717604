#include <string.h>

#include "hunt/doctor/parts.h"

static void add(struct diagnosis *diagnosis, const char *name, bool is_set, bool is_needed,
                const char *unlocks)
{
    struct understood_hook hook = {.name = name, .unlocks = unlocks};
    hook.state = is_set ? HOOK_IS_SET : is_needed ? HOOK_IS_MISSING : HOOK_IS_NOT_NEEDED;
    buffer_append(&diagnosis->hooks, &hook, sizeof hook);
}

static const char snapshots[] =
    "snapshots, for the rollback and late-join checks, `netsim` and fast seeking";
static const char named_inputs[] =
    "inputs scripted by name, plausible made-up ones, and keys in `play`";

/* The recorder passes a game's own checksum on as a `describe` of that one value. */
static bool has_only_checksum(const struct diagnosis *diagnosis)
{
    return diagnosis->kind == SIM_PROGRAM && diagnosis->def.has_describe &&
           diagnosis_count(diagnosis, ROLE_HASHED) == 1 &&
           strcmp(BUFFER_ITEMS(diagnosis->fields, struct understood_field)->path, "checksum") == 0;
}

static void add_native_hooks(struct diagnosis *diagnosis)
{
    const struct def_facts *def = &diagnosis->def;
    bool is_program = diagnosis->kind == SIM_PROGRAM;
    bool leads_outside = diagnosis_count(diagnosis, ROLE_POINTER_OUTSIDE) > 0;
    /* A program's struct is no snapshot until it says so, but may well be all of its state. */
    bool is_more_than_struct =
        leads_outside || (is_program ? def->has_describe || def->has_save : !def->copies_state);
    bool needs_saving = leads_outside || !def->copies_state;
    bool hashes_struct = !def->has_describe && !def->has_save;
    bool is_checksum = has_only_checksum(diagnosis);

    add(diagnosis, "state_type", def->has_state_type,
        (hashes_struct || def->copies_state) && !def->has_table,
        "field names, a hash without padding or addresses, replays across changes of layout");
    add(diagnosis, "input_type", *def->input_type,
        def->has_input && !(def->flags & SIMCTL_VARIABLE_INPUT) &&
            diagnosis_count(diagnosis, ROLE_INPUT) == 0,
        named_inputs);
    add(diagnosis, "describe", def->has_describe && !is_checksum, is_more_than_struct,
        is_checksum     ? "field names in diffs and dumps, in place of `checksum`"
        : def->has_save ? "field names in diffs and dumps, in place of saved bytes"
                        : "hashing and naming what is outside the struct");
    add(diagnosis, "save", def->has_save, needs_saving, snapshots);
    add(diagnosis, "load", def->has_load, needs_saving, snapshots);
    if (!is_program) {
        add(diagnosis, "release", def->has_release,
            is_more_than_struct && !(def->flags & SIMCTL_SINGLETON),
            "freeing a state, so that `check` and `fuzz` can play many matches");
        return;
    }
    add(diagnosis, "SIMCTL_FLAT", def->flags & SIMCTL_FLAT, !def->has_save && !leads_outside,
        "those snapshots without `save` and `load`, if the struct is all of the state");
    add(diagnosis, "state_fields", def->has_table, hashes_struct,
        "field names in the files that players record; `simctl layout` writes it");
    add(diagnosis, "SIMCTL_RECORDER_REMATCH", !def->plays_once, true,
        "a check for leaks, and for what one match leaves to the next");
    add(diagnosis, "tick", def->allows_twin, true,
        "a check that two states share nothing; it needs `init` or SIMCTL_FLAT too");
}

void diagnose_hooks(struct diagnosis *diagnosis)
{
    const struct def_facts *def = &diagnosis->def;
    /* The adapter describes and saves a Lua game's state for it. */
    if (diagnosis->kind == SIM_LUA)
        add(diagnosis, "input", def->has_input || diagnosis_count(diagnosis, ROLE_INPUT) > 0, true,
            named_inputs);
    else
        add_native_hooks(diagnosis);
    bool has_input = def->has_input || diagnosis->kind == SIM_LUA;
    add(diagnosis, "invariant", def->has_invariant, true,
        "a stop at the first state that breaks a rule of yours, which `fuzz` seeks");
    add(diagnosis, "bot", def->has_bot, has_input,
        "real play in `record`, `check` and `netsim`, in place of made-up input");
    add(diagnosis, "accepts", def->has_accepts, has_input,
        "`fuzz` and `shrink` trying only inputs that a player could send");
    add(diagnosis, "draw", def->has_draw, true,
        diagnosis->kind == SIM_PROGRAM
            ? "a check that drawing changes nothing"
            : "your own picture in `view` and `play`, and a check that drawing changes nothing");
}
