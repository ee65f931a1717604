#include "installed.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "library.h"

enum { PROBE_TIMEOUT_S = 3 };

/* Adds the libraries in folder/pattern. The folder is taken literally. */
static void list_folder(glob_t *files, const char *folder, size_t length, const char *pattern)
{
    char escaped[PATH_MAX];
    size_t size = 0;
    if (length == 0 || 2 * length + strlen(pattern) + sizeof "/*.so" > sizeof escaped) return;
    for (size_t i = 0; i < length; i++) {
        if (strchr("\\*?[", folder[i])) escaped[size++] = '\\';
        escaped[size++] = folder[i];
    }
    snprintf(escaped + size, sizeof escaped - size, "%s/*.so", pattern);
    glob(escaped, files->gl_pathv ? GLOB_APPEND : 0, NULL, files);
}

static void list_under(glob_t *files, const char *folder, const char *pattern)
{
    if (folder) list_folder(files, folder, strlen(folder), pattern);
}

/* In order of preference. */
static void list_cores(glob_t *files)
{
    static const char *const prefixes[] = {"/usr/local", "/usr"};
    const char *list = getenv("LIBRETRO_PATH");
    while (list && *list) {
        size_t length = strcspn(list, ":");
        list_folder(files, list, length, "");
        list += length + (list[length] == ':');
    }
    const char *config = getenv("XDG_CONFIG_HOME");
    if (config && config[0])
        list_under(files, config, "/retroarch/cores");
    else
        list_under(files, getenv("HOME"), "/.config/retroarch/cores");
    list_under(files, getenv("HOME"), "/.var/app/org.libretro.RetroArch/config/retroarch/cores");
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        list_under(files, prefixes[i], "/lib/*-linux-*/libretro");
        list_under(files, prefixes[i], "/lib64/libretro");
        list_under(files, prefixes[i], "/lib/libretro");
    }
}

/* "/cores/bsnes_mercury_libretro.so" is "bsnes-mercury". */
static void file_slug(const char *path, char slug[CORE_NAME_SIZE])
{
    char name[CORE_NAME_SIZE];
    snprintf(name, sizeof name, "%s", strrchr(path, '/') + 1);
    char *suffix = strstr(name, "_libretro");
    if (!suffix) suffix = strrchr(name, '.');
    if (suffix) *suffix = '\0';
    core_slug(name, slug);
}

static _Noreturn void report_slug(const char *path, int output)
{
    /* The parent's handlers would take a broken core's death for the game's. */
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    alarm(PROBE_TIMEOUT_S);
    struct core_library library = {0};
    struct retro_error ignored;
    bool reported = core_library_open(&library, path, false, &ignored) &&
                    write(output, library.facts.slug, CORE_NAME_SIZE) == CORE_NAME_SIZE;
    _exit(reported ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Asks a core its name, in a process of its own: loading a library runs its code, which may crash,
 * or change the floating-point mode under the core that is wanted. False if it does not load. */
static bool own_slug(const char *path, char slug[CORE_NAME_SIZE])
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return false;
    pid_t child = fork();
    if (child == 0) report_slug(path, ends[1]);
    close(ends[1]);
    bool answered = TEMP_FAILURE_RETRY(read(ends[0], slug, CORE_NAME_SIZE)) == CORE_NAME_SIZE;
    close(ends[0]);
    if (child > 0) TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return answered;
}

static bool file_is_named(const char *path, const char *wanted)
{
    char slug[CORE_NAME_SIZE];
    file_slug(path, slug);
    return strcmp(slug, wanted) == 0;
}

static bool core_is_named(const char *path, const char *wanted)
{
    char slug[CORE_NAME_SIZE];
    return own_slug(path, slug) && strcmp(slug, wanted) == 0;
}

/* A core's own name is what recordings hold, so it outranks another core's file name. */
static const char *choose(const glob_t *files, const char *wanted)
{
    const char *by_file = NULL;
    for (size_t i = 0; i < files->gl_pathc; i++) {
        const char *path = files->gl_pathv[i];
        if (!file_is_named(path, wanted)) continue;
        if (core_is_named(path, wanted)) return path;
        if (!by_file) by_file = path;
    }
    for (size_t i = 0; i < files->gl_pathc; i++) {
        const char *path = files->gl_pathv[i];
        if (!file_is_named(path, wanted) && core_is_named(path, wanted)) return path;
    }
    return by_file;
}

static void explain_absence(const glob_t *files, const char *name, struct retro_error *error)
{
    char names[480] = "";
    for (size_t i = 0; i < files->gl_pathc; i++) {
        char slug[CORE_NAME_SIZE];
        file_slug(files->gl_pathv[i], slug);
        bool is_repeat = false;
        for (size_t j = 0; j < i; j++) is_repeat |= file_is_named(files->gl_pathv[j], slug);
        if (is_repeat) continue;
        size_t length = strlen(names);
        bool fits = length + strlen(slug) + sizeof ", , ..." <= sizeof names;
        snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "",
                 fits ? slug : "...");
        if (!fits) break;
    }
    (void)REFUSE(error, "no libretro core named \"%.100s\" is installed (installed: %s)", name,
                 names[0] ? names : "none");
}

bool installed_core_find(const char *name, char path[PATH_MAX], struct retro_error *error)
{
    glob_t files = {0};
    list_cores(&files);
    char wanted[CORE_NAME_SIZE];
    core_slug(name, wanted);
    const char *found = wanted[0] && !strchr(name, '/') ? choose(&files, wanted) : NULL;
    if (found)
        snprintf(path, PATH_MAX, "%s", found);
    else
        explain_absence(&files, name, error);
    globfree(&files);
    return found != NULL;
}

void installed_cores_each(void (*visit)(void *context, const char *name, const char *path),
                          void *context)
{
    glob_t files = {0};
    list_cores(&files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char slug[CORE_NAME_SIZE];
        file_slug(files.gl_pathv[i], slug);
        visit(context, slug, files.gl_pathv[i]);
    }
    globfree(&files);
}
