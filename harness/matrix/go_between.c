#include "matrix/go_between.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "matrix/stamp.h"
#include "os/job.h"

static bool write_script(const struct build_def *def, const char *command, struct problem *problem)
{
    static const char script[] =
        "#!/bin/sh\nexec \"${0%/*}/../simctl\" " GO_BETWEEN_FLAG " \"$0\" \"$@\"\n";
    struct words words = {0};
    target_words(def->target, command, &words);
    bool is_on_path = words_count(&words) > 0 && program_exists(words_at(&words, 0)) &&
                      !strchr(words_at(&words, 0), '/');
    struct file_path path =
        path_format("%s/bin/%s", def->folder, is_on_path ? words_at(&words, 0) : "");
    words_free(&words);
    if (!is_on_path) return true;
    if (!file_write(path.text, script, strlen(script), problem)) return false;
    chmod(path.text, 0700);
    return true;
}

bool go_between_install(const struct build_def *def, struct words *environment,
                        struct problem *problem)
{
    const char *path = getenv("PATH");
    if (!path || strchr(def->folder, ':')) return true;
    if (symlink(path_format("/proc/%d/exe", (int)getpid()).text,
                path_format("%s/simctl", def->folder).text) != 0 ||
        symlink(def->shop->cache.text, path_format("%s/cache", def->folder).text) != 0)
        return FAIL(problem, VERDICT_ERROR, "cannot write in %s: %s", def->folder, strerror(errno));
    words_add(environment, "PATH=%s/bin:%s", def->folder, path);
    return write_script(def, def->target->cc, problem) &&
           write_script(def, def->target->cxx, problem);
}

bool go_between_compiled_nothing(const char *folder)
{
    return access(path_format("%s/reused", folder).text, F_OK) == 0 &&
           access(path_format("%s/compiled", folder).text, F_OK) != 0;
}

static void leave_mark(const char *folder, const char *name)
{
    struct problem ignored;
    file_write(path_format("%s/%s", folder, name).text, "", 0, &ignored);
}

/* One call of the compiler, taken apart. */
struct call {
    const char *folder;    /* the build's */
    struct words whole;    /* the compiler's name, and all its arguments */
    struct words compiler; /* the same without inputs and output */
    struct buffer sources; /* of size_t: where they are in `whole` */
    const char *output;
    bool is_understood;
};

static bool starts_with_any(const char *word, const char *const *starts)
{
    while (*starts && !starts_with(word, *starts)) starts++;
    return *starts != NULL;
}

/* These make something other than a plain object, or read or write files that no key covers. */
static bool is_beyond_cache(const char *flag)
{
    static const char *const starts[] = {"@",
                                         "-x",
                                         "-flto",
                                         "-save-temps",
                                         "-fprofile",
                                         "-fauto-profile",
                                         "-fbranch-prob",
                                         "--coverage",
                                         "-ftest-coverage",
                                         "-gsplit-dwarf",
                                         "-include-pch",
                                         "-fplugin",
                                         "-fmodule",
                                         "-fsyntax-only",
                                         "-fdump",
                                         "-fstack-usage",
                                         "-emit-",
                                         "-Xclang",
                                         "-Wp,",
                                         "-Wa,",
                                         "-###",
                                         "--output",
                                         "-specs",
                                         NULL};
    static const char *const whole[] = {"-", "-E", "-S", "-M", "-MM", "-v", NULL};
    for (size_t i = 0; whole[i]; i++)
        if (strcmp(flag, whole[i]) == 0) return true;
    return starts_with_any(flag, starts) || (starts_with(flag, "-o") && flag[2]);
}

static bool takes_value(const char *flag)
{
    static const char *const flags[] = {
        "-I",       "-D",       "-U",       "-L",         "-l",        "-B",        "-include",
        "-imacros", "-isystem", "-iquote",  "-idirafter", "-isysroot", "--sysroot", "-MF",
        "-MT",      "-MQ",      "-Xlinker", "--param",    "-target",   NULL};
    size_t i = 0;
    while (flags[i] && strcmp(flag, flags[i]) != 0) i++;
    return flags[i] != NULL;
}

static void take_apart(struct call *call)
{
    size_t count = words_count(&call->whole);
    call->is_understood = true;
    words_add(&call->compiler, "%s", words_at(&call->whole, 0));
    for (size_t i = 1; i < count; i++) {
        const char *word = words_at(&call->whole, i);
        if (is_beyond_cache(word)) {
            call->is_understood = false;
        } else if (strcmp(word, "-o") == 0) {
            call->output = words_at(&call->whole, ++i);
        } else if (*word == '-') {
            if (strcmp(word, "-c") != 0) words_add(&call->compiler, "%s", word);
            if (takes_value(word) && ++i < count)
                words_add(&call->compiler, "%s", words_at(&call->whole, i));
        } else if (ends_with(word, ".c") || is_cxx_source(word)) {
            buffer_append(&call->sources, &i, sizeof i);
        } else {
            call->is_understood &=
                !words_has(&call->whole, "-c") &&
                (ends_with(word, ".o") || ends_with(word, ".a") || ends_with(word, ".so"));
        }
    }
    call->is_understood &= !call->sources.failed && !call->compiler.list.failed;
}

