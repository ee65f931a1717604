/* The framing of a recording, as docs/format.md lays it out: a signature, then chunks.
 *
 * Reading fails with VERDICT_TRUNCATED for damage, and with a message that says only what broke:
 * the caller knows the tick.
 */
#ifndef FORMAT_CHUNK_H
#define FORMAT_CHUNK_H

#include "base/limits.h"
#include "format/stream.h"

#define FILE_MAGIC "\x89SIM\r\n\x1a\n"
#define END_MAGIC "SREC" /* a whole file's last bytes */
#define MAX_HEADER_SIZE (64u << 20)
#define MAX_BLOCK_BYTES (BLOCK_BYTES + MAX_PLAYERS * MAX_INPUT_SIZE) /* of inputs */

enum {
    FILE_MAGIC_SIZE = 8,
    SIGNATURE_SIZE = FILE_MAGIC_SIZE + 4,
    END_MAGIC_SIZE = 4,
    CHUNK_NAME_SIZE = 4,
    BLOCK_TICKS = 4096,
    BLOCK_BYTES = 1 << 20, /* of inputs; the tick that reaches this is its block's last */
    INDEX_CAPACITY = 1024
};

/* The frame that stands before each payload. */
enum {
    AT_FLAGS = 4,
    AT_STORED_SIZE = 8,
    AT_RAW_SIZE = 12,
    AT_TICK = 16,
    AT_CHECKSUM = 24,
    AT_LINK = 32,
    AT_FRAME_CHECK = 36,
    FRAME_SIZE = 40
};

enum chunk_kind {
    CHUNK_HEADER,
    CHUNK_CONTENT,
    CHUNK_START,
    CHUNK_HASHES,
    CHUNK_SUMS,
    CHUNK_INPUTS,
    CHUNK_PATH,
    CHUNK_KEYFRAME,
    CHUNK_STATE,
    CHUNK_NOTE,
    CHUNK_END,
    CHUNK_UNKNOWN
};

const char *chunk_name(enum chunk_kind kind);
enum chunk_kind chunk_kind_named(const char name[CHUNK_NAME_SIZE]);

/* Is this four letters, of which the first is lower-case? */
bool chunk_may_be_skipped(const char name[CHUNK_NAME_SIZE]);

/* How far a file has got. */
struct chunk_position {
    uint64_t offset;
    uint64_t running_hash; /* of all before the offset */
};

/* Fills in a frame's three checks, and moves the position past its chunk. */
void chunk_seal(struct chunk_position *position, uint8_t frame[FRAME_SIZE], const void *stored);

struct chunk_writer {
    struct sink sink;
    const struct codec *codec;
    struct chunk_position position;
    struct buffer packed;
};

bool chunk_write_signature(struct chunk_writer *writer, struct problem *problem);
bool chunk_write(struct chunk_writer *writer, const char name[CHUNK_NAME_SIZE], uint64_t tick,
                 const void *payload, size_t size, struct problem *problem);

struct chunk {
    enum chunk_kind kind;
    char name[CHUNK_NAME_SIZE];
    bool deflated;
    uint32_t raw_size;
    uint64_t tick;
    struct chunk_position start;
};

struct chunk_reader {
    struct source source;
    const struct codec *codec;
    struct chunk_position position;
    struct chunk chunk;   /* the last one read */
    struct buffer stored; /* its payload, as the file has it */
};

bool chunk_read_signature(struct chunk_reader *reader, struct problem *problem);

/* Reads the next chunk, and proves that it is intact and in its place. */
bool chunk_read(struct chunk_reader *reader, struct problem *problem);

/* Puts the chunk's raw payload in `raw`, whose data is then not NULL. Call it once a chunk. */
bool chunk_unpack(struct chunk_reader *reader, struct buffer *raw, struct problem *problem);

/* After damage: searches the rest of the stream for frames, and returns the last tick that any of
 * them is about, or 0. `is_end` says whether that was the file's end. */
uint64_t chunk_find_last_tick(struct chunk_reader *reader, bool *is_end);

/* Fails if the stream goes on. */
bool chunk_read_nothing(struct chunk_reader *reader, struct problem *problem);

/* Says that the last chunk is damaged. */
void chunk_blame(const struct chunk_reader *reader, struct problem *problem);

#endif
