/* A recording as its users see it: after the header, a series of entries.
 *
 *     content? path* start keyframe? (tick | path | keyframe | state | note)* end
 *
 * A keyframe or state comes right after its tick (or the start). A path comes before the tick it is
 * first used in, and a path or note may come many ticks early. A start past tick 0 is followed by
 * its keyframe. A game that died before its first state leaves no start and no ticks. Notes and
 * unknown entries may stand anywhere before the end.
 */
#ifndef FORMAT_ENTRY_H
#define FORMAT_ENTRY_H

#include <simctl/sim.h>

enum { SUMS_SIZE = 32 };

enum entry_kind {
    ENTRY_CONTENT,  /* data: the content file, embedded */
    ENTRY_START,    /* hash, sums: the first state */
    ENTRY_TICK,     /* inputs; and hash, sums, unless the game died in this tick, the last */
    ENTRY_PATH,     /* text, parent, type: a path that describe reports, first at this tick */
    ENTRY_KEYFRAME, /* data: a snapshot that can be loaded */
    ENTRY_STATE,    /* data: the very bytes that this tick's hash is of */
    ENTRY_NOTE,     /* text */
    ENTRY_UNKNOWN,  /* chunk_kind, data: a chunk from a later simctl that may be skipped */
    ENTRY_END       /* ending, text; tick is the last one */
};

/* Why a recording stops. Recordings store these numbers. */
enum ending {
    ENDING_COMPLETE,
    ENDING_CRASHED,
    ENDING_HUNG,
    ENDING_INVARIANT,
    ENDING_EXPECTATION,
    ENDING_COUNT
};

/* A path's type is a SIMCTL_U8... for values, or one of these. */
enum { PATH_GROUP = 64, PATH_UNORDERED = 65 };

struct entry {
    enum entry_kind kind;
    uint64_t tick;
    const simctl_input *inputs; /* one a seat, as sim.h promises them to a game */
    bool hashed;
    /* This tick is the last of its block. A writer cuts its own there too, so that a copy of a
     * recording has the same bytes. */
    bool ends_block;
    uint64_t hash;
    const uint8_t *sums; /* SUMS_SIZE bytes if it is hashed and the header has_sums, else NULL */
    const uint8_t *data;
    size_t size;
    const char *text;
    uint32_t parent, type; /* paths are numbered from 1 as they come; parent 0 is the root */
    enum ending ending;
    char chunk_kind[4];
};

/* "complete", "crashed"... */
const char *ending_name(enum ending ending);

#endif
