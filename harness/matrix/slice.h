/* The statements that lead to some stores: those at the stores and their callers, then those that
 * give the names in them their values or types, and so on for a few steps. */
#ifndef MATRIX_SLICE_H
#define MATRIX_SLICE_H

#include "debuginfo/debuginfo.h"
#include "matrix/recipe.h"

struct slice;

/* Returns NULL when out of memory. */
struct slice *slice_new(const struct recipe *recipe);
void slice_add_line(struct slice *slice, const struct frame *frame);
void slice_grow(struct slice *slice);
void slice_free(struct slice *slice);

/* Each gives the place that is nearest to the stores. */

/* A call with one argument that has a side effect, and another that could feel it. */
bool slice_find_unordered_call(const struct slice *slice, struct frame *site);

/* The type long, or a constant or C library function of that type. */
bool slice_find_long(const struct slice *slice, struct frame *site);

/* size_t, or another type that is as wide as a pointer. */
bool slice_find_size(const struct slice *slice, struct frame *site);

#endif
