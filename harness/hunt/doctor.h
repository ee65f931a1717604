/* What simctl understands of a game: its fields, its hooks, and how it was compiled. */
#ifndef HUNT_DOCTOR_H
#define HUNT_DOCTOR_H

#include "run/session.h"

enum field_role {
    ROLE_HASHED,
    ROLE_IGNORED,         /* an entry of the game's `ignore` */
    ROLE_POINTER_INSIDE,  /* it stayed null or within the state */
    ROLE_POINTER_OUTSIDE, /* what it leads to is not hashed */
    ROLE_POINTER_UNKNOWN, /* no match showed where it leads */
    ROLE_INPUT
};

struct understood_field {
    enum field_role role;
    char path[PATH_SIZE]; /* as units[*].hp */
    char type[16];        /* "i32", "f64", "bool"; "" where there is none to give */
};

enum hook_state { HOOK_IS_SET, HOOK_IS_MISSING, HOOK_IS_NOT_NEEDED };

struct understood_hook {
    const char *name;
    enum hook_state state;
    const char *unlocks;
};

struct missing_flag {
    const char *flag;
    char why[MESSAGE_SIZE];
};

/* What a child saw of the game's def. */
struct def_facts {
    bool is_known;
    uint32_t flags;
    bool copies_state, has_state_type, has_input;
    bool plays_once, has_table, allows_twin; /* as in struct loop_facts */
    bool has_release, has_describe, has_save, has_load, has_invariant, has_accepts, has_bot,
        has_draw;
    char input_type[PATH_SIZE];
};

/* Zeroed is empty. */
struct diagnosis {
    struct def_facts def;
    enum sim_kind kind;
    bool has_header; /* the match got as far as that */
    struct header header;
    struct buffer fields; /* of struct understood_field */
    struct buffer hooks;  /* of struct understood_hook */
    struct buffer flags;  /* of struct missing_flag */
    bool has_build;       /* the flags were looked for */
};

/* Plays the scenario, since only a match shows what `describe` reports and where pointers lead. The
 * verdict is the run's; the diagnosis holds what was learnt either way, and needs freeing. */
void diagnose(const struct session_def *match, struct progress progress,
              struct diagnosis *diagnosis, struct run *run);
void diagnosis_free(struct diagnosis *diagnosis);

size_t diagnosis_count(const struct diagnosis *diagnosis, enum field_role role);

#endif
