/* The next command for a failure whose own command gave none. */
#ifndef CLI_ADVICE_H
#define CLI_ADVICE_H

#include "cli/command.h"

/* Looks at what the call names, and runs no game. A wrong call is left to main. */
void advise(const struct arguments *arguments, struct report *report);

#endif
