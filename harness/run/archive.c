#define ZLIB_CONST
#include "run/archive.h"

#include <errno.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <zlib.h>

#include "base/text.h"
#include "format/chunk.h"
#include "run/http.h"

/* Hashes do not compress, so no real recording comes near this ratio once it is large. */
enum { MOST_RATIO = 200, ANY_RATIO_SIZE = 64 << 20, MOST_MEMBERS = 100000 };
enum { SAMPLE_SIZE = 4096, BLOCK_SIZE = 1 << 16, NAME_SIZE = 1024 };

static bool is_recording(const uint8_t *sample, size_t size)
{
    if (size >= FILE_MAGIC_SIZE && memcmp(sample, FILE_MAGIC, FILE_MAGIC_SIZE) == 0) return true;
    size_t at = 0;
    while (at < size && sample[at] && strchr("\xef\xbb\xbf{ \t\r\n", sample[at])) at++;
    /* A tool may have sorted the header's keys. */
    const uint8_t *line_end = memchr(sample + at, '\n', size - at);
    size_t length = line_end ? (size_t)(line_end - sample) - at : size - at;
    return at > 0 && memchr(sample, '{', at) &&
           (memmem(sample + at, length, "\"simrec\":", 9) ||
            memmem(sample + at, length, "\"input_layout\":", 15));
}

static enum file_kind kind_of_sample(const uint8_t *sample, size_t size)
{
    if (is_recording(sample, size)) return FILE_RECORDING;
    if (size >= 23 && memcmp(sample, "version https://git-lfs", 23) == 0) return FILE_NOT_FETCHED;
    if (size >= 4 && (memcmp(sample, "PK\x03\x04", 4) == 0 || memcmp(sample, "PK\x05\x06", 4) == 0))
        return FILE_ZIP;
    if (size < 2 || memcmp(sample, "\x1f\x8b", 2) != 0) return FILE_OTHER;
    uint8_t inner[SAMPLE_SIZE];
    z_stream stream = {
        .next_in = sample, .avail_in = (uInt)size, .next_out = inner, .avail_out = sizeof inner};
    if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) return FILE_GZIP;
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    size = sizeof inner - stream.avail_out;
    bool holds_zip = size >= 4 && memcmp(inner, "PK\x03\x04", 4) == 0;
    return holds_zip || is_recording(inner, size) ? FILE_GZIP_RECORDING : FILE_GZIP;
}

enum file_kind file_kind_of(const char *path)
{
    uint8_t sample[SAMPLE_SIZE];
    FILE *file = fopen(path, "rbe");
    if (!file) return FILE_OTHER;
    size_t size = fread(sample, 1, sizeof sample, file);
    fclose(file);
    return kind_of_sample(sample, size);
}

struct unpacking {
    struct sink sink;
    uint64_t size;
    struct problem *problem;
};

static bool within_limits(uint64_t size, uint64_t packed, struct problem *problem)
{
    if (size > MAX_DELIVERY_SIZE)
        return FAIL(problem, VERDICT_UNUSABLE, "it unpacks past the limit of 4 GiB");
    return size <= ANY_RATIO_SIZE || size / MOST_RATIO <= packed ||
           FAIL(problem, VERDICT_UNUSABLE, "it unpacks past the limit of %d times its size",
                MOST_RATIO);
}

static bool keep(struct unpacking *unpacking, const uint8_t *block, int size, uint64_t packed)
{
    unpacking->size += (uint64_t)size;
    return within_limits(unpacking->size, packed, unpacking->problem) &&
           unpacking->sink.write(unpacking->sink.context, block, (size_t)size, unpacking->problem);
}

bool gzip_unpack(const char *path, struct output *to, struct problem *problem)
{
    struct unpacking unpacking = {output_sink(to), 0, problem};
    uint8_t block[BLOCK_SIZE];
    gzFile file = gzopen(path, "rbe");
    if (!file) return FAIL_MEMORY(problem);
    bool ok = true;
    for (int got; ok && (got = gzread(file, block, sizeof block)) > 0;)
        ok = keep(&unpacking, block, got, (uint64_t)gzoffset(file));
    gzclose(file);
    return ok && (unpacking.size > 0 ||
                  FAIL(problem, VERDICT_UNUSABLE, "the gzip data is empty or damaged"));
}

