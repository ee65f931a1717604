#include "format/stream.h"

static bool read_stdio(void *file, void *data, size_t size, size_t *got, struct problem *problem)
{
    *got = fread(data, 1, size, file);
    return !ferror((FILE *)file) || FAIL(problem, VERDICT_UNUSABLE, "a file cannot be read");
}

struct source stdio_source(FILE *file)
{
    return (struct source){file, read_stdio};
}
