#include "matrix/embedded.h"

#include <string.h>

#include "base/hash.h"
#include "matrix/files.h"

static bool is_extra(const char *name)
{
    return starts_with(name, "sim/") || starts_with(name, "runner/shims/") ||
           ends_with(name, ".cjs");
}

bool embedded_is_runner_source(const struct embedded_file *file)
{
    return ends_with(file->name, ".c") && !is_extra(file->name);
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
        if (!everything && is_extra(file->name)) continue;
        struct file_path path = path_format("%s/%s", folder, file->name);
        FILE *out = file_create(path.text, problem);
        if (!out) return false;
        if (embedded_is_runner_source(file))
            fputs("#include \"../names.h\" /* keeps these names apart from the game's */\n\n", out);
        fputs(file->text, out);
        if (!file_finish(out, path.text, problem)) return false;
    }
    return true;
}
