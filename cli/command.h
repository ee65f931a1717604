/* What a command declares, and the arguments that it is run with. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/report.h"

struct flag {
    const char *name;  /* "--ticks"; NULL ends a list */
    const char *value; /* what follows it: "N", "[N]" if optional, "N..." if several; or NULL */
    const char *help;
    bool repeats;
};

/* A flag with its value, or an operand, which has no flag. */
struct argument {
    const struct flag *flag;
    const char *value;
};

struct arguments {
    const struct command *command;
    struct buffer list; /* of struct argument */
};

enum { FLAG_LISTS = 5 };

struct command {
    const char *name;
    const char *summary; /* one line, for `simctl --help` */
    const char *usage;   /* lines of what follows the name, from any operand on */
    const char *details;
    const char *examples; /* lines */
    const char *operand;  /* what one is, for messages: "a recording" */
    size_t least_operands, most_operands;
    const struct flag *flags[FLAG_LISTS];
    /* Leaves its verdict in the report. */
    void (*run)(const struct arguments *arguments, struct report *report);
};

/* --json and --help. */
extern const struct flag universal_flags[];

/* A command's nth flag, or NULL. The universal ones come last. */
const struct flag *command_flag(const struct command *command, size_t n);

/* "-o" for "--output". Any other flag has only its name, and no short one. */
const char *flag_spelling(const char *name);
const char *flag_short_name(const struct flag *flag);

/* Of a flag that takes one. */
bool value_is_optional(const struct flag *flag);

/* One of the command's own, or NULL. */
const struct flag *flag_named(const struct command *command, const char *name);

/* `words` follow the command's name. The arguments need freeing on failure too. */
bool arguments_parse(struct arguments *arguments, const struct command *command, char **words,
                     struct problem *problem);
void arguments_free(struct arguments *arguments);

/* The value of a flag's nth use, "" for a switch, or NULL. A NULL name asks for the nth operand. */
const char *argument_at(const struct arguments *arguments, const char *name, size_t n);
const char *argument(const struct arguments *arguments, const char *name);

/* These leave `value` alone if the flag was not given. Seconds may be written 90, 1.5m, 2h, 200ms.
 */
bool argument_number(const struct arguments *arguments, const char *name, uint64_t least,
                     uint64_t most, uint64_t *value, struct problem *problem);
bool argument_seconds(const struct arguments *arguments, const char *name, double *value,
                      struct problem *problem);

void help_for_command(FILE *out, const struct command *command);

/* `commands` ends with NULL. */
void help_for_program(FILE *out, const struct command *const *commands);

#endif
