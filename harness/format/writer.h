/* Writes a recording as it happens, in bounded memory, and never seeks. */
#ifndef FORMAT_WRITER_H
#define FORMAT_WRITER_H

#include "format/entry.h"
#include "format/header.h"
#include "format/stream.h"

struct writer;

struct writer_def {
    struct sink sink;
    const struct codec *codec;
    /* NULL, or writer_journal_size() zeroed bytes, of which only what is needed gets touched. All
     * that it takes to finish the file lives there, with no pointers, so that if this is shared
     * memory, another process can call writer_rescue after this one has died. */
    void *journal;
};

size_t writer_journal_size(void);

/* Writes the header. Returns NULL on failure. */
struct writer *writer_open(const struct writer_def *def, const struct header *header,
                           struct problem *problem);

/* A tick in two steps, so that its inputs are safe before the game runs it. */
bool writer_inputs(struct writer *writer, const simctl_input *inputs, struct problem *problem);
bool writer_hash(struct writer *writer, uint64_t hash, const uint8_t *sums,
                 struct problem *problem);

/* Any entry. One that breaks the order in format/entry.h, or a limit, is VERDICT_UNUSABLE. The
 * tick of an end is filled in. */
bool writer_put(struct writer *writer, const struct entry *entry, struct problem *problem);

/* Writes the ticks held back so far. It is called by itself as blocks fill up. */
bool writer_flush(struct writer *writer, struct problem *problem);

/* From here on a writer with no codec allocates nothing, so long as it is flushed every `ticks`
 * ticks and an end's text has less than MESSAGE_SIZE bytes. */
bool writer_reserve(struct writer *writer, uint32_t ticks, struct problem *problem);

void writer_free(struct writer *writer);

/* The bytes of the file that a journal vouches for: 0 until the header is out. */
uint64_t writer_journal_offset(const void *journal);

/* Finishes the file of a writer that died, with the ticks it held back and an end, unless it had
 * one. The sink goes on from writer_journal_offset. The journal is not trusted: the game could
 * reach it. */
bool writer_rescue(const struct writer_def *def, enum ending ending, const char *text,
                   struct problem *problem);

#endif
