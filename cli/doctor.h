#ifndef CLI_DOCTOR_H
#define CLI_DOCTOR_H

#include "cli/command.h"

/* `simctl doctor`, given a game. */
void doctor_game(const struct arguments *arguments, struct report *report);

#endif
