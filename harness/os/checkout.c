#include "os/checkout.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "os/process.h"

void commit_around(const char *file, char *commit, size_t capacity)
{
    static const char *const arguments[] = {"git", "rev-parse", "--verify", "-q", "HEAD", NULL};
    char folder[PATH_MAX];
    struct buffer output = {0};
    text_copy(folder, sizeof folder, file);
    bool found =
        process_run(&(struct process_def){.arguments = arguments, .folder = dirname(folder)},
                    &output) == 0;
    text_copy(commit, capacity, found ? (const char *)output.data : "");
    commit[strcspn(commit, "\n")] = '\0';
    buffer_free(&output);
}
