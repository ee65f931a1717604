#include "format/json_check.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { WANTED_SIZE = 96 };

void json_blame(const struct json_check *check, const cJSON *item)
{
    json_locate(check->root, item, check->problem);
    problem_in_file(check->problem, check->file);
}

static const char *kind_of(const cJSON *item)
{
    if (cJSON_IsObject(item)) return "an object";
    if (cJSON_IsArray(item)) return "a list";
    if (cJSON_IsBool(item)) return cJSON_IsTrue(item) ? "true" : "false";
    return "null";
}

void json_refuse(const struct json_check *check, const cJSON *item, const char *wanted)
{
    const char *quote = cJSON_IsString(item) ? "\"" : "";
    problem_set(check->problem, VERDICT_UNUSABLE, "expected %s, but found %s%.60s%s", wanted, quote,
                item->valuestring ? item->valuestring : kind_of(item), quote);
    json_blame(check, item);
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(member) ? NULL : member;
}

static bool check_key(const struct json_check *check, const cJSON *member, const char *const *keys)
{
    for (const char *const *key = keys; *key; key++)
        if (strcmp(*key, member->string) == 0) return true;

    struct suggestion suggestion = {.word = member->string};
    char all[MESSAGE_SIZE / 2] = "";
    for (const char *const *key = keys; *key; key++) {
        suggestion_offer(&suggestion, *key);
        text_append(all, sizeof all, "%s%s", key == keys ? "" : ", ", *key);
    }
    if (suggestion.best)
        return JSON_FAIL(check, member, "unknown key (did you mean \"%s\"?)", suggestion.best);
    return JSON_FAIL(check, member, "unknown key (there are: %s)", all);
}

bool json_check_keys(const struct json_check *check, const cJSON *item, const char *const *keys)
{
    if (!json_check_object(check, item)) return false;
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, item)
        if (!check_key(check, member, keys)) return false;
    return true;
}

bool json_require(const struct json_check *check, const cJSON *object, const char *key)
{
    return json_member(object, key) || JSON_FAIL(check, object, "\"%s\" is missing", key);
}

bool json_check_object(const struct json_check *check, const cJSON *item)
{
    return !item || cJSON_IsObject(item) || JSON_REFUSE(check, item, "an object in { }");
}

bool json_check_list(const struct json_check *check, const cJSON *item)
{
    return !item || cJSON_IsArray(item) || JSON_REFUSE(check, item, "a list in [ ]");
}

bool json_check_bool(const struct json_check *check, const cJSON *item, bool *value)
{
    if (!item) return true;
    if (!cJSON_IsBool(item)) return JSON_REFUSE(check, item, "true or false");
    *value = cJSON_IsTrue(item);
    return true;
}

bool json_check_text(const struct json_check *check, const cJSON *item, const char **value)
{
    if (!item) return true;
    if (!cJSON_IsString(item) || !*item->valuestring)
        return JSON_REFUSE(check, item, "some text in double quotes");
    *value = item->valuestring;
    return true;
}

bool json_check_u64(const struct json_check *check, const cJSON *item, uint64_t lowest,
                    uint64_t highest, uint64_t *value)
{
    if (!item) return true;
    uint64_t number = 0;
    bool whole =
        cJSON_IsString(item) ? text_to_u64(item->valuestring, &number) : json_u64(item, &number);
    if (whole && number >= lowest && number <= highest) {
        *value = number;
        return true;
    }
    char wanted[WANTED_SIZE];
    snprintf(wanted, sizeof wanted, "a whole number from %" PRIu64 " to %" PRIu64, lowest, highest);
    return JSON_REFUSE(check, item, wanted);
}

bool json_check_double(const struct json_check *check, const cJSON *item, double lowest,
                       double highest, double *value)
{
    if (!item) return true;
    double number = 0;
    if (json_real(item, &number) && number >= lowest && number <= highest) {
        *value = number;
        return true;
    }
    char wanted[WANTED_SIZE];
    snprintf(wanted, sizeof wanted, "a number from %g to %g", lowest, highest);
    return JSON_REFUSE(check, item, wanted);
}
