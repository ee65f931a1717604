#include "run/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool read_file(void *file, void *data, size_t size, size_t *got, struct problem *problem)
{
    *got = fread(data, 1, size, file);
    return !ferror(file) || FAIL(problem, VERDICT_UNUSABLE, "cannot read it: %s", strerror(errno));
}

/* A file is known by what is in it. Of the two forms, only text starts with one of these. */
static bool starts_as_text(FILE *file)
{
    int first = getc(file);
    if (first == EOF) {
        clearerr(file);
        return false;
    }
    ungetc(first, file);
    return first != 0 && strchr("{ \t\r\n\xef", first);
}

bool recording_open(struct recording *recording, const char *path, struct problem *problem)
{
    bool piped = strcmp(path, "-") == 0;
    *recording = (struct recording){.name = piped ? "standard input" : path};
    /* A copy, since a child's own standard input is closed to the game. */
    FILE *file = piped ? fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "rb") : fopen(path, "rbe");
    if (!file)
        return FAIL(problem, VERDICT_UNUSABLE, "cannot open %s: %s", recording->name,
                    strerror(errno));
    recording->file = file;
    struct source source = {file, read_file};
    if (starts_as_text(file))
        recording->text = jsonl_reader_open(source, problem);
    else
        recording->reader = reader_open(source, zlib_codec(), problem);
    if (recording->text) recording->header = jsonl_reader_header(recording->text);
    if (recording->reader) recording->header = reader_header(recording->reader);
    if (recording->header) return true;
    problem_prefix(problem, "%s: ", recording->name);
    recording_close(recording);
    return false;
}

const struct entry *recording_next(struct recording *recording, struct problem *problem)
{
    const struct entry *entry = recording->peeked;
    recording->peeked = NULL;
    if (entry) return entry;
    entry = recording->reader ? reader_next(recording->reader, problem)
                              : jsonl_reader_next(recording->text, problem);
    if (!entry) problem_prefix(problem, "%s: ", recording->name);
    return entry;
}

bool recording_unpack(struct recording *recording, struct problem *problem)
{
    if (!recording->reader || reader_unpack(recording->reader, problem)) return true;
    problem_prefix(problem, "%s: ", recording->name);
    return false;
}

const struct entry *recording_peek(struct recording *recording, struct problem *problem)
{
    return recording->peeked = recording_next(recording, problem);
}

static const struct entry *play_next(void *recording, struct problem *problem)
{
    return recording_next(recording, problem);
}

static bool play_unpack(void *recording, struct problem *problem)
{
    return recording_unpack(recording, problem);
}

struct playback recording_playback(struct recording *recording)
{
    return (struct playback){recording->header, recording, play_next, play_unpack};
}

void recording_close(struct recording *recording)
{
    if (recording->reader) reader_free(recording->reader);
    if (recording->text) jsonl_reader_free(recording->text);
    if (recording->file) fclose(recording->file);
    memset(recording, 0, sizeof *recording);
}
