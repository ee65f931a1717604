/* How a piece of work ended, and the sentence that says why. */
#ifndef BASE_PROBLEM_H
#define BASE_PROBLEM_H

#include <stdbool.h>

#if defined __MINGW32__ && !defined __clang__
/* There `printf` would mean Microsoft's old one, which MinGW replaces in C99. */
#define PRINTF_LIKE(format_index) \
    __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#elif defined __GNUC__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

enum verdict {
    VERDICT_PASS,
    VERDICT_DIVERGED,
    VERDICT_INVARIANT,
    VERDICT_FINDINGS,
    VERDICT_USAGE,
    VERDICT_UNUSABLE,
    VERDICT_CRASHED,
    VERDICT_HUNG,
    VERDICT_TRUNCATED,
    VERDICT_ERROR,
    VERDICT_COUNT
};

enum { MESSAGE_SIZE = 768 };

/* The message is one sentence, with no capital and no full stop. */
struct problem {
    enum verdict verdict;
    char message[MESSAGE_SIZE];
};

void problem_set(struct problem *problem, enum verdict verdict, const char *format, ...)
    PRINTF_LIKE(3);

/* Puts context, such as a file's name, in front of the message. */
void problem_prefix(struct problem *problem, const char *format, ...) PRINTF_LIKE(2);

/* For `return FAIL(problem, VERDICT_UNUSABLE, "...")` in a function that returns success. */
#define FAIL(problem, ...) (problem_set(problem, __VA_ARGS__), false)
#define FAIL_MEMORY(problem) FAIL(problem, VERDICT_ERROR, "out of memory")

const char *verdict_name(enum verdict verdict);
int verdict_exit_code(enum verdict verdict);

/* VERDICT_COUNT if there is none of that name. */
enum verdict verdict_named(const char *name);

/* The verdict of several files or targets together; `a`, if neither is worse. */
enum verdict verdict_worse(enum verdict a, enum verdict b);

#endif
