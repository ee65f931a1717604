/* Reads a recording from front to back, in bounded memory, and never seeks. */
#ifndef FORMAT_READER_H
#define FORMAT_READER_H

#include "format/entry.h"
#include "format/header.h"
#include "format/stream.h"

struct reader;

/* Reads the header. Returns NULL, with VERDICT_UNUSABLE, for a file that is empty, foreign, of a
 * newer format, or cut or damaged before the header's end. */
struct reader *reader_open(struct source source, const struct codec *codec,
                           struct problem *problem);

const struct header *reader_header(const struct reader *reader);

/* The next entry, valid until the next call. ENTRY_END comes only once the whole file has proved
 * intact. Returns NULL with VERDICT_TRUNCATED where the file is cut short or damaged, and with
 * VERDICT_UNUSABLE where it is intact but needs a newer simctl, a codec, or is past a limit. */
const struct entry *reader_next(struct reader *reader, struct problem *problem);

/* A keyframe or state comes with its size but no data, since few are ever looked at. This fills in
 * the current entry's data, and does nothing for other kinds. */
bool reader_unpack(struct reader *reader, struct problem *problem);

/* What has been read so far, as stored, with the chunks' own headers. */
struct reader_sizes {
    uint64_t total, inputs, hashes, sums, keyframes; /* keyframes includes full states */
};

struct reader_sizes reader_sizes(const struct reader *reader);

void reader_free(struct reader *reader);

#endif
