/* Holds a file's JSON against what its kind should have. A fault is VERDICT_UNUSABLE, and its
 * message has the file, the line, the key's path and what would be right. */
#ifndef FORMAT_JSON_CHECK_H
#define FORMAT_JSON_CHECK_H

#include "format/json.h"

struct json_check {
    const char *file;
    const cJSON *root; /* from json_parse or json_read_file */
    struct problem *problem;
};

/* Lays the problem that is already set, or a new one, at an item's door. */
void json_blame(const struct json_check *check, const cJSON *item);
#define JSON_FAIL(check, item, ...) \
    (problem_set((check)->problem, VERDICT_UNUSABLE, __VA_ARGS__), json_blame(check, item), false)

/* Reports an item that is not what it should be: `wanted` is such as "a list of seats". */
void json_refuse(const struct json_check *check, const cJSON *item, const char *wanted);
#define JSON_REFUSE(check, item, wanted) (json_refuse(check, item, wanted), false)

/* NULL if the key is missing, or its value is null. */
const cJSON *json_member(const cJSON *object, const char *key);

/* The item is an object with no keys but these. The list ends in NULL. */
bool json_check_keys(const struct json_check *check, const cJSON *item, const char *const *keys);

bool json_require(const struct json_check *check, const cJSON *object, const char *key);

/* In the rest, an item that is NULL passes and leaves the value alone, so they suit optional keys:
 * json_check_u64(check, json_member(root, "ticks"), 1, MAX_TICKS, &ticks). */
bool json_check_object(const struct json_check *check, const cJSON *item);
bool json_check_list(const struct json_check *check, const cJSON *item);
bool json_check_bool(const struct json_check *check, const cJSON *item, bool *value);

/* A string that is not empty. It lives as long as the tree. */
bool json_check_text(const struct json_check *check, const cJSON *item, const char **value);

/* Also takes decimal or 0x digits in a string, as tools that round large numbers write them. */
bool json_check_u64(const struct json_check *check, const cJSON *item, uint64_t lowest,
                    uint64_t highest, uint64_t *value);
bool json_check_double(const struct json_check *check, const cJSON *item, double lowest,
                       double highest, double *value);

#endif
