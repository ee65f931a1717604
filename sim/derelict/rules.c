#include "rules.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct param {
    const char *name;
    size_t offset;
    int32_t standard, low, high;
    bool is_flag;
};

#define RULE(member) #member, offsetof(struct rules, member)

static const struct param params[] = {
    {RULE(cores), 3, 0, MAX_CORES, false},
    {RULE(scientists), 3, 0, MAX_SCIENTISTS, false},
    {RULE(breaches), 6, 0, MAX_BREACHES, false},
    {RULE(sentries), 4, 0, MAX_SENTRIES, false},
    {RULE(fences), 4, 0, MAX_FENCES, false},
    {RULE(crates), 8, 0, MAX_CRATES, false},
    {RULE(max_beasts), 28, 0, MAX_BEASTS, false},
    {RULE(creeps), 38, 0, MAX_CREEPS, false},
    {RULE(marine_health), 100, 1, 10000, false},
    {RULE(scientist_health), 80, 1, 10000, false},
    {RULE(beast_health), 120, 1, 10000, false},
    {RULE(creep_health), 15, 1, 10000, false},
    {RULE(door_health), 150, 1, 10000, false},
    {RULE(beast_damage), 15, 0, 10000, false},
    {RULE(creep_damage), 3, 0, 10000, false},
    {RULE(fence_damage), 25, 0, 10000, false},
    {RULE(sentry_ammo), 80, 0, 10000, false},
    {RULE(beast_spawn_ticks), 180, 1, 100000, false},
    {RULE(download_ticks), 900, 1, 100000, false},
    {RULE(seal_ticks), 240, 1, 100000, false},
    {RULE(revive_ticks), 120, 1, 100000, false},
    {RULE(heal_ticks), 20, 0, 100000, false},
    {RULE(round_ticks), 14400, 1, 10000000, false},
    {RULE(friendly_fire), 0, 0, 1, true},
};

enum { PARAM_COUNT = sizeof params / sizeof params[0], NAME_SIZE = 48 };

static void set_rule(struct rules *rules, const struct param *param, int32_t value)
{
    memcpy((unsigned char *)rules + param->offset, &value, sizeof value);
}

static void skip_space(const char **cursor)
{
    *cursor += strspn(*cursor, " \t\r\n");
}

/* Steps over the token if it comes next. */
static bool take(const char **cursor, const char *token)
{
    skip_space(cursor);
    if (strncmp(*cursor, token, strlen(token)) != 0) return false;
    *cursor += strlen(token);
    return true;
}

/* The name may end up in a message, so it is cut short and kept to printable ASCII. */
static bool take_name(const char **cursor, char name[NAME_SIZE])
{
    if (!take(cursor, "\"")) return false;
    size_t length = 0;
    bool escaped = false;
    for (; **cursor != '"' || escaped; ++*cursor) {
        unsigned char byte = (unsigned char)**cursor;
        if (byte == 0) return false;
        escaped = byte == '\\' && !escaped;
        if (length < NAME_SIZE - 1)
            name[length++] = (char)(byte >= ' ' && byte <= '~' ? byte : '?');
    }
    name[length] = 0;
    return take(cursor, "\"");
}

static bool take_flag(const char **cursor, int32_t *value)
{
    *value = take(cursor, "true");
    return *value || take(cursor, "false");
}

/* Takes 12 or 12.0. No rule is negative, or so large that it would be printed with an exponent. */
static bool take_whole_number(const char **cursor, int32_t *value)
{
    skip_space(cursor);
    size_t digits = strspn(*cursor, "0123456789");
    if (digits == 0 || digits > 9) return false;
    for (*value = 0; digits > 0; digits--, ++*cursor) *value = *value * 10 + (**cursor - '0');
    if (strncmp(*cursor, ".0", 2) == 0) *cursor += 1 + strspn(*cursor + 1, "0");
    return strspn(*cursor, ".eE0123456789") == 0;
}

static bool take_value(const char **cursor, const struct param *param, struct rules *rules,
                       char *error)
{
    int32_t value = 0;
    bool typed = param->is_flag ? take_flag(cursor, &value) : take_whole_number(cursor, &value);
    if (typed && value >= param->low && value <= param->high) {
        set_rule(rules, param, value);
        return true;
    }
    if (param->is_flag) {
        snprintf(error, RULES_ERROR_SIZE, "the param \"%s\" must be true or false", param->name);
    } else {
        snprintf(error, RULES_ERROR_SIZE,
                 "the param \"%s\" must be a whole number from %" PRId32 " to %" PRId32,
                 param->name, param->low, param->high);
    }
    return false;
}

static bool refuse_name(const char *name, char *error)
{
    snprintf(error, RULES_ERROR_SIZE, "derelict has no param \"%s\"; it has", name);
    for (size_t i = 0; i < PARAM_COUNT; i++) {
        size_t used = strlen(error);
        snprintf(error + used, RULES_ERROR_SIZE - used, "%s %s", i ? "," : "", params[i].name);
    }
    return false;
}

static bool refuse_syntax(char *error)
{
    snprintf(error, RULES_ERROR_SIZE, "the params are not a JSON object");
    return false;
}

static bool take_members(const char **cursor, struct rules *rules, char *error)
{
    bool seen[PARAM_COUNT] = {false};
    do {
        char name[NAME_SIZE];
        if (!take_name(cursor, name) || !take(cursor, ":")) return refuse_syntax(error);

        size_t index = 0;
        while (index < PARAM_COUNT && strcmp(params[index].name, name) != 0) index++;
        if (index == PARAM_COUNT) return refuse_name(name, error);
        if (seen[index]) {
            snprintf(error, RULES_ERROR_SIZE, "the param \"%s\" is given twice", name);
            return false;
        }
        seen[index] = true;
        if (!take_value(cursor, &params[index], rules, error)) return false;
    } while (take(cursor, ","));
    return take(cursor, "}") || refuse_syntax(error);
}

bool rules_read(struct rules *rules, const char *json, char error[RULES_ERROR_SIZE])
{
    for (size_t i = 0; i < PARAM_COUNT; i++) set_rule(rules, &params[i], params[i].standard);

    skip_space(&json);
    if (*json == 0) return true; /* no params at all */
    if (!take(&json, "{")) return refuse_syntax(error);
    if (!take(&json, "}") && !take_members(&json, rules, error)) return false;
    skip_space(&json);
    return *json == 0 || refuse_syntax(error);
}
