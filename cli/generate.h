/* The manual page and the shells' completions, all made from the commands' own tables. */
#ifndef CLI_GENERATE_H
#define CLI_GENERATE_H

#include "cli/command.h"

/* `commands` ends with NULL. */
void generate_man(FILE *out, const struct command *const *commands);
void generate_bash(FILE *out, const struct command *const *commands);
void generate_zsh(FILE *out, const struct command *const *commands);
void generate_fish(FILE *out, const struct command *const *commands);

/* A command's nth flag, or NULL. The universal ones come last. */
const struct flag *command_flag(const struct command *command, size_t n);

/* "-o" for --output, and NULL for any other. */
const char *flag_short_name(const struct flag *flag);

#endif
