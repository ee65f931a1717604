/* An archive as bytes, so that a search can be resumed. docs/fuzz.md lays the format out. */
#ifndef EXPLORE_STORE_H
#define EXPLORE_STORE_H

#include "explore/archive.h"
#include "format/header.h"

enum { STORE_VERSION = 1 };

/* Workers may be running. Each group keeps its newest `cells_per_group`, and the nodes that lead to
 * those. With UINT32_MAX nothing that matters is lost. */
bool store_pack(struct archive *archive, const struct header *match, uint32_t cells_per_group,
                struct buffer *out, struct problem *problem);

/* Checks the bytes, and reads which match they are of. A fault is VERDICT_UNUSABLE. The header
 * needs freeing on failure too. */
bool store_match(const struct buffer *bytes, struct header *match, struct problem *problem);

/* Fills an empty archive from bytes that have passed store_match, and are of this match. For
 * `another_build`, only the inputs are taken, to be played again. What does not fit is left out. */
bool store_unpack(const struct buffer *bytes, const struct header *match, bool another_build,
                  struct archive *archive, struct problem *problem);

/* Frees at least half of a full archive, by dropping the oldest cells of its largest groups. No
 * worker may be running. */
bool store_make_room(struct archive *archive, const struct header *match, struct problem *problem);

#endif
