/* Builds with a shell command: the game's own from simctl.json, or a user's target's. The command
 * learns all from its environment, and nothing of a recording goes into either. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "matrix/build_flags.h"
#include "matrix/embedded.h"
#include "matrix/go_between.h"
#include "matrix/stamp.h"

/* A shell splits a variable at spaces, so what may have them goes by a link in the build's folder.
 */
static void add_links(const char *folder, const struct words *paths, struct words *links)
{
    for (size_t i = 0; i < words_count(paths); i++) {
        const char *path = words_at(paths, i);
        const char *ending = strrchr(path, '.');
        struct file_path link = path_format("%s/link-%zu%s", folder, words_count(links), ending);
        bool is_plain = !strpbrk(path, " \t\n*?[");
        words_add(links, "%s", is_plain || symlink(path, link.text) != 0 ? path : link.text);
    }
}

static void set_variable(struct words *environment, const char *name, struct words *values)
{
    words_add_variable(environment, name, values);
    words_free(values);
}

static bool prepare_game_command(const struct build_def *def, const char *kit,
                                 struct words *environment, struct problem *problem)
{
    const struct target *target = def->target;
    struct words values = {0};
    for (int is_cxx = 0; is_cxx < 2; is_cxx++) {
        target_words(target, is_cxx && target->cxx ? target->cxx : target->cc, &values);
        set_variable(environment, is_cxx ? "CXX" : "CC", &values);
        build_compile_flags(def, kit, is_cxx, &values);
        words_add(&values, "-include");
        words_add(&values, "%s", stamp_header(def->folder).text);
        set_variable(environment, is_cxx ? "CXXFLAGS" : "CFLAGS", &values);
    }
    struct objects objects = {.shop = def->shop, .folder = def->folder};
    bool built = build_support(def, &objects, problem);
    add_links(def->folder, &objects.paths, &values);
    words_free(&objects.paths);
    build_link_flags(def, &values);
    set_variable(environment, "LDFLAGS", &values);
    words_add(environment, "LDLIBS=-lm");
    words_add(environment, "MAKEFLAGS=B");
    return built && stamp_write_header(def->folder, problem) &&
           go_between_install(def, environment, problem);
}

static void prepare_target_command(const struct build_def *def, const char *kit,
                                   struct words *environment)
{
    const struct recipe *recipe = def->shop->recipe;
    struct words values = {0};
    for (size_t i = 0; i < words_count(&recipe->sources); i++) {
        const char *source = words_at(&recipe->sources, i);
        bool is_carried = starts_with(source, def->shop->kit.text);
        words_add(&values, "%s%s", is_carried ? kit : "",
                  source + (is_carried ? strlen(def->shop->kit.text) : 0));
    }
    set_variable(environment, "SOURCES", &values);
    for (const struct embedded_file *file = embedded_files; file->name; file++)
        if (embedded_is_runner_source(file, build_runner_kind(def)))
            words_add(&values, "%s/%s", kit, file->name);
    build_shims(def, kit, &values);
    set_variable(environment, "RUNNER_SOURCES", &values);
    build_compile_flags(def, kit, recipe->has_cxx, &values);
    set_variable(environment, "CFLAGS", &values);
    words_add(environment, "RUNNER_CFLAGS=-I%s -I%s/include %s", kit, kit,
              embedded_runner_flags(build_runner_kind(def)));
    build_link_flags(def, &values);
    set_variable(environment, "LDFLAGS", &values);
}

/* A command that does not know of $BUILD_DIR may build in place, so only one runs at a time. */
static bool run_shell(const struct build_def *def, const char *command,
                      const struct words *environment, struct problem *problem)
{
    int lock = -1;
    if (!strstr(command, "BUILD_DIR") && !def->target->command &&
        (lock = file_lock(path_format("%s/tree.lock", def->shop->scratch.text).text, problem)) < 0)
        return false;
    struct words arguments = {0};
    words_split(&arguments, "/bin/sh -e -c");
    words_add(&arguments, "%s", command);
    bool built = run_build_step(def->shop, &arguments, environment, problem);
    words_free(&arguments);
    if (lock >= 0) close(lock);
    return built;
}

bool build_by_command(const struct build_def *def, struct build *build, struct problem *problem)
{
    const char *own = def->shop->recipe->command;
    const char *program = build->program.text;
    if (own && def->target->command)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "the game and the target each have a whole build command; give the target just "
                    "its compiler");
    struct file_path kit = path_format("%s/kit", def->folder);
    struct file_path build_dir = path_format("%s/build", def->folder);
    if (symlink(def->shop->kit.text, kit.text) != 0 || mkdir(build_dir.text, 0777) != 0)
        return FAIL(problem, VERDICT_ERROR, "cannot write in %s: %s", def->folder, strerror(errno));
    struct words environment = {0};
    words_add(&environment, "OUTPUT=%s", program);
    words_add(&environment, "BUILD_DIR=%s", build_dir.text);
    words_add(&environment, "SIMCTL_TARGET=%s", def->target->name);
    if (!own) prepare_target_command(def, kit.text, &environment);
    bool built = (!own || prepare_game_command(def, kit.text, &environment, problem)) &&
                 run_shell(def, own ? own : def->target->command, &environment, problem);
    words_free(&environment);
    if (built && access(program, R_OK) != 0)
        return FAIL(problem, VERDICT_UNUSABLE, "the build command left no program at $OUTPUT");
    build->is_cached = go_between_compiled_nothing(def->folder);
    return built && (!own || stamp_check(def->folder, program, problem));
}
