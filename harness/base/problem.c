#include "base/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static const struct {
    const char *name;
    int exit_code;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_PASS] = {"pass", 0},           [VERDICT_DIVERGED] = {"diverged", 1},
    [VERDICT_INVARIANT] = {"invariant", 1}, [VERDICT_FINDINGS] = {"findings", 1},
    [VERDICT_USAGE] = {"usage", 2},         [VERDICT_UNUSABLE] = {"unusable", 3},
    [VERDICT_CRASHED] = {"crashed", 4},     [VERDICT_HUNG] = {"hung", 4},
    [VERDICT_TRUNCATED] = {"truncated", 5}, [VERDICT_ERROR] = {"error", 6},
};

void problem_set(struct problem *problem, enum verdict verdict, const char *format, ...)
{
    /* The arguments may include the old message. */
    struct problem fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    problem->verdict = verdict;
    text_copy(problem->message, sizeof problem->message, fresh.message);
}

void problem_prefix(struct problem *problem, const char *format, ...)
{
    char prefix[MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    problem_set(problem, problem->verdict, "%s%s", prefix, problem->message);
}

const char *verdict_name(enum verdict verdict)
{
    return verdicts[verdict].name;
}

int verdict_exit_code(enum verdict verdict)
{
    return verdicts[verdict].exit_code;
}

enum verdict verdict_named(const char *name)
{
    enum verdict verdict = VERDICT_PASS;
    while (verdict < VERDICT_COUNT && strcmp(verdicts[verdict].name, name) != 0) verdict++;
    return verdict;
}

enum verdict verdict_worse(enum verdict a, enum verdict b)
{
    static const int gravity_of_exit_code[] = {0, 5, 3, 2, 6, 1, 4};
    return gravity_of_exit_code[verdict_exit_code(b)] > gravity_of_exit_code[verdict_exit_code(a)]
               ? b
               : a;
}
