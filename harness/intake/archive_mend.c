#define ZLIB_CONST
#include "intake/archive_mend.h"

#include <errno.h>
#include <minizip/zip.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/bytes.h"

enum { BLOCK_SIZE = 1 << 16, HEADER_SIZE = 30, LONGEST_DESCRIPTOR = 24 };
enum { FLAG_ENCRYPTED = 1, FLAG_SIZES_FOLLOW = 8 };

struct remnant {
    char name[ZIP_NAME_SIZE + 1];
    unsigned flags, method;
    uint64_t start, packed, size;
};

struct mending {
    FILE *file;
    uint64_t end;      /* not counting the zeros that it ends in */
    uint64_t unpacked; /* so far, of all files */
    zipFile zip;
    struct problem *problem;
    uint8_t block[BLOCK_SIZE], ignored[BLOCK_SIZE];
};

/* Fills the block, from `at` up to `end` at most. */
static size_t read_at(struct mending *mending, uint64_t at, uint64_t end)
{
    if (at >= end || fseeko(mending->file, (off_t)at, SEEK_SET) != 0) return 0;
    return fread(mending->block, 1, end - at < BLOCK_SIZE ? end - at : BLOCK_SIZE, mending->file);
}

static void find_end(struct mending *mending)
{
    fseeko(mending->file, 0, SEEK_END);
    mending->end = (uint64_t)ftello(mending->file);
    for (size_t got = 0; got == 0 && mending->end > 0;) {
        uint64_t start = mending->end > BLOCK_SIZE ? mending->end - BLOCK_SIZE : 0;
        got = read_at(mending, start, mending->end);
        while (got > 0 && mending->block[got - 1] == 0) got--;
        mending->end = start + got;
    }
}

/* A writer that streams gives no size up front, but deflated data knows its own end. */
static bool measure_deflated(struct mending *mending, struct remnant *remnant)
{
    z_stream stream = {0};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return FAIL_MEMORY(mending->problem);
    bool ok = true;
    for (int status = Z_OK; ok && status == Z_OK;) {
        if (stream.avail_in == 0) {
            stream.avail_in =
                (uInt)read_at(mending, remnant->start + stream.total_in, mending->end);
            stream.next_in = mending->block;
        }
        stream.next_out = mending->ignored;
        stream.avail_out = BLOCK_SIZE;
        status = inflate(&stream, Z_NO_FLUSH);
        ok = unpacks_within_limits(mending->unpacked + stream.total_out,
                                   remnant->start + stream.total_in, mending->problem);
    }
    remnant->packed = stream.total_in;
    remnant->size = stream.total_out;
    mending->unpacked += stream.total_out;
    inflateEnd(&stream);
    return ok;
}

/* Other data ends at a descriptor that gives its size. */
static uint64_t measure_by_descriptor(struct mending *mending, uint64_t start)
{
    enum { SEEN = 12 };
    size_t got = 0;
    for (uint64_t at = start; (got = read_at(mending, at, mending->end)) >= SEEN;
         at += got - SEEN + 1)
        for (size_t i = 0; i + SEEN <= got; i++)
            if (memcmp(mending->block + i, "PK\x07\x08", 4) == 0 &&
                load_u32(mending->block + i + 8) == at + i - start)
                return at + i - start;
    return mending->end - start;
}

static bool measure(struct mending *mending, struct remnant *remnant)
{
    if (remnant->method == Z_DEFLATED && !(remnant->flags & FLAG_ENCRYPTED))
        return measure_deflated(mending, remnant);
    if (remnant->flags & FLAG_SIZES_FOLLOW)
        remnant->packed = measure_by_descriptor(mending, remnant->start);
    if (remnant->packed > mending->end - remnant->start)
        remnant->packed = mending->end - remnant->start;
    remnant->size = remnant->packed;
    return true;
}

