#include "gate/sniff.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "format/json.h"
#include "os/paths.h"
#include "scenario/scenario.h"

/* Other JSON may well have a seed or players, but hardly one of these. */
static bool is_telling_key(const char *key)
{
    static const char *const keys[] = {"sim",   "inputs", "expect", "bots",
                                       "joins", "leaves", "ticks"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (strcasecmp(key, keys[i]) == 0) return true;
    return false;
}

/* A misspelt key counts if nothing else in the file speaks against it. */
static bool has_scenario_keys(const cJSON *root)
{
    bool has_misspelt = false;
    bool has_foreign = false;
    if (!cJSON_IsObject(root) || cJSON_HasObjectItem(root, "verdict")) return false;
    for (const cJSON *member = root->child; member; member = member->next) {
        struct suggestion meant = {.word = member->string};
        if (is_telling_key(member->string)) return true;
        for (const char *const *key = scenario_keys; *key; key++) suggestion_offer(&meant, *key);
        has_misspelt |= meant.best && is_telling_key(meant.best);
        has_foreign |= !meant.best;
    }
    return has_misspelt && !has_foreign;
}

bool sniff_scenario(const char *path, bool asked_for)
{
    const char *base = base_name(path);
    bool named_json = has_ending(base, ".json") || has_ending(base, ".jsonc");
    if (!asked_for && (!named_json || strcmp(base, "simctl.json") == 0)) return false;
    struct problem ignored;
    cJSON *root = json_read_file(path, &ignored);
    bool found = root ? asked_for || has_scenario_keys(root) : named_json;
    cJSON_Delete(root);
    return found;
}
