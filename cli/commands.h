/* The commands, each in the file of its name; `report` is in bundle.c. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

extern const struct command record_command;
extern const struct command replay_command;
extern const struct command info_command;
extern const struct command dump_command;
extern const struct command convert_command;
extern const struct command verify_command;
extern const struct command merge_command;
extern const struct command report_command;
extern const struct command check_command;
extern const struct command compare_command;
extern const struct command bisect_command;
extern const struct command shrink_command;
extern const struct command fuzz_command;
extern const struct command profile_command;
extern const struct command netsim_command;
extern const struct command proxy_command;
extern const struct command view_command;
extern const struct command play_command;
extern const struct command layout_command;
extern const struct command doctor_command;
extern const struct command new_command;
extern const struct command generate_command;

/* In the order of the help, and ending with NULL. */
extern const struct command *const all_commands[];

#endif
