/* The text form of a recording: JSON Lines, with the header first and then one entry a line. */
#ifndef FORMAT_JSONL_H
#define FORMAT_JSONL_H

#include "format/entry.h"
#include "format/header.h"
#include "format/stream.h"

/* These mirror format/writer.h and format/reader.h, verdicts included. */
struct jsonl_writer;

struct jsonl_writer *jsonl_writer_open(struct sink sink, const struct header *header,
                                       struct problem *problem);
bool jsonl_writer_put(struct jsonl_writer *writer, const struct entry *entry,
                      struct problem *problem);
bool jsonl_writer_flush(struct jsonl_writer *writer, struct problem *problem);
void jsonl_writer_free(struct jsonl_writer *writer);

struct jsonl_reader;

struct jsonl_reader *jsonl_reader_open(struct source source, struct problem *problem);
const struct header *jsonl_reader_header(const struct jsonl_reader *reader);
const struct entry *jsonl_reader_next(struct jsonl_reader *reader, struct problem *problem);
void jsonl_reader_free(struct jsonl_reader *reader);

#endif
