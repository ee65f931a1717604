#include "check/checking.h"

const char *findings_of(struct outcome outcome)
{
    const char *verdict = member(outcome, "verdict");
    const char *text = "";
    int count = cJSON_GetArraySize(cJSON_GetObjectItem(outcome.json, "findings"));
    for (int i = 0; i < count; i++)
        text = format("%s%s%s %s %s", text, i ? "; " : "",
                      member(outcome, format("findings.%d.kind", i)),
                      member(outcome, format("findings.%d.subject", i)),
                      member(outcome, format("findings.%d.tick", i)));
    return strcmp(verdict, count ? "findings" : "pass") == 0 ? text : verdict;
}

const char *marked_line(const char *source, const char *marker)
{
    const char *text = (const char *)read_file(in_repo(source)).data;
    const char *found = strstr(text, marker);
    int line = 1;
    cr_assert(found, "%s has no \"%s\"", source, marker);
    for (; text < found; text++) line += *text == '\n';
    return format("%d", line);
}

void assert_placed(struct outcome outcome, int n, const char *source, const char *marker)
{
    assert_contains(member(outcome, format("findings.%d.file", n)), source);
    assert_member(outcome, format("findings.%d.line", n), marked_line(source, marker));
}

const char *switched_on(const char *names)
{
    const char *flags = "";
    while (*names) {
        size_t length = strcspn(names, " ");
        flags = format("%s --param %.*s=1", flags, (int)length, names);
        names += length + strspn(names + length, " ");
    }
    return flags;
}
