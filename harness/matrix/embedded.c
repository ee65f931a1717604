#include "matrix/embedded.h"

#include <string.h>

#include "base/hash.h"
#include "os/files.h"

static bool is_extra(const char *name)
{
    return starts_with(name, "sim/") || starts_with(name, "runner/shims/") ||
           ends_with(name, ".cjs");
}

static bool is_for_loops(const char *name)
{
    return starts_with(name, "embed/") || strcmp(name, "runner/own_loop.c") == 0;
}

bool embedded_is_runner_source(const struct embedded_file *file, enum runner_kind kind)
{
    const char *name = file->name;
    if (!ends_with(name, ".c") || is_extra(name)) return false;
    if (kind == RUNNER_RECORDER) return !starts_with(name, "runner/");
    return kind == RUNNER_FOR_LOOP ? strcmp(name, "runner/main.c") != 0 : !is_for_loops(name);
}

const char *embedded_runner_flags(enum runner_kind kind)
{
    static const char *const flags[] = {[RUNNER_WITH_MAIN] = "-DSIMCTL_NO_TABLE",
                                        [RUNNER_FOR_LOOP] =
                                            "-DSIMCTL_NO_PLATFORM -DSIMCTL_LINKED_DRIVER",
                                        [RUNNER_RECORDER] = "-pthread"};
    return flags[kind];
}

bool embedded_is_game_source(const struct embedded_file *file, const char *game)
{
    return starts_with(file->name, path_format("sim/%s/", game).text) &&
           ends_with(file->name, ".c");
}

uint64_t embedded_hash(void)
{
    uint64_t hash = 0;
    for (const struct embedded_file *file = embedded_files; file->name; file++) {
        hash = hash_bytes_seeded(file->name, strlen(file->name), hash);
        hash = hash_bytes_seeded(file->text, strlen(file->text), hash);
    }
    return hash;
}

bool embedded_write(const char *folder, bool everything, struct problem *problem)
{
    for (const struct embedded_file *file = embedded_files; file->name; file++) {
        if (!everything && (is_extra(file->name) || is_for_loops(file->name))) continue;
        struct file_path path = path_format("%s/%s", folder, file->name);
        FILE *out = file_create(path.text, problem);
        if (!out) return false;
        if (ends_with(file->name, ".c") && !is_extra(file->name))
            fputs("#include \"../names.h\" /* keeps these names apart from the game's */\n\n", out);
        fputs(file->text, out);
        if (!file_finish(out, path.text, problem)) return false;
    }
    return true;
}
