/* The manual page and the shells' completions, all made from the commands' own tables. */
#ifndef CLI_GENERATE_H
#define CLI_GENERATE_H

#include "cli/command.h"

/* `commands` ends with NULL. */
void generate_man(FILE *out, const struct command *const *commands);
void generate_bash(FILE *out, const struct command *const *commands);
void generate_zsh(FILE *out, const struct command *const *commands);
void generate_fish(FILE *out, const struct command *const *commands);

#endif
