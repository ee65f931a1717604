/* `simctl compare FILE --matrix`. */
#ifndef CLI_MATRIX_H
#define CLI_MATRIX_H

#include "cli/command.h"

extern const struct flag matrix_flags[];

/* Is any of those flags given? */
bool asks_for_matrix(const struct arguments *arguments);

void compare_matrix(const struct arguments *arguments, struct report *report);

#endif
