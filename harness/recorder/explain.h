/* Names the fields behind a hash that does not match, from what the recording itself holds. */
#ifndef RECORDER_EXPLAIN_H
#define RECORDER_EXPLAIN_H

#include "format/entry.h"
#include "recorder/imager.h"

/* Each looks at the imager's latest image, and returns whether it has settled the result. */

/* The build lacks a path that the recording covers, which is VERDICT_UNUSABLE. */
bool explain_by_paths(const struct imager *imager, uint64_t tick, uint64_t start_tick);

/* Up to four words are wrong, or a value does not fit the recording's layout. */
bool explain_by_sums(const struct imager *imager, const struct entry *entry);

/* Against a keyframe or full state of this tick, whose recorded hash is `hash`. */
bool explain_by_state(struct imager *imager, const struct entry *entry, uint64_t hash);

#endif