static bool read_header(struct mending *mending, uint64_t at, struct remnant *remnant)
{
    const uint8_t *header = mending->block;
    size_t got = read_at(mending, at, at + HEADER_SIZE + ZIP_NAME_SIZE);
    if (got < HEADER_SIZE || memcmp(header, "PK\x03\x04", 4) != 0) return false;
    size_t name_size = load_u32(header + 26) & 0xffff;
    *remnant =
        (struct remnant){.flags = load_u32(header + 6) & 0xffff,
                         .method = load_u32(header + 6) >> 16,
                         .packed = load_u32(header + 18),
                         .start = at + HEADER_SIZE + name_size + (load_u32(header + 26) >> 16)};
    memcpy(remnant->name, header + HEADER_SIZE,
           name_size < got - HEADER_SIZE ? name_size : got - HEADER_SIZE);
    return remnant->start <= mending->end;
}

/* minizip writes only two methods, so a file of another is marked as encrypted: it is as
 * unreadable. */
static bool write_remnant(struct mending *mending, const struct remnant *remnant)
{
    bool is_known = remnant->method == 0 || remnant->method == Z_DEFLATED;
    uint64_t end = remnant->start + remnant->packed;
    bool ok = zipOpenNewFileInZip4_64(mending->zip, remnant->name, NULL, NULL, 0, NULL, 0, NULL,
                                      remnant->method ? Z_DEFLATED : 0, Z_DEFAULT_COMPRESSION, true,
                                      0, 0, 0, NULL, 0, 0,
                                      is_known ? remnant->flags & FLAG_ENCRYPTED : FLAG_ENCRYPTED,
                                      remnant->size > INT32_MAX) == ZIP_OK;
    size_t got = 0;
    for (uint64_t at = remnant->start; ok && (got = read_at(mending, at, end)) > 0; at += got)
        ok = zipWriteInFileInZip(mending->zip, mending->block, (unsigned)got) == ZIP_OK;
    return (ok && zipCloseFileInZipRaw64(mending->zip, remnant->size, 0) == ZIP_OK) ||
           FAIL(mending->problem, VERDICT_ERROR, "cannot write a copy of it: %s", strerror(errno));
}

/* Steps over a descriptor, which comes in four sizes. Returns whether the list of files is next. */
static bool find_next(struct mending *mending, uint64_t *at)
{
    size_t got = read_at(mending, *at, *at + LONGEST_DESCRIPTOR + 4);
    for (size_t i = 0; i + 4 <= got; i += 4) {
        if (memcmp(mending->block + i, "PK\x01\x02", 4) == 0) return true;
        if (memcmp(mending->block + i, "PK\x03\x04", 4) != 0) continue;
        *at += i;
        break;
    }
    return false;
}

static bool copy_remnants(struct mending *mending, bool *has_all)
{
    struct remnant remnant;
    uint64_t at = 0;
    find_end(mending);
    for (size_t count = 1; !*has_all && read_header(mending, at, &remnant); count++) {
        if (!zip_may_hold(count, mending->problem) || !measure(mending, &remnant) ||
            !write_remnant(mending, &remnant))
            return false;
        at = remnant.start + remnant.packed;
        *has_all = find_next(mending, &at);
    }
    return true;
}

bool zip_mend(const char *path, struct output *to, bool *has_all, struct problem *problem)
{
    *has_all = false;
    if (!output_open_scratch(to, problem)) return false;
    struct mending *mending = calloc(1, sizeof *mending);
    if (!mending) return FAIL_MEMORY(problem);
    mending->problem = problem;
    mending->file = fopen(path, "rbe");
    mending->zip = zipOpen64(to->path, APPEND_STATUS_CREATE);
    bool ok =
        mending->file && mending->zip ? copy_remnants(mending, has_all) : FAIL_MEMORY(problem);
    if (mending->zip && zipClose(mending->zip, NULL) != ZIP_OK && ok)
        ok = FAIL(problem, VERDICT_ERROR, "cannot write a copy of it: %s", strerror(errno));
    if (mending->file) fclose(mending->file);
    free(mending);
    return ok;
}
