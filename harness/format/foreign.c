#include "format/foreign.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "format/chunk.h"
#include "format/header.h"

static bool starts_with(const uint8_t *bytes, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static bool has_tag(const uint8_t *bytes, size_t size, const char *lower_case_tag)
{
    char text[FOREIGN_SAMPLE_SIZE + 1] = {0};
    for (size_t i = 0; i < size && i < FOREIGN_SAMPLE_SIZE; i++) text[i] = (char)tolower(bytes[i]);
    return strstr(text, lower_case_tag) != NULL;
}

static const char *kind_of_text(const uint8_t *bytes, size_t size)
{
    size_t at = starts_with(bytes, size, "\xef\xbb\xbf") ? 3 : 0;
    while (at < size && isspace(bytes[at])) at++;
    if (at == size) return NULL;
    if (bytes[at] == '{' || bytes[at] == '[') return "JSON";
    if (bytes[at] != '<') return NULL;
    bool is_html = has_tag(bytes, size, "html") || has_tag(bytes, size, "<head") ||
                   has_tag(bytes, size, "<body");
    return is_html ? "an HTML page" : "XML or an HTML page";
}

static const char *kind_of_file(const uint8_t *bytes, size_t size)
{
    static const uint8_t zeros[FOREIGN_SAMPLE_SIZE] = {0};
    static const struct {
        const char *prefix, *kind;
    } known[] = {
        {"PK\x03\x04", "a zip archive"}, {"PK\x05\x06", "a zip archive"},
        {"\x1f\x8b", "gzip data"},       {"\177ELF", "a program or a module"},
        {"\xff\xfe", "UTF-16 text"},     {"\xfe\xff", "UTF-16 text"},
    };
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++)
        if (starts_with(bytes, size, known[i].prefix)) return known[i].kind;
    if (memcmp(bytes, zeros, size < sizeof zeros ? size : sizeof zeros) == 0)
        return "zeros where its header should be";
    return kind_of_text(bytes, size);
}

/* Text mode changes line ends, clears the top bit, or re-encodes the first byte as two or three. */
static bool is_mangled(const uint8_t *bytes, size_t size)
{
    if (size < FILE_MAGIC_SIZE || (bytes[0] < 0x80 && bytes[0] != (0x89 & 0x7f))) return false;
    for (size_t at = 1; at <= 3; at++)
        if (starts_with(bytes + at, size - at, "SIM\r") ||
            starts_with(bytes + at, size - at, "SIM\n"))
            return true;
    return false;
}

void foreign_explain(const uint8_t *sample, size_t size, struct problem *problem)
{
    const char *kind = size > 0 ? kind_of_file(sample, size) : NULL;
    bool is_pointer = size > 0 && starts_with(sample, size, "version https://git-lfs");
    if (size == 0)
        problem_set(problem, VERDICT_UNUSABLE, "the file is empty");
    else if (starts_with(sample, size, FILE_MAGIC))
        problem_set(problem, VERDICT_UNUSABLE, "the file is a binary recording, not its text form");
    else if (is_mangled(sample, size))
        problem_set(problem, VERDICT_UNUSABLE,
                    "the recording is damaged at its start, as by a copy in text mode");
    else if (is_pointer)
        problem_set(problem, VERDICT_UNUSABLE,
                    "the file is not a recording: it is a Git LFS pointer");
    else if (kind)
        problem_set(problem, VERDICT_UNUSABLE, "the file is not a recording: it is %s", kind);
    else
        problem_set(problem, VERDICT_UNUSABLE, "the file is not a recording");
    if (is_pointer) problem_hint(problem, REASON_LFS_POINTER, NULL);
}

void foreign_explain_version(uint64_t version, struct problem *problem)
{
    problem_set(problem, VERDICT_UNUSABLE,
                "the recording has a newer format, version %" PRIu64
                ", and this simctl reads up to version %d",
                version, FORMAT_VERSION);
}
