/* Recordings in memory, for the format's tests. What these return lives until the test ends. */
#ifndef FORMAT_FIXTURE_H
#define FORMAT_FIXTURE_H

#include "format/jsonl.h"
#include "format/reader.h"
#include "format/writer.h"
#include "support/support.h"

struct recording {
    struct header header;
    struct buffer entries;  /* of struct entry, each with its own copy of what it points to */
    struct problem problem; /* what stopped its reader */
    bool opened, ended;
};

#define ENTRIES(recording) BUFFER_ITEMS((recording)->entries, struct entry)
#define ENTRY_COUNT(recording) BUFFER_COUNT((recording)->entries, struct entry)

#define assert_ok(call, problem) cr_assert(call, "%s", (problem).message)
#define assert_problem(problem, wanted, part)                                            \
    do {                                                                                 \
        cr_assert_eq((problem).verdict, wanted, "wrong verdict: %s", (problem).message); \
        assert_contains((problem).message, part);                                        \
    } while (0)

/* Zeroed memory. */
void *lasting(size_t size);
struct buffer *new_buffer(void);
struct buffer *copy_of(const void *data, size_t size);
void fill_random(uint64_t *random, void *data, size_t size);

/* Frees all of it early, for a test that makes many recordings. */
void forget_all(void);

struct sink sink_into(struct buffer *file);
struct source source_of(const struct buffer *file);

/* A raw state, and inputs of a fixed size with no layout. */
struct recording *new_recording(uint32_t players, uint32_t input_size);
void add_entry(struct recording *recording, struct entry entry);

/* Any header, layouts and entries that the format allows, with at most this many ticks. */
struct recording *random_recording(uint64_t seed, uint32_t most_ticks);

/* Two seats of four bytes; sums, a keyframe every ten ticks, and a complete end. */
struct recording *plain_recording(uint32_t ticks);

struct buffer *write_binary(const struct recording *recording, const struct codec *codec);
struct recording *read_binary(const struct buffer *file, const struct codec *codec);

/* The text is followed by a NUL. */
struct buffer *write_jsonl(const struct recording *recording);
struct recording *read_jsonl(const struct buffer *file);

void assert_same_header(const struct header *a, const struct header *b);
bool same_entry(const struct header *header, const struct entry *a, const struct entry *b);
bool same_bytes(const struct buffer *a, const struct buffer *b);

/* Are these the first entries of the whole, in the same order? */
bool is_prefix(const struct recording *part, const struct recording *whole);

/* The same entries, of which paths, notes and unknown ones may have come earlier. */
void assert_reads_as(const struct recording *read, const struct recording *written);

#endif