static unzFile open_zip(const char *path, struct problem *problem)
{
    unz_global_info64 info;
    unzFile zip = unzOpen64(path);
    if (!zip || unzGetGlobalInfo64(zip, &info) != UNZ_OK)
        problem_set(problem, VERDICT_UNUSABLE, "the zip archive is cut short or damaged");
    else if (info.number_entry > MOST_MEMBERS)
        problem_set(problem, VERDICT_UNUSABLE, "the zip archive is past the limit of %d files",
                    MOST_MEMBERS);
    else
        return zip;
    if (zip) unzClose(zip);
    return NULL;
}

bool is_named_as_recording(const char *path)
{
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *ending = strcasestr(base, ".simrec");
    /* macOS adds a ._ twin to every file. */
    return ending && strncmp(base, "._", 2) != 0 &&
           (!ending[7] || strcasecmp(ending + 7, ".gz") == 0);
}

static bool list_recordings(unzFile zip, int depth, struct buffer *names, struct problem *problem);
static bool unpack_current(unzFile zip, const char *name, struct output *to,
                           struct problem *problem);

/* One that cannot be looked into counts, so that it fails and is not passed over. */
static bool inner_zip_counts(unzFile zip, int depth)
{
    struct problem ignored;
    struct output copy = {0};
    struct buffer names = {0};
    unzFile inner = depth < 2 && output_open_scratch(&copy, &ignored) &&
                            unpack_current(zip, "", &copy, &ignored)
                        ? open_zip(copy.path, &ignored)
                        : NULL;
    bool counts = !inner || !list_recordings(inner, depth + 1, &names, &ignored) || names.size > 0;
    if (inner) unzClose(inner);
    buffer_free(&names);
    output_close(&copy);
    return counts;
}

/* What is named as a recording, or cannot be read, counts too, so that its fault is reported. */
static bool member_is_recording(unzFile zip, const char *name, const unz_file_info64 *info,
                                int depth)
{
    uint8_t sample[SAMPLE_SIZE];
    if (is_named_as_recording(name)) return true;
    if (info->uncompressed_size == 0) return false;
    bool is_readable = !(info->flag & 1) &&
                       (info->compression_method == 0 || info->compression_method == Z_DEFLATED);
    if (!is_readable || unzOpenCurrentFile(zip) != UNZ_OK) return true;
    int size = unzReadCurrentFile(zip, sample, sizeof sample);
    unzCloseCurrentFile(zip);
    if (size <= 0) return true;
    enum file_kind kind = kind_of_sample(sample, (size_t)size);
    return kind == FILE_RECORDING || kind == FILE_GZIP_RECORDING ||
           (kind == FILE_ZIP && inner_zip_counts(zip, depth));
}

static bool is_listed(const struct buffer *names, size_t from, const char *name)
{
    for (size_t at = from; at < names->size; at += strlen((const char *)names->data + at) + 1)
        if (strcmp((const char *)names->data + at, name) == 0) return true;
    return false;
}

static bool list_recordings(unzFile zip, int depth, struct buffer *names, struct problem *problem)
{
    size_t first = names->size;
    int status = unzGoToFirstFile(zip);
    bool is_empty = status != UNZ_OK;
    for (; status == UNZ_OK; status = unzGoToNextFile(zip)) {
        char name[NAME_SIZE + 1] = "";
        unz_file_info64 info;
        if (unzGetCurrentFileInfo64(zip, &info, name, NAME_SIZE, NULL, 0, NULL, 0) != UNZ_OK) break;
        if (!member_is_recording(zip, name, &info, depth)) continue;
        if (is_listed(names, first, name))
            return FAIL(problem, VERDICT_UNUSABLE, "the zip archive has two files named \"%s\"",
                        name);
        if (!buffer_append(names, name, strlen(name) + 1)) return FAIL_MEMORY(problem);
    }
    return is_empty || status == UNZ_END_OF_LIST_OF_FILE ||
           FAIL(problem, VERDICT_UNUSABLE, "the zip archive's list of files is damaged");
}

bool zip_list_recordings(const char *path, struct buffer *names, struct problem *problem)
{
    unzFile zip = open_zip(path, problem);
    if (!zip) return false;
    bool listed = list_recordings(zip, 0, names, problem);
    unzClose(zip);
    return listed;
}

