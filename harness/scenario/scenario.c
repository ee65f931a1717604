#include "scenario/scenario.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "scenario/project.h"
#include "scenario/scenario_script.h"

/* `verdict` is for params that are too large. */
static bool keep_params(struct scenario *scenario, const cJSON *params, enum verdict verdict,
                        struct problem *problem)
{
    char *text = cJSON_PrintUnformatted(params);
    if (!text) return FAIL_MEMORY(problem);
    if (strlen(text) > MAX_TEXT_SIZE) {
        free(text);
        return FAIL(problem, verdict, "the params are larger than the limit of %u bytes",
                    MAX_TEXT_SIZE);
    }
    free(scenario->params);
    scenario->params = text;
    return true;
}

static bool read_params(struct scenario *scenario, const struct json_check *check)
{
    const cJSON *params = json_member(check->root, "params");
    if (!json_check_object(check, params)) return false;
    if (!params || keep_params(scenario, params, VERDICT_UNUSABLE, check->problem)) return true;
    json_blame(check, params);
    return false;
}

static bool read_paths(struct scenario *scenario, const struct json_check *check)
{
    const char *sim = NULL;
    const char *content = NULL;
    if (!json_check_text(check, json_member(check->root, "sim"), &sim) ||
        !json_check_text(check, json_member(check->root, "content"), &content))
        return false;
    if (sim) scenario->sim = project_sim_beside(check->file, sim);
    if (content) scenario->content = file_beside(check->file, content);
    if ((sim && !scenario->sim) || (content && !scenario->content))
        return FAIL_MEMORY(check->problem);
    return true;
}

const char *const scenario_keys[] = {"sim",     "seed",        "players", "ticks", "params",
                                     "content", "inputs",      "bots",    "joins", "leaves",
                                     "expect",  "description", NULL};

static bool read_match(struct scenario *scenario, const struct json_check *check)
{
    const cJSON *root = check->root;
    uint64_t players = 0;
    if (!json_check_keys(check, root, scenario_keys) ||
        !json_check_u64(check, json_member(root, "seed"), 0, UINT64_MAX, &scenario->seed) ||
        !json_check_u64(check, json_member(root, "players"), 1, MAX_PLAYERS, &players) ||
        !json_check_u64(check, json_member(root, "ticks"), 1, MAX_TICKS, &scenario->ticks))
        return false;
    scenario->has_seed = json_member(root, "seed") != NULL;
    scenario->players = (uint32_t)players;
    return read_paths(scenario, check) && read_params(scenario, check);
}

static bool read_scenario(struct scenario *scenario, const char *path, struct problem *problem)
{
    scenario->file = text_clone(path);
    scenario->script = calloc(1, sizeof *scenario->script);
    if (!scenario->file || !scenario->script) return FAIL_MEMORY(problem);
    scenario->script->root = json_read_file(path, problem);
    const struct json_check check = {path, scenario->script->root, problem};
    return check.root && read_match(scenario, &check) && script_read(scenario->script, &check);
}

bool scenario_read(struct scenario *scenario, const char *path, struct problem *problem)
{
    *scenario = (struct scenario){0};
    if (read_scenario(scenario, path, problem)) return true;
    scenario_free(scenario);
    return false;
}

/* Only strict JSON counts, so that a value such as 7#2 is a string, and no 7 with a comment. */
static cJSON *param_value(const char *text)
{
    struct problem unused;
    cJSON *strict = cJSON_ParseWithOpts(text, NULL, true);
    cJSON *value = strict ? json_parse(text, strlen(text), &unused) : NULL;
    cJSON_Delete(strict);
    return value ? value : cJSON_CreateString(text);
}

static bool put_param(cJSON *params, const char *key, const char *text, struct problem *problem)
{
    cJSON *value = param_value(text);
    bool put = cJSON_GetObjectItemCaseSensitive(params, key)
                   ? cJSON_ReplaceItemInObjectCaseSensitive(params, key, value)
                   : cJSON_AddItemToObject(params, key, value);
    if (!put) cJSON_Delete(value);
    return put || FAIL_MEMORY(problem);
}

bool scenario_set_param(struct scenario *scenario, const char *assignment, struct problem *problem)
{
    const char *equals = strchr(assignment, '=');
    if (!text_is_utf8(assignment))
        return FAIL(problem, VERDICT_USAGE, "a param must be UTF-8 text");
    if (!equals || equals == assignment)
        return FAIL_ASKING(problem, "--param", VERDICT_USAGE,
                           "a param is written KEY=VALUE, not \"%s\"", assignment);

    const char *old = scenario->params ? scenario->params : "{}";
    cJSON *params = json_parse(old, strlen(old), problem);
    if (!params) return false;
    char *key = strndup(assignment, (size_t)(equals - assignment));
    bool done = (key || FAIL_MEMORY(problem)) && put_param(params, key, equals + 1, problem) &&
                keep_params(scenario, params, VERDICT_USAGE, problem);
    free(key);
    cJSON_Delete(params);
    return done;
}

uint32_t scenario_seats_used(const struct scenario *scenario)
{
    return scenario->script ? scenario->script->seats_used : 0;
}

uint64_t scenario_last_tick(const struct scenario *scenario)
{
    return scenario->script ? scenario->script->last_tick : 0;
}

uint64_t scenario_length(const struct scenario *scenario)
{
    enum { DEFAULT_TICKS = 3600 };
    uint64_t scripted = scenario_last_tick(scenario);
    return scenario->ticks ? scenario->ticks : scripted > DEFAULT_TICKS ? scripted : DEFAULT_TICKS;
}

void scenario_free(struct scenario *scenario)
{
    free(scenario->file);
    free(scenario->sim);
    free(scenario->content);
    free(scenario->params);
    script_free(scenario->script);
    *scenario = (struct scenario){0};
}
