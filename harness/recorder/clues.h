/* The notes in a game's own recording that say why it diverges: a guard's, and a desync's. */
#ifndef RECORDER_CLUES_H
#define RECORDER_CLUES_H

#include "format/entry.h"
#include "recorder/result.h"

/* How those notes begin. Recordings store these. */
#define GUARD_NOTE "guard: "
#define DESYNC_NOTE "desync: "

/* Zeroed is empty. */
struct clues {
    struct buffer items;
};

/* For every entry that is read, since a note may come long before its tick. */
void clues_take(struct clues *clues, const struct entry *entry);

/* Takes an entry that follows a divergence at `tick`, since peers find a desync only later. Returns
 * whether to read on. */
bool clues_take_later(struct clues *clues, const struct entry *entry, uint64_t tick);

/* Notes those that bear on the result's tick. `name` is the recording's. */
void clues_tell(const struct clues *clues, const char *name, struct result *result);

void clues_free(struct clues *clues);

#endif
