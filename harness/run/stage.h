/* Finds what a match needs before any game code runs: the game, and its content. */
#ifndef RUN_STAGE_H
#define RUN_STAGE_H

#include <limits.h>

#include "intake/recording.h"
#include "run/content.h"
#include "scenario/scenario.h"

struct inside;

enum sim_kind {
    SIM_BUILTIN,
    SIM_MODULE,
    SIM_LUA,
    SIM_PROGRAM,       /* an executable that embeds the recorder */
    SIM_CORE,          /* a libretro core, by name or path */
    SIM_INSTALLED_CORE /* by a name that came from a recording, and so is never a path */
};

struct sim_ref {
    enum sim_kind kind;
    char name[PATH_MAX];   /* a file's always has a slash */
    struct inside *inside; /* set in that program's own process */
};

/* Is it the user's own native code, in the file of that name? */
static inline bool sim_is_binary(const struct sim_ref *sim)
{
    return sim->kind == SIM_MODULE || sim->kind == SIM_PROGRAM;
}

static inline bool sim_is_file(const struct sim_ref *sim)
{
    return sim_is_binary(sim) || sim->kind == SIM_LUA;
}

/* As --sim takes it: a built-in game, a name in simctl.json, a module, a program, a Lua file, or
 * libretro:CORE. */
bool sim_ref_parse(struct sim_ref *ref, const char *sim, struct problem *problem);

/* Zeroed is empty. It needs freeing on failure too. */
struct stage {
    struct sim_ref sim;
    struct content content;
};

/* For a new match. The scenario names a sim. */
bool stage_for_scenario(struct stage *stage, const struct scenario *scenario,
                        struct problem *problem);

/* For a recording that has just been opened. `sim` and `content` are the user's choices, or NULL.
 * Content other than the recorded is VERDICT_UNUSABLE, unless `any_content`. */
bool stage_for_recording(struct stage *stage, struct recording *recording, const char *sim,
                         const char *content, bool any_content, struct problem *problem);

/* The same for a kept recording, which it opens and closes. */
bool stage_for_kept(struct stage *stage, const struct kept_recording *file, const char *sim,
                    const char *content, bool any_content, struct problem *problem);

/* Only the content, for a game that is yet to be built. */
bool stage_content_only(struct stage *stage, struct recording *recording, const char *content,
                        struct problem *problem);

void stage_free(struct stage *stage);

#endif
