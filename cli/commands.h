/* The commands, each in the file of its name. */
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

/* Weak: a command is listed only if its file is linked. */
extern const struct command check_command __attribute__((weak));
extern const struct command compare_command __attribute__((weak));
extern const struct command bisect_command __attribute__((weak));
extern const struct command shrink_command __attribute__((weak));
extern const struct command fuzz_command __attribute__((weak));
extern const struct command netsim_command __attribute__((weak));
extern const struct command proxy_command __attribute__((weak));
extern const struct command view_command __attribute__((weak));
extern const struct command play_command __attribute__((weak));
extern const struct command layout_command __attribute__((weak));
extern const struct command doctor_command __attribute__((weak));

#endif
