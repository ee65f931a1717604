#include "options.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct core_option {
    struct core_option *next;
    char *key;
    char *choices; /* "default|other|..." */
    char *value;
    bool is_misset; /* its param is none of the choices */
};

bool core_options_start(struct core_options *options, const char *params, struct retro_error *error)
{
    options->params = cJSON_ParseWithOpts(params[0] ? params : "{}", NULL, true);
    return cJSON_IsObject(options->params) || REFUSE(error, "the params are not a JSON object");
}

static void free_option(struct core_option *option)
{
    free(option->key);
    free(option->choices);
    free(option->value);
    free(option);
}

void core_options_free(struct core_options *options)
{
    while (options->declared) {
        struct core_option *option = options->declared;
        options->declared = option->next;
        free_option(option);
    }
    cJSON_Delete(options->params);
    memset(options, 0, sizeof *options);
}

static const struct core_option *find_option(const struct core_options *options, const char *key)
{
    const struct core_option *option = options->declared;
    while (option && strcmp(option->key, key) != 0) option = option->next;
    return option;
}

/* Every choice is text, but a param such as 2 or true is not. */
static bool param_means(const cJSON *param, const char *choice)
{
    static const char *const switches[][2] = {
        {"disabled", "enabled"}, {"false", "true"}, {"off", "on"}, {"no", "yes"}};
    if (cJSON_IsString(param)) return strcmp(param->valuestring, choice) == 0;
    if (cJSON_IsNumber(param)) {
        char *end = NULL;
        return strtod(choice, &end) == param->valuedouble && end != choice && *end == '\0';
    }
    for (size_t i = 0; cJSON_IsBool(param) && i < sizeof switches / sizeof *switches; i++)
        if (strcasecmp(choice, switches[i][cJSON_IsTrue(param) ? 1 : 0]) == 0) return true;
    return false;
}

/* Returns the choice that a param means, or the default if it means none. */
static char *choose_value(struct core_option *option, const cJSON *param)
{
    for (const char *at = option->choices; param && *at;) {
        size_t length = strcspn(at, "|");
        char *choice = strndup(at, length);
        if (!choice || param_means(param, choice)) return choice;
        free(choice);
        at += length + (at[length] == '|');
    }
    option->is_misset = param != NULL;
    return strndup(option->choices, strcspn(option->choices, "|"));
}

/* A declaration reads "Title; default|other|...". One that replaces another goes in front of it,
 * since the core may still hold the old value's address. */
static bool declare(struct core_options *options, const struct retro_variable *variable)
{
    const char *title_end = variable->value ? strstr(variable->value, "; ") : NULL;
    if (!title_end) return true;
    const char *choices = title_end + 2;
    const struct core_option *known = find_option(options, variable->key);
    if (known && strcmp(known->choices, choices) == 0) return true;

    struct core_option *option = calloc(1, sizeof *option);
    if (!option) return false;
    option->key = strdup(variable->key);
    option->choices = strdup(choices);
    if (option->key && option->choices)
        option->value =
            choose_value(option, cJSON_GetObjectItemCaseSensitive(options->params, option->key));
    if (!option->value) {
        free_option(option);
        return false;
    }
    option->next = options->declared;
    options->declared = option;
    return true;
}

void core_options_declare(struct core_options *options, const struct retro_variable *variables)
{
    for (; variables->key; variables++)
        if (!declare(options, variables)) options->out_of_memory = true;
}

const char *core_options_value(const struct core_options *options, const char *key)
{
    const struct core_option *option = find_option(options, key);
    return option ? option->value : NULL;
}

static bool refuse_unknown(const struct core_options *options, const char *key,
                           struct retro_error *error)
{
    /* There may be too many to list, so the one that starts most like it goes first. */
    const struct core_option *nearest = NULL;
    size_t longest = 0;
    for (const struct core_option *option = options->declared; option; option = option->next) {
        size_t shared = 0;
        while (key[shared] && key[shared] == option->key[shared]) shared++;
        if (strstr(option->key, key)) shared = strlen(key);
        if (shared < longest) continue;
        nearest = option;
        longest = shared;
    }
    if (!nearest) return REFUSE(error, "the core has no options, so none named \"%.100s\"", key);
    char keys[500];
    snprintf(keys, sizeof keys, "%.100s", nearest->key);
    for (const struct core_option *option = options->declared; option; option = option->next) {
        if (strcmp(option->key, nearest->key) == 0) continue;
        size_t length = strlen(keys);
        bool fits = length + strlen(option->key) + sizeof ", , ..." <= sizeof keys;
        snprintf(keys + length, sizeof keys - length, ", %s", fits ? option->key : "...");
        if (!fits) break;
    }
    return REFUSE(error, "the core has no option \"%.100s\" (it has: %s)", key, keys);
}

bool core_options_check(const struct core_options *options, struct retro_error *error)
{
    if (options->out_of_memory) return REFUSE(error, "out of memory");
    const cJSON *param = NULL;
    cJSON_ArrayForEach (param, options->params) {
        const struct core_option *option = find_option(options, param->string);
        if (!option) return refuse_unknown(options, param->string, error);
        if (option->is_misset)
            return REFUSE(error, "the core's option \"%.100s\" must be one of %.500s", option->key,
                          option->choices);
    }
    return true;
}
