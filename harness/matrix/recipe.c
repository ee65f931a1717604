#include "matrix/recipe.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "matrix/embedded.h"
#include "os/files.h"
#include "run/program/program.h"
#include "scenario/project.h"

static bool has_any_ending(const char *path, const char *const *endings)
{
    while (*endings && !ends_with(path, *endings)) endings++;
    return *endings != NULL;
}

bool is_cxx_source(const char *path)
{
    return has_any_ending(path, (const char *const[]){".cpp", ".cc", ".cxx", ".c++", ".C", NULL});
}

bool recipe_add_source(struct recipe *recipe, const char *path, enum verdict verdict,
                       struct problem *problem)
{
    struct stat status;
    if (has_any_ending(path, (const char *const[]){".h", ".hpp", ".hh", ".inl", NULL})) return true;
    if (!ends_with(path, ".c") && !is_cxx_source(path))
        return FAIL(problem, verdict, "%s is not a C or C++ source file", path);
    if (stat(path, &status) != 0)
        return FAIL(problem, VERDICT_UNUSABLE, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode)) return FAIL(problem, VERDICT_UNUSABLE, "%s is not a file", path);
    /* A compiler would take these for a flag, or for a file of flags. */
    struct file_path safe = path_format("%s%s", *path == '-' || *path == '@' ? "./" : "", path);
    if (words_has(&recipe->sources, safe.text)) return true;
    words_add(&recipe->sources, "%s", safe.text);
    recipe->has_cxx |= is_cxx_source(path);
    return !recipe->sources.list.failed || FAIL_MEMORY(problem);
}

static bool add_pattern(struct recipe *recipe, const char *pattern, struct problem *problem)
{
    if (access(pattern, F_OK) == 0)
        return recipe_add_source(recipe, pattern, VERDICT_UNUSABLE, problem);
    glob_t found;
    bool added = glob(pattern, GLOB_NOCHECK, NULL, &found) == 0 || FAIL_MEMORY(problem);
    for (size_t i = 0; added && i < found.gl_pathc; i++)
        added = recipe_add_source(recipe, found.gl_pathv[i], VERDICT_UNUSABLE, problem);
    globfree(&found);
    return added;
}

/* The command line's flags come last, so that they win. */
static bool take_project_game(struct recipe *recipe, const struct project *project,
                              const struct project_game *game, struct problem *problem)
{
    struct words cflags = {0};
    bool is_closed = words_split(&cflags, game->cflags);
    words_add_all(&cflags, &recipe->cflags);
    words_free(&recipe->cflags);
    recipe->cflags = cflags;
    if (!is_closed)
        return FAIL(problem, VERDICT_UNUSABLE, "%s: \"cflags\" leaves a quote open", project->file);
    if (!(recipe->folder = file_beside(project->file, ".")) ||
        (game->build && !(recipe->command = text_clone(game->build))))
        return FAIL_MEMORY(problem);
    if (game->build) recipe->has_cxx = strstr(game->build, "CXX") != NULL;
    for (size_t i = 0; i < game->source_count; i++)
        if (!add_pattern(recipe, game->sources[i], problem)) return false;
    return game->build || words_count(&recipe->sources) > 0 ||
           FAIL(problem, VERDICT_UNUSABLE, "%s: \"sources\" names no C or C++ file", project->file);
}

static bool has_builtin_sources(const char *game)
{
    const struct embedded_file *file = embedded_files;
    while (file->name && !embedded_is_game_source(file, game)) file++;
    return file->name != NULL;
}

bool recipe_complete(struct recipe *recipe, const char *game, const char *sim,
                     struct problem *problem)
{
    if (words_count(&recipe->sources) > 0) return true;
    struct project project;
    if (!project_find(&project, problem)) return false;
    const struct project_game *chosen = sim ? project_game(&project, sim) : NULL;
    const struct project_game *listed = chosen ? chosen : project_game(&project, game);
    const char *module = sim && !chosen ? sim : listed ? listed->sim : NULL;
    const char *name = module ? module : chosen ? chosen->name : game;
    bool found = false;
    if (listed && (listed->build || listed->source_count > 0))
        found = take_project_game(recipe, &project, listed, problem) &&
                (!module || (recipe->module = text_clone(module)) != NULL || FAIL_MEMORY(problem));
    else if (ends_with(name, ".lua"))
        problem_set(
            problem, VERDICT_USAGE,
            "--matrix builds C and C++ for other targets, and cannot take a Lua game; use `simctl "
            "check`, which tries it with the JIT on and off, and `simctl replay` on each machine");
    else if (has_builtin_sources(name))
        found = (recipe->builtin = text_clone(name)) != NULL || FAIL_MEMORY(problem);
    else
        found = FAIL_ASKING(
            problem, "--source", VERDICT_USAGE,
            "--matrix builds the game \"%.200s\" anew, so give its files with --source, or "
            "its \"sources\" or \"build\" in simctl.json",
            game);
    project_free(&project);
    return found;
}

bool files_hold(const struct words *paths, const char *bytes, size_t size)
{
    bool found = false;
    for (size_t i = 0; !found && i < words_count(paths); i++) {
        struct mapping file;
        struct problem ignored;
        if (!mapping_open(&file, words_at(paths, i), &ignored)) continue;
        found = file.size > 0 && memmem(file.data, file.size, bytes, size);
        mapping_close(&file);
    }
    return found;
}

bool recipe_has_own_loop(const struct recipe *recipe, bool otherwise)
{
    const char *sim = recipe->module;
    if (words_count(&recipe->sources) > 0)
        return files_hold(&recipe->sources, RECORDER_CALL "(", strlen(RECORDER_CALL "("));
    if (!sim) return otherwise;
    return access(sim, F_OK) == 0 ? program_is(sim) : otherwise && !ends_with(sim, ".so");
}

void recipe_free(struct recipe *recipe)
{
    words_free(&recipe->sources);
    words_free(&recipe->cflags);
    free(recipe->command);
    free(recipe->folder);
    free(recipe->builtin);
    free(recipe->module);
    *recipe = (struct recipe){0};
}
