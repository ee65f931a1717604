/* An archive as bytes, so that a search can be resumed. It is little-endian, and each list but the
 * last starts with a 32-bit count:
 *
 *   signature      "SIMFUZZ\n", and a 32-bit version
 *   match          a 32-bit size, and a recording's header
 *   totals         ticks and states, 64 bits each
 *   nodes          parent, flags and size, 32 bits each; then the rows (see explore/rows.h)
 *   groups, cells  what was new, by 64-bit key, with the node that leads there and its tallies
 *   traits         the ticks studied with hands on and off, 64 bits each; then a list of them
 *   moves          the repertoire, each with its tallies; then how often one took 1 to 16 ticks
 *   code           up to the checksum: each point reached and its counts, 32 bits each
 *   checksum       XXH3-64 of all before it
 */
#ifndef EXPLORE_STORE_H
#define EXPLORE_STORE_H

#include "explore/archive.h"
#include "format/header.h"

enum { STORE_VERSION = 1 };

/* Workers may be running. For `cells_per_group` see explore/selection.h; with UINT32_MAX nothing
 * that matters is lost. */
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
