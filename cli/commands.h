/* The commands, each in the file of its name. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

extern const struct command record_command;
extern const struct command replay_command;
extern const struct command info_command;
extern const struct command dump_command;
extern const struct command convert_command;

#endif
