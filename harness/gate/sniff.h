/* Tells a scenario from the other JSON that a folder may hold. */
#ifndef GATE_SNIFF_H
#define GATE_SNIFF_H

#include <stdbool.h>

/* A file that does not parse may be one, so it counts, and will fail. One that was `asked_for` by
 * name need only be JSON. */
bool sniff_scenario(const char *path, bool asked_for);

#endif