static bool unpack_current(unzFile zip, const char *name, struct output *to,
                           struct problem *problem)
{
    struct unpacking unpacking = {output_sink(to), 0, problem};
    uint8_t block[BLOCK_SIZE];
    unz_file_info64 info = {0};
    unzGetCurrentFileInfo64(zip, &info, NULL, 0, NULL, 0, NULL, 0);
    if (!within_limits(info.uncompressed_size, info.compressed_size, problem)) return false;
    if (info.flag & 1 || (info.compression_method != 0 && info.compression_method != Z_DEFLATED) ||
        unzOpenCurrentFile(zip) != UNZ_OK)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "\"%s\" is encrypted, damaged, or packed by a method other than deflate", name);
    bool ok = true;
    for (int got; ok && (got = unzReadCurrentFile(zip, block, sizeof block)) > 0;)
        ok = keep(&unpacking, block, got, unzGetCurrentFileZStreamPos64(zip));
    unzCloseCurrentFile(zip);
    return ok;
}

/* unzLocateFile takes no name of over 255 bytes. */
static bool unpack_member(unzFile zip, const char *name, struct output *to, struct problem *problem)
{
    for (int status = unzGoToFirstFile(zip); status == UNZ_OK; status = unzGoToNextFile(zip)) {
        char found[NAME_SIZE + 1] = "";
        if (unzGetCurrentFileInfo64(zip, NULL, found, NAME_SIZE, NULL, 0, NULL, 0) == UNZ_OK &&
            strcmp(found, name) == 0)
            return unpack_current(zip, name, to, problem);
    }
    return FAIL(problem, VERDICT_UNUSABLE, "the zip archive has no file \"%s\"", name);
}

static bool unpack_only_recording(unzFile zip, struct output *to, struct problem *problem)
{
    struct buffer names = {0};
    bool ok = list_recordings(zip, 0, &names, problem);
    const char *first = (const char *)names.data;
    if (ok && names.size == 0)
        ok = FAIL(problem, VERDICT_UNUSABLE, "the zip archive has no recording in it");
    else if (ok && strlen(first) + 1 < names.size)
        ok = FAIL(problem, VERDICT_UNUSABLE,
                  "the zip archive has several recordings; `simctl verify` takes them all, or add "
                  "#%s or #%s to its name to pick one",
                  first, first + strlen(first) + 1);
    ok = ok && unpack_member(zip, first, to, problem);
    buffer_free(&names);
    return ok;
}

bool zip_unpack(const char *path, const char *member, struct output *to, struct problem *problem)
{
    unzFile zip = open_zip(path, problem);
    if (!zip) return false;
    bool ok =
        member ? unpack_member(zip, member, to, problem) : unpack_only_recording(zip, to, problem);
    unzClose(zip);
    return ok;
}

/* minizip's own fields for this changed their type between versions. */
static uLong dos_date(time_t moment)
{
    struct tm when;
    if (!localtime_r(&moment, &when) || when.tm_year < 80) return 0;
    return (uLong)(when.tm_year - 80) << 25 |
           (uLong)((when.tm_mon + 1) << 21 | when.tm_mday << 16 | when.tm_hour << 11 |
                   when.tm_min << 5 | when.tm_sec / 2);
}

static bool write_member(zipFile zip, const struct zip_member *member)
{
    enum { UTF8_NAME = 1 << 11, MEMORY_LEVEL = 8 };
    uint8_t block[BLOCK_SIZE];
    struct stat status;
    FILE *file = fopen(member->path, "rbe");
    if (!file) return false;
    bool ok = fstat(fileno(file), &status) == 0;
    zip_fileinfo info = {.dosDate = ok ? dos_date(status.st_mtime) : 0};
    ok = ok && zipOpenNewFileInZip4_64(zip, member->name, &info, NULL, 0, NULL, 0, NULL, Z_DEFLATED,
                                       Z_DEFAULT_COMPRESSION, 0, -MAX_WBITS, MEMORY_LEVEL,
                                       Z_DEFAULT_STRATEGY, NULL, 0, 0, UTF8_NAME,
                                       status.st_size > INT32_MAX) == ZIP_OK;
    for (size_t got; ok && (got = fread(block, 1, sizeof block, file)) > 0;)
        ok = zipWriteInFileInZip(zip, block, (unsigned)got) == ZIP_OK;
    ok = ok && !ferror(file) && zipCloseFileInZip(zip) == ZIP_OK;
    fclose(file);
    return ok;
}

bool zip_write(const struct output *scratch, const struct zip_member *members, size_t count,
               struct problem *problem)
{
    zipFile zip = zipOpen64(scratch->path, APPEND_STATUS_CREATE);
    bool ok = zip != NULL;
    for (size_t i = 0; ok && i < count; i++) ok = write_member(zip, &members[i]);
    if (zip && zipClose(zip, NULL) != ZIP_OK) ok = false;
    return ok || FAIL(problem, VERDICT_ERROR, "cannot write the zip archive: %s", strerror(errno));
}
