/* An audit's part for Lua games. Each of these does nothing for another kind of game. */
#ifndef HUNT_CHECK_LUA_H
#define HUNT_CHECK_LUA_H

#include "hunt/check/audit.h"

static inline bool audit_is_of_lua(const struct audit *audit)
{
    return audit->plan.stage->sim.kind == SIM_LUA;
}

/* hunt/check/lua_passes.c */

/* Gives each pass that Lua adds to `add`. */
void lua_passes_list(struct audit *audit, void (*add)(struct audit *audit, struct pass pass));

/* The baseline is interpreted. For speed, passes are not; these come before and after their run,
 * and leave each trial that differs as the interpreter has it. */
void lua_passes_compile(struct audit *audit);
void lua_passes_confirm(struct audit *audit);

/* hunt/check/lua_blame.c */

/* Returns whether the pass was one of Lua's. */
bool lua_examine(struct audit *audit, const struct pass *pass, const struct trial *witness);

/* Blames Lua's variables, and adds those to what the conditions carry. Returns whether no
 * difference is left to explain. */
bool lua_examine_history(struct audit *audit, const struct pass *pass,
                         struct conditions *conditions);

/* For a load that differs although all variables were put back: says what is left. */
void lua_explain_history(struct audit *audit, const struct pass *pass, struct finding *finding);

/* Places a finding at the last line of a step that changes its field. */
bool lua_place_at_field(struct audit *audit, struct finding *finding,
                        const struct conditions *conditions, uint64_t step);

void lua_note_harmless_calls(struct audit *audit);

#endif
