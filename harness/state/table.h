/* Turns a compiled-in field table into a layout. */
#ifndef STATE_TABLE_H
#define STATE_TABLE_H

#include <simctl/layout.h>

#include "state/layout.h"

typedef void table_fields(simctl_table *table, const void *scratch);

/* The layout stays empty if the table has no fields. It is the caller's to free, on failure too. */
bool table_layout(table_fields *fields, size_t size, struct layout *layout,
                  struct problem *problem);

/* Zeroed memory with the alignment that sim.h promises. `block` is what to free. */
void *state_allocate(size_t size, void **block);

#endif
