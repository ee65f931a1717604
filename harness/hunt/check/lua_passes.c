/* The passes that a Lua game gets besides. */
#include <stdlib.h>

#include "hunt/check/lua.h"

void lua_passes_list(struct audit *audit, void (*add)(struct audit *audit, struct pass pass))
{
    static const char reordered[] = "when a table's keys come in another order";
    static const char compiled[] = "between the interpreter and the JIT compiler";
    static const char *const answers[LUA_ANSWER_HIGHEST] = {
        "answers-lua-1", "answers-lua-2", "answers-lua-lowest", "answers-lua-highest"};
    const struct lua_survey *survey = audit->plan.lua_survey;
    bool is_called[2] = {false, false};
    if (!audit_is_of_lua(audit)) return;
    for (size_t i = 0; i < survey->site_count && i < LUA_LISTED; i++)
        is_called[lua_source_is_order(survey->sites[i].source)] = true;
    add(audit, (struct pass){"collector",
                             "when the garbage is collected after each tick",
                             KIND_COLLECTOR,
                             0,
                             {.lua.collects = true}});
    add(audit, (struct pass){"jit", compiled, KIND_JIT, 0, {.lua.jit = LUA_JIT_USUAL}});
    add(audit, (struct pass){"jit-eager", compiled, KIND_JIT, 0, {.lua.jit = LUA_JIT_EAGER}});
    if (is_called[true]) {
        add(audit, (struct pass){"pairs-reversed",
                                 reordered,
                                 KIND_ITERATION_ORDER,
                                 0,
                                 {.lua.order = LUA_ORDER_REVERSED}});
        add(audit, (struct pass){"pairs-scattered",
                                 reordered,
                                 KIND_ITERATION_ORDER,
                                 0,
                                 {.lua.order = LUA_ORDER_SCATTERED}});
    }
    for (uint8_t answer = 1; is_called[false] && answer <= LUA_ANSWER_HIGHEST; answer++)
        add(audit, (struct pass){answers[answer - 1],
                                 "when impure calls answer otherwise",
                                 KIND_IMPURE_CALL,
                                 0,
                                 {.lua.answer = answer}});
}

/* The trial that stands for the JIT compiler; or NULL if a difference could not be laid to that. */
static struct trial *jit_trial(const struct audit *audit)
{
    for (size_t i = 0; i < audit->pass_count && audit->baseline.outcome.threads == 0; i++)
        if (audit->passes[i].kind == KIND_JIT) return &audit->trials[i];
    return NULL;
}

void lua_passes_compile(struct audit *audit)
{
    for (size_t i = 0; i < audit->pass_count && jit_trial(audit); i++)
        if (audit->passes[i].kind != KIND_JIT) audit->trials[i].conditions.lua.jit = LUA_JIT_USUAL;
}

void lua_passes_confirm(struct audit *audit)
{
    struct trial *jit = jit_trial(audit);
    struct trial *again = jit ? calloc(audit->pass_count, sizeof *again) : NULL;
    size_t passes[PASSES_KEPT];
    size_t count = 0;
    for (size_t i = 0; again && i < audit->pass_count; i++) {
        const struct trial *trial = &audit->trials[i];
        bool went_wrong = trial->differs || trial->outcome.excuse == EXCUSE_SET_UP;
        if (!went_wrong || audit->passes[i].kind == KIND_JIT) continue;
        again[count].conditions = audit->trials[i].conditions;
        again[count].conditions.lua.jit = LUA_JIT_OFF;
        passes[count++] = i;
    }
    audit->status = "the interpreter";
    if (count > 0) trials_run(audit, again, count);
    for (size_t i = 0; i < count; i++) {
        struct trial *first = &audit->trials[passes[i]];
        if (first->differs && !again[i].differs && !jit->differs) *jit = *first;
        *first = again[i];
    }
    free(again);
}
