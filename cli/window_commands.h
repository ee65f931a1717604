/* The work of the commands that need SDL. In simctl these start simctl-view (launch.c); in
 * simctl-view they are the real thing (viewer/). */
#ifndef CLI_WINDOW_COMMANDS_H
#define CLI_WINDOW_COMMANDS_H

#include "cli/command.h"

/* --size, --scale and --mute. */
extern const struct flag window_flags[];

void run_view(const struct arguments *arguments, struct report *report);
void run_play(const struct arguments *arguments, struct report *report);

#endif
