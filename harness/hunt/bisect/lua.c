#include "hunt/bisect/lua.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "hunt/bisect/approach.h"
#include "lua/probe.h"
#include "run/lua_module.h"

struct lua_pass {
    const struct trace_def *def;
    struct lua_watch watch;
};

static void watch_tick(const struct lua_pass *pass, struct instance *instance,
                       struct recording *recording)
{
    struct recorder *recorder = NULL;
    const simctl_input *inputs = approach_tick(instance, recording, pass->def->tick, &recorder);
    lua_game_watch(&pass->watch);
    if (inputs) game_tick(instance->game, instance->state, inputs, pass->def->tick);
    lua_game_watch(NULL);
    recorder_free(recorder);
}

static void play_pass(void *context, struct watch *watch)
{
    const struct lua_pass *pass = context;
    const struct stage *stage = pass->def->stage;
    struct recording recording;
    struct game game;
    struct instance instance = {&game, NULL};
    if (!recording_reopen(&recording, pass->def->file, &watch->result.problem)) return;
    if (game_load(&game, &stage->sim, watch) &&
        play_open_recorded(&game, recording.header, stage, -1, false))
        instance.state = game_new_state(&game);
    if (instance.state) watch_tick(pass, &instance, &recording);
    game_free_state(&game, instance.state);
    game_close(&game);
    game_free(&game);
    recording_close(&recording);
}

static struct value value_of(const struct lua_value *given)
{
    static const struct layout layout = {0};
    struct field field = {.kind = FIELD_FLOAT, .size = given->kind == LUA_IS_FLOAT ? 4 : 8};
    size_t length = strnlen(given->text, sizeof given->text - 1);
    struct value words = {.kind = VALUE_TEXT};
    uint8_t bytes[8];
    switch (given->kind) {
    case LUA_IS_DOUBLE:
    case LUA_IS_FLOAT:
        float_store(&layout, &field, bytes, given->number);
        return value_read(&layout, &field, bytes);
    case LUA_IS_STRING: return value_of_text(given->text, length);
    case LUA_IS_WORDS: memcpy(words.text, given->text, length); return words;
    default: return value_missing();
    }
}

static bool add_write(struct trace *trace, const struct lua_store *store)
{
    enum { MOST_FRAMES = sizeof store->frames / sizeof *store->frames };
    struct origin origin = {0};
    struct write write = {.store = (uint32_t)trace_count(trace),
                          .path = store->path,
                          .before = value_of(&store->before),
                          .after = value_of(&store->after),
                          .changed = true};
    struct store_site *site = &origin.site;
    for (; site->frame_count < store->depth && site->frame_count < MOST_FRAMES; site->frame_count++)
        site->frames[site->frame_count] = frame_of_lua_place(&store->frames[site->frame_count]);
    const struct origin *known = BUFFER_ITEMS(trace->origins, struct origin);
    size_t count = BUFFER_COUNT(trace->origins, struct origin);
    while (write.origin < count &&
           (origin_frame(&known[write.origin])->line != site->frames->line ||
            strcmp(origin_frame(&known[write.origin])->file, site->frames->file) != 0))
        write.origin++;
    if (write.origin == count) origin_read_source(&origin);
    return (write.origin < count || buffer_append(&trace->origins, &origin, sizeof origin)) &&
           buffer_append(&trace->writes, &write, sizeof write);
}

static bool take_log(const struct lua_pass *pass, struct trace *trace, struct result *result)
{
    const struct lua_store_log *log = pass->watch.log;
    bool ok = true;
    for (uint32_t i = 0; ok && i < pass->watch.path_count; i++) {
        bool is_found = log->was_there[i] || log->is_there[i];
        struct traced_path path = {.is_complete = is_found && !log->is_incomplete,
                                   .is_gone = !log->is_there[i]};
        text_copy(path.text, sizeof path.text, pass->watch.paths[i]);
        /* A field that only the other build has is no loss. */
        const struct value *values = pass->def->fields->items[i].values;
        if (!is_found && values[0].kind != VALUE_MISSING && values[1].kind != VALUE_MISSING)
            trace_skip(result, pass->def, path.text,
                       "that path is not a way through the state's keys");
        ok = buffer_append(&trace->paths, &path, sizeof path);
    }
    if (log->is_incomplete)
        trace_skip(result, pass->def, "", "the later ones: the tick runs too many lines");
    for (uint32_t i = 0; ok && i < log->count && i < LUA_STORES_KEPT; i++)
        ok = log->stores[i].path >= pass->watch.path_count || add_write(trace, &log->stores[i]);
    return ok;
}

bool lua_trace_run(const struct trace_def *def, struct trace *trace, struct run *run,
                   struct result *result)
{
    struct problem *problem = &run->result.problem;
    struct lua_pass pass = {.def = def};
    struct lua_watch *watch = &pass.watch;
    if (def->tick == 0)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "a Lua game's state has no paths until `init` returns it");
    for (; watch->path_count < def->fields->count && watch->path_count < LUA_PATHS_WATCHED;
         watch->path_count++)
        watch->paths[watch->path_count] = def->fields->items[watch->path_count].path;
    if (!(watch->log = shared_memory(sizeof *watch->log))) return FAIL_MEMORY(problem);
    child_run(
        &(struct child_def){
            .work = play_pass, .context = &pass, .timeout_s = def->timeout_s, .quiet = true},
        run);
    bool ran = problem->verdict == VERDICT_PASS &&
               (take_log(&pass, trace, result) || FAIL_MEMORY(problem));
    shared_memory_free(watch->log, sizeof *watch->log);
    return ran;
}
