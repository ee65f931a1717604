/* A part of a state, as lines of text or as JSON. */
#ifndef CLI_STATE_OUT_H
#define CLI_STATE_OUT_H

#include "cli/report.h"

/* One line a value: units[3].hp: 40 */
void print_place(FILE *out, struct view state, const struct place *place);

/* Structs are objects and arrays are arrays. Described groups of one name are an object by id. */
cJSON *json_of_place(struct view state, const struct place *place);

#endif
