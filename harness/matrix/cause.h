/* Why a target leaves the recording. Each of these may fill in the row's cause. */
#ifndef MATRIX_CAUSE_H
#define MATRIX_CAUSE_H

#include "matrix/matrix.h"

/* Rebuilds with one thing changed at a time, until the difference vanishes. */
void cause_by_experiment(const struct workshop *shop, const struct matrix *matrix, struct row *row);

/* For what no flag changes: the order of arguments, and the width of long. It wants every row's
 * experiments done. */
void cause_by_inference(const struct workshop *shop, struct matrix *matrix, struct row *row);

/* What the sanitizer says of the ticks up to the row's. */

/* Returns false, and leaves the cause alone, if no float was cast out of range in that tick. */
bool cause_by_cast(const struct workshop *shop, const struct matrix *matrix, const struct row *row,
                   struct cause *cause);

/* Returns false if it saw no signed overflow. */
bool find_overflow(const struct workshop *shop, const struct matrix *matrix, const struct row *row,
                   struct frame *site);

/* Adds a name and its fix. */
void cause_add(struct cause *cause, const char *name, const char *fix);

#endif
