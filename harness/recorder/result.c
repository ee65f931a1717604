#include "recorder/result.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void result_note(struct result *result, const char *format, ...)
{
    if (result->note_count >= NOTES_KEPT) return;
    char *note = result->notes[result->note_count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    for (uint32_t i = 0; i < result->note_count; i++)
        if (strcmp(result->notes[i], note) == 0) return;
    result->note_count++;
}

void result_skip(struct result *result, const char *what, const char *why)
{
    result->skip_total++;
    if (result->skip_count >= SKIPS_KEPT) return;
    struct skip *skip = &result->skipped[result->skip_count++];
    text_copy(skip->what, sizeof skip->what, what);
    text_copy(skip->why, sizeof skip->why, why);
}

void result_skip_once(struct result *result, const char *what, const char *why)
{
    for (uint32_t i = 0; i < result->skip_count; i++)
        if (strcmp(result->skipped[i].what, what) == 0) return;
    result_skip(result, what, why);
}

void result_take_remarks(struct result *result, const struct result *from)
{
    for (uint32_t i = 0; i < from->note_count; i++) result_note(result, "%s", from->notes[i]);
    for (uint32_t i = 0; i < from->skip_count; i++)
        result_skip_once(result, from->skipped[i].what, from->skipped[i].why);
}

void result_fail_at(struct result *result, enum verdict verdict, uint64_t tick, const char *format,
                    ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->problem.message, MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    result->problem.verdict = verdict;
    result->problem.hint.reason = REASON_NONE;
    result->has_tick = true;
    result->tick = result->fields_tick = tick;
}

void result_break_invariant(struct result *result, uint64_t tick, const char *broken)
{
    result_fail_at(result, VERDICT_INVARIANT, tick,
                   "the state at tick %" PRIu64 " breaks an invariant: %s", tick, broken);
}

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

void result_mend(struct result *result)
{
    if ((unsigned)result->problem.verdict >= VERDICT_COUNT)
        problem_set(&result->problem, VERDICT_CRASHED, "the game overwrote simctl's memory");
    TERMINATE(result->problem.message);
    TERMINATE(result->problem.hint.subject);
    TERMINATE(result->problem.hint.meant);
    if (result->fields.count > DIFFERENCES_KEPT) result->fields.count = 0;
    if (result->note_count > NOTES_KEPT) result->note_count = 0;
    if (result->skip_count > SKIPS_KEPT) result->skip_count = 0;
    for (uint32_t i = 0; i < result->fields.count; i++) {
        TERMINATE(result->fields.items[i].path);
        TERMINATE(result->fields.items[i].values[0].text);
        TERMINATE(result->fields.items[i].values[1].text);
    }
    if (result->fields.group_count > DIFFERENCE_GROUPS_KEPT) result->fields.group_count = 0;
    for (uint32_t i = 0; i < result->fields.group_count; i++) {
        struct difference_group *group = &result->fields.groups[i];
        TERMINATE(group->pattern);
        TERMINATE(group->first.path);
        TERMINATE(group->first.values[0].text);
        TERMINATE(group->first.values[1].text);
    }
    for (uint32_t i = 0; i < result->note_count; i++) TERMINATE(result->notes[i]);
    for (uint32_t i = 0; i < result->skip_count; i++) {
        TERMINATE(result->skipped[i].what);
        TERMINATE(result->skipped[i].why);
    }
}
