#include "fuzz/search.h"

#include <stdlib.h>

struct outcome search(const char *game, const char *flags)
{
    shell("rm -rf out");
    return simctl("fuzz --sim %s --jobs 1 -o out %s", game, flags);
}

uint64_t count_at(struct outcome outcome, const char *path)
{
    const char *text = member(outcome, path);
    cr_assert(*text >= '0' && *text <= '9', "no number at %s in: %s%s", path, outcome.out,
              outcome.err);
    return strtoull(text, NULL, 10);
}

int finding_count(struct outcome outcome)
{
    return cJSON_GetArraySize(cJSON_GetObjectItem(outcome.json, "findings"));
}

void assert_finding(struct outcome outcome, int index, const char *kind, const char *verdict)
{
    assert_verdict(outcome, "findings");
    assert_member(outcome, format("findings.%d.kind", index), kind);
    const char *command = member(outcome, format("findings.%d.reproduce", index));
    assert_contains(command, member(outcome, format("findings.%d.file", index)));
    struct outcome again = simctl("%s", command + strlen("simctl "));
    assert_verdict(again, verdict);
    assert_member(again, strcmp(verdict, "findings") == 0 ? "findings.0.tick" : "tick",
                  member(outcome, format("findings.%d.tick", index)));
}
