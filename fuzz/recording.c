/* The recording reader. Each input is read as it is, and then with its checksums made right, since
 * no mutation would get past those. */
#include "base/hash.h"
#include "format/chunk.h"
#include "format/reader.h"
#include "fuzz/target.h"

enum { END_TAIL_SIZE = 8 + END_MAGIC_SIZE };

static void repair(uint8_t *file, size_t file_size)
{
    if (file_size < SIGNATURE_SIZE) return;
    struct chunk_position at = {SIGNATURE_SIZE, hash_bytes(file, SIGNATURE_SIZE)};
    while (file_size - at.offset >= FRAME_SIZE) {
        uint8_t *frame = file + at.offset;
        uint8_t *payload = frame + FRAME_SIZE;
        size_t left = file_size - at.offset - FRAME_SIZE;
        uint32_t size = load_u32(frame + AT_STORED_SIZE);
        if (size > left) size = (uint32_t)left;
        store_u32(frame + AT_STORED_SIZE, size);
        if (load_u32(frame + AT_FLAGS) == 0) store_u32(frame + AT_RAW_SIZE, size);
        if (chunk_kind_named((const char *)frame) == CHUNK_END && size >= 8 + END_TAIL_SIZE) {
            store_u64(payload, at.running_hash);
            store_u64(payload + size - END_TAIL_SIZE, at.offset);
        }
        chunk_seal(&at, frame, payload);
    }
}

static const struct entry *next(void *reader, struct problem *problem)
{
    const struct entry *entry = reader_next(reader, problem);
    return entry && reader_unpack(reader, problem) ? entry : NULL;
}

static void read_all(const uint8_t *data, size_t size)
{
    struct cursor cursor = {data, size, false};
    struct problem problem;
    struct reader *reader = reader_open(source_of_cursor(&cursor), zlib_codec(), &problem);
    if (!reader) return;
    consume((struct any_reader){reader_header(reader), reader, next});
    reader_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *repaired = memcpy(malloc(size + 1), data, size);
    repair(repaired, size);
    read_all(repaired, size);
    if (memcmp(repaired, data, size) != 0) read_all(data, size);
    free(repaired);
    return 0;
}