static struct file_path with_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return path_format("%.*s%s",
                       (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path)), path,
                       ending);
}

/* The preprocessor's run for the key writes the list of headers too, once it is told where. */
static bool place_dependencies(struct call *call, bool links)
{
    struct words *compiler = &call->compiler;
    if (!words_has(compiler, "-MD") && !words_has(compiler, "-MMD")) return true;
    if (links || !call->output) return false;
    bool has_file = false;
    bool has_target = false;
    for (size_t i = 0; i < words_count(compiler); i++) {
        has_file |= starts_with(words_at(compiler, i), "-MF");
        has_target |=
            starts_with(words_at(compiler, i), "-MT") || starts_with(words_at(compiler, i), "-MQ");
    }
    if (!has_file) words_add(compiler, "-MF%s", with_ending(call->output, ".d").text);
    if (!has_target) words_add(compiler, "-MQ%s", call->output);
    return true;
}

/* For a call that links too, each source gives way to its object. */
static bool fetch_objects(struct call *call, struct objects *objects, bool links)
{
    struct problem ignored;
    for (size_t i = 0; i < BUFFER_COUNT(call->sources, size_t); i++) {
        char **source =
            BUFFER_ITEMS(call->whole.list, char *) + BUFFER_ITEMS(call->sources, size_t)[i];
        struct file_path object = links ? path_format("%s/stamped-%zu.o", objects->folder, i)
                                  : call->output ? path_format("%s", call->output)
                                                 : with_ending(base_name(*source), ".o");
        if (!objects_add(objects, &call->compiler, *source, true, &ignored) ||
            objects->paths.list.failed ||
            !stamp_copy(call->folder, words_at(&objects->paths, i), object.text, &ignored))
            return false;
        char *copy = links ? strdup(object.text) : NULL;
        if (!copy) continue;
        free(*source);
        *source = copy;
    }
    return true;
}

/* Returns whether nothing is left for the compiler to do. If a file does not compile, the compiler
 * is left to say why. */
static bool use_cache(struct call *call)
{
    size_t sources = BUFFER_COUNT(call->sources, size_t);
    bool links = !words_has(&call->whole, "-c");
    if (sources == 0 || !words_has(&call->whole, stamp_header(call->folder).text)) return false;
    char here[PATH_MAX];
    struct recipe recipe = {.folder = getcwd(here, sizeof here)};
    struct workshop shop = {.recipe = &recipe,
                            .cache = path_format("%s/cache", call->folder),
                            .within_build = call->folder};
    struct file_path folder = path_format("%s/call-XXXXXX", call->folder);
    struct objects objects = {.shop = &shop, .folder = mkdtemp(folder.text)};
    bool fetched = call->is_understood && (links || !call->output || sources == 1) &&
                   recipe.folder && objects.folder && place_dependencies(call, links) &&
                   fetch_objects(call, &objects, links);
    leave_mark(call->folder, fetched && !objects.has_compiled ? "reused" : "compiled");
    words_free(&objects.paths);
    return fetched && !links;
}

/* Takes the scripts' folder out of PATH, wherever the build has put it by now. */
static void leave_path(const char *scripts)
{
    struct buffer rest = {0};
    for (const char *path = getenv("PATH"); path && *path;) {
        size_t length = strcspn(path, ":");
        size_t size = length + (path[length] == ':');
        if (length != strlen(scripts) || memcmp(path, scripts, length) != 0)
            buffer_append(&rest, path, size);
        path += size;
    }
    if (buffer_append(&rest, "", 1)) setenv("PATH", (const char *)rest.data, true);
    buffer_free(&rest);
}

int go_between_serve(char **arguments)
{
    const char *name = arguments[0] ? strrchr(arguments[0], '/') : NULL;
    if (!name) return PROCESS_NOT_STARTED;
    struct file_path folder = path_format("%.*s", (int)(name - arguments[0]), arguments[0]);
    if (!ends_with(folder.text, "/bin")) return PROCESS_NOT_STARTED;
    leave_path(folder.text);
    *strrchr(folder.text, '/') = '\0';
    struct call call = {.folder = folder.text};
    words_add(&call.whole, "%s", name + 1);
    while (*++arguments) words_add(&call.whole, "%s", *arguments);
    bool is_done = false;
    if (!call.whole.list.failed) {
        take_apart(&call);
        is_done = use_cache(&call);
        if (!is_done) execvp(name + 1, BUFFER_ITEMS(call.whole.list, char *));
    }
    words_free(&call.whole);
    words_free(&call.compiler);
    buffer_free(&call.sources);
    return is_done ? 0 : PROCESS_NOT_STARTED;
}
