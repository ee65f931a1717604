#include "hunt/shrink/failure.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"

/* Ticks, ids and amounts change as a match shrinks, so each number in a message counts as any. */
static void append_without_numbers(char *out, size_t capacity, const char *text)
{
    while (*text) {
        const char *digits = text + (*text == '-');
        if (!isdigit((unsigned char)*digits)) {
            text_append(out, capacity, "%c", *text++);
            continue;
        }
        bool is_hex = digits[0] == '0' && digits[1] == 'x';
        text = digits + strspn(digits, is_hex ? "0123456789abcdefABCDEFx" : "0123456789.");
        text_append(out, capacity, "#");
    }
}

static void sign_death(struct failure *failure, const struct run *run)
{
    const struct death *death = &run->death;
    const struct frame *site = &death->frames[death->site];
    char *out = failure->signature;
    size_t capacity = sizeof failure->signature;
    failure->is_hang = death->kind == DEATH_HANG;
    text_append(out, capacity, "build %" PRIu32 ": %s in %s", failure->side,
                death_kind_name(death->kind), hook_name(death->hook));
    if (failure->is_hang) {
        /* A loop is caught anywhere within itself. */
        if (death->frame_count >= 2)
            text_copy(failure->hung_in, sizeof failure->hung_in,
                      death->frames[death->frame_count - 2].function);
        return;
    }
    text_append(out, capacity, ", code %d ", death->code);
    if (death->frame_count > 0)
        text_append(out, capacity, "at %s:%" PRIu64 " ", site->line ? site->file : site->module,
                    site->line ? site->line : site->offset);
    if (death->kind == DEATH_FAIL)
        append_without_numbers(out, capacity, run->result.problem.message);
}

struct failure failure_of(const struct comparison *comparison, size_t builds)
{
    const struct run *run = &comparison->run;
    const struct result *result = &run->result;
    struct failure failure = {0};
    char pattern[PATH_SIZE] = "";
    if (result->problem.verdict == VERDICT_CRASHED || result->problem.verdict == VERDICT_HUNG) {
        failure.side = builds == 2 ? comparison->sides[0] : 0;
        sign_death(&failure, run);
    } else if (result->problem.verdict == VERDICT_INVARIANT) {
        append_without_numbers(failure.signature, sizeof failure.signature,
                               result->problem.message);
    } else if (result->problem.verdict == VERDICT_DIVERGED && builds == 2) {
        const char *path = result->fields.count > 0 ? result->fields.items[0].path : "";
        difference_pattern(path, pattern);
        /* Where raw bytes are compared, the index is all that a field has for a name. */
        text_append(failure.signature, sizeof failure.signature, "differs at %s",
                    strcmp(pattern, "bytes[*]") == 0 ? path : pattern);
    }
    return failure;
}

bool failure_is_like(const struct failure *found, const struct failure *wanted)
{
    return *found->signature && strcmp(found->signature, wanted->signature) == 0 &&
           (!*found->hung_in || !*wanted->hung_in || strcmp(found->hung_in, wanted->hung_in) == 0);
}
