#define ZLIB_CONST
#include "intake/archive.h"

#include <minizip/unzip.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

#include "base/text.h"
#include "format/chunk.h"
#include "intake/archive_mend.h"
#include "intake/http.h"
#include "os/paths.h"

/* Hashes do not compress, so no real recording comes near this ratio once it is large. */
enum { MOST_RATIO = 200, ANY_RATIO_SIZE = 64 << 20, MOST_MEMBERS = 100000 };
enum { SAMPLE_SIZE = 4096, BLOCK_SIZE = 1 << 16 };

static bool is_text_recording(const uint8_t *sample, size_t size)
{
    size_t at = 0;
    while (at < size && sample[at] && strchr("\xef\xbb\xbf{ \t\r\n", sample[at])) at++;
    /* A tool may have sorted the header's keys. */
    const uint8_t *line_end = memchr(sample + at, '\n', size - at);
    size_t length = line_end ? (size_t)(line_end - sample) - at : size - at;
    return at > 0 && memchr(sample, '{', at) &&
           (memmem(sample + at, length, "\"simrec\":", 9) ||
            memmem(sample + at, length, "\"input_layout\":", 15));
}

/* One that was spoilt by being handled as text counts, so that it fails and is not passed over. */
static bool is_recording(const uint8_t *sample, size_t size)
{
    if ((size >= 4 && memcmp(sample, FILE_MAGIC, 4) == 0) ||
        (size >= 6 && memcmp(sample, "\xef\xbf\xbdSIM", 6) == 0))
        return true;
    uint8_t narrow[SAMPLE_SIZE];
    size_t kept = 0;
    for (size_t i = 0; i < size; i++)
        if (sample[i] != 0 && sample[i] < 0xfe) narrow[kept++] = sample[i];
    return is_text_recording(narrow, kept);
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
    if (size >= 4 && memcmp(inner, "PK\x03\x04", 4) == 0) return FILE_GZIP_ZIP;
    return is_recording(inner, size) ? FILE_GZIP_RECORDING : FILE_GZIP;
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

bool unpacks_within_limits(uint64_t size, uint64_t packed, struct problem *problem)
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
    return unpacks_within_limits(unpacking->size, packed, unpacking->problem) &&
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

bool zip_may_hold(uint64_t files, struct problem *problem)
{
    return files <= MOST_MEMBERS ||
           FAIL(problem, VERDICT_UNUSABLE, "the zip archive is past the limit of %d files",
                MOST_MEMBERS);
}

/* In a zip that is cut short, minizip may find the list of another that is stored inside it. */
static bool has_own_list(unzFile zip, const char *path)
{
    char mark[4] = "";
    FILE *file = fopen(path, "rbe");
    bool is_own = file && fseeko(file, (off_t)unzGetOffset64(zip), SEEK_SET) == 0 &&
                  fread(mark, sizeof mark, 1, file) == 1 &&
                  (memcmp(mark, "PK\x01\x02", 4) == 0 || memcmp(mark, "PK\x05\x06", 4) == 0);
    if (file) fclose(file);
    return is_own;
}

static unzFile open_zip(const char *path, struct zip_contents *contents, struct problem *problem)
{
    unz_global_info64 info = {0};
    unzFile zip = unzOpen64(path);
    if (!zip || !has_own_list(zip, path)) {
        struct output whole = {0};
        bool has_all = false;
        if (zip) unzClose(zip);
        bool is_mended = zip_mend(path, &whole, &has_all, problem);
        output_close(&contents->copy);
        contents->copy = whole;
        contents->has_lost_files = !has_all;
        if (!is_mended) return NULL;
        zip = unzOpen64(whole.path);
    }
    if (!zip || unzGetGlobalInfo64(zip, &info) != UNZ_OK)
        problem_set(problem, VERDICT_UNUSABLE, "the zip archive is cut short or damaged");
    else if (zip_may_hold(info.number_entry, problem))
        return zip;
    if (zip) unzClose(zip);
    return NULL;
}

bool is_named_as_recording(const char *path)
{
    const char *base = base_name(path);
    const char *ending = strcasestr(base, ".simrec");
    /* macOS adds a ._ twin to every file. */
    return ending && strncmp(base, "._", 2) != 0 &&
           (!ending[7] || strcasecmp(ending + 7, ".gz") == 0);
}

static bool survey(const char *path, int depth, struct zip_contents *contents,
                   struct problem *problem);
static bool unpack_current(unzFile zip, const char *name, struct output *to,
                           struct problem *problem);

/* One that cannot be looked into counts, so that it fails and is not passed over. */
static bool inner_zip_counts(unzFile zip, int depth)
{
    struct problem ignored;
    struct output copy = {0};
    struct zip_contents inner = {0};
    bool counts = depth + 1 == MOST_WRAPPERS || !output_open_scratch(&copy, &ignored) ||
                  !unpack_current(zip, "", &copy, &ignored) ||
                  !survey(copy.path, depth + 1, &inner, &ignored) ||
                  words_count(&inner.names) > 0 || inner.has_lost_files;
    zip_contents_free(&inner);
    output_close(&copy);
    return counts;
}

/* What is named as a recording, or cannot be read, counts as one, so that its fault is reported. */
static enum file_kind kind_of_member(unzFile zip, const char *name, const unz_file_info64 *info)
{
    uint8_t sample[SAMPLE_SIZE];
    if (is_named_as_recording(name)) return FILE_RECORDING;
    if (info->uncompressed_size == 0) return FILE_OTHER;
    bool is_readable = !(info->flag & 1) &&
                       (info->compression_method == 0 || info->compression_method == Z_DEFLATED);
    if (!is_readable || unzOpenCurrentFile(zip) != UNZ_OK) return FILE_RECORDING;
    int size = unzReadCurrentFile(zip, sample, sizeof sample);
    unzCloseCurrentFile(zip);
    return size > 0 ? kind_of_sample(sample, (size_t)size) : FILE_RECORDING;
}

static bool list_recordings(unzFile zip, int depth, struct zip_contents *contents,
                            struct problem *problem)
{
    int status = unzGoToFirstFile(zip);
    bool is_empty = status != UNZ_OK;
    for (; status == UNZ_OK; status = unzGoToNextFile(zip)) {
        char name[ZIP_NAME_SIZE + 1] = "";
        unz_file_info64 info;
        if (unzGetCurrentFileInfo64(zip, &info, name, ZIP_NAME_SIZE, NULL, 0, NULL, 0) != UNZ_OK)
            break;
        enum file_kind kind = kind_of_member(zip, name, &info);
        bool is_archive = kind == FILE_ZIP || kind == FILE_GZIP_ZIP;
        if (is_archive ? !inner_zip_counts(zip, depth)
                       : kind != FILE_RECORDING && kind != FILE_GZIP_RECORDING)
            continue;
        if (words_has(&contents->names, name))
            return FAIL(problem, VERDICT_UNUSABLE, "the zip archive has two files named \"%s\"",
                        name);
        words_add(&contents->names, "%s", name);
        if (is_archive) words_add(&contents->archives, "%s", name);
    }
    if (contents->names.list.failed || contents->archives.list.failed) return FAIL_MEMORY(problem);
    return is_empty || status == UNZ_END_OF_LIST_OF_FILE ||
           FAIL(problem, VERDICT_UNUSABLE, "the zip archive's list of files is damaged");
}

static bool survey(const char *path, int depth, struct zip_contents *contents,
                   struct problem *problem)
{
    struct output *copy = &contents->copy;
    if (file_kind_of(path) == FILE_GZIP_ZIP &&
        !(output_open_scratch(copy, problem) && gzip_unpack(path, copy, problem)))
        return false;
    unzFile zip = open_zip(copy->is_open ? copy->path : path, contents, problem);
    if (!zip) return false;
    bool listed = list_recordings(zip, depth, contents, problem);
    unzClose(zip);
    return listed;
}

bool zip_survey(const char *path, struct zip_contents *contents, struct problem *problem)
{
    return survey(path, 0, contents, problem);
}

void zip_contents_free(struct zip_contents *contents)
{
    words_free(&contents->names);
    words_free(&contents->archives);
    output_close(&contents->copy);
}

static bool unpack_current(unzFile zip, const char *name, struct output *to,
                           struct problem *problem)
{
    struct unpacking unpacking = {output_sink(to), 0, problem};
    uint8_t block[BLOCK_SIZE];
    unz_file_info64 info = {0};
    unzGetCurrentFileInfo64(zip, &info, NULL, 0, NULL, 0, NULL, 0);
    if (!unpacks_within_limits(info.uncompressed_size, info.compressed_size, problem)) return false;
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

/* Goes to the file whose name is all of `name` up to a character `stop`, and returns that length;
 * or 0. unzLocateFile takes no name of over 255 bytes. */
static size_t go_to(unzFile zip, const char *name, char stop)
{
    for (int status = unzGoToFirstFile(zip); status == UNZ_OK; status = unzGoToNextFile(zip)) {
        char found[ZIP_NAME_SIZE + 1] = "";
        unzGetCurrentFileInfo64(zip, NULL, found, ZIP_NAME_SIZE, NULL, 0, NULL, 0);
        size_t length = strlen(found);
        if (strncmp(found, name, length) == 0 && name[length] == stop) return length;
    }
    return 0;
}

static bool unpack_picked(unzFile zip, struct zip_contents *contents, const char **member,
                          struct output *to, struct problem *problem)
{
    const char *name = *member;
    size_t length = name ? go_to(zip, name, '\0') : 0;
    if (name && (length > 0 || (length = go_to(zip, name, '#')) > 0)) {
        *member = name[length] ? name + length + 1 : NULL;
        return unpack_current(zip, name, to, problem);
    }
    if (!list_recordings(zip, 0, contents, problem)) return false;
    const struct words *names = &contents->names;
    const char *state = contents->has_lost_files ? "is cut short or damaged, and " : "";
    if (name && (words_count(names) != 1 || words_count(&contents->archives) != 1))
        return FAIL(problem, VERDICT_UNUSABLE, "the zip archive %shas no file \"%s\"", state, name);
    if (words_count(names) == 0)
        return FAIL(problem, VERDICT_UNUSABLE, "the zip archive %shas no recording in it", state);
    if (words_count(names) > 1)
        return FAIL_FOR(
            problem, REASON_SEVERAL_RECORDINGS, VERDICT_UNUSABLE,
            "the zip archive has several recordings; `simctl verify` takes them all, or add "
            "#%s or #%s to its name to pick one",
            words_at(names, 0), words_at(names, 1));
    go_to(zip, words_at(names, 0), '\0');
    return unpack_current(zip, words_at(names, 0), to, problem);
}

bool zip_unpack(const char *path, const char **member, struct output *to, struct problem *problem)
{
    struct zip_contents contents = {0};
    unzFile zip = open_zip(path, &contents, problem);
    bool ok = zip && unpack_picked(zip, &contents, member, to, problem);
    if (zip) unzClose(zip);
    zip_contents_free(&contents);
    return ok;
}
