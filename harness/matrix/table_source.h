/* Writes a game's field table: the C that <simctl/layout.h> describes. */
#ifndef MATRIX_TABLE_SOURCE_H
#define MATRIX_TABLE_SOURCE_H

#include "os/words.h"
#include "run/child.h"
#include "run/stage.h"

struct table_def {
    const struct sim_ref *sim;
    const struct words *includes; /* the headers that define its types */
    double timeout_s;
};

/* Loads the game in a child, and fills a new buffer with the text. The verdict is the run's. */
bool table_source(const struct table_def *def, struct buffer *text, struct run *run);

#endif
