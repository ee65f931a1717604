#include "run/program/program.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "debuginfo/debuginfo.h"
#include "debuginfo/elf_kind.h"
#include "embed/driver.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/process.h"
#include "run/sanitizer.h"

static bool starts_as(const char *path, const char magic[2])
{
    char start[2] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    bool matches = read(file, start, sizeof start) == 2 && memcmp(start, magic, 2) == 0;
    close(file);
    return matches;
}

bool program_is(const char *path)
{
    return starts_as(path, "#!") || starts_as(path, "MZ") || elf_kind_of(path) != ELF_OTHER;
}

static bool holds_recorder(const char *path)
{
    struct mapping file;
    struct problem unheard;
    bool holds = mapping_open(&file, path, &unheard) && file.size > 0 &&
                 memmem(file.data, file.size, DRIVER_VARIABLE, strlen(DRIVER_VARIABLE));
    mapping_close(&file);
    return holds;
}

/* Where the libraries cannot be listed, any of them may. */
static bool a_library_holds_recorder(const char *path)
{
    static const char arrow[] = " => ";
    struct buffer listing = {0};
    const char *const arguments[] = {"ldd", "--", path, NULL};
    bool holds = process_run(&(struct process_def){.arguments = arguments}, &listing) != 0;
    char *rest = (char *)listing.data;
    for (char *line = NULL; !holds && (line = strsep(&rest, "\n")) != NULL;) {
        char *library = strstr(line, arrow);
        char *address = strrchr(line, '(');
        if (address && address > line) address[-1] = '\0';
        holds = holds_recorder(library ? library + strlen(arrow) : line + strspn(line, "\t "));
    }
    buffer_free(&listing);
    return holds;
}

bool program_admits(const char *path, struct problem *problem)
{
    enum elf_kind kind = elf_kind_of(path);
    if (kind == ELF_FOREIGN_PROGRAM || starts_as(path, "MZ"))
        return FAIL(problem, VERDICT_UNUSABLE,
                    "%s is a program for another kind of machine; `simctl compare --matrix` builds "
                    "and runs those, and so does the recorder's `play_path`",
                    path);
    if (access(path, X_OK) != 0)
        return FAIL(problem, VERDICT_UNUSABLE, "%s may not be run; try chmod +x", path);
    if (kind == ELF_STATIC_PROGRAM)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "%s is linked statically, so simctl cannot drive it; link it without -static",
                    path);
    if (kind == ELF_OTHER || holds_recorder(path) || a_library_holds_recorder(path)) return true;
    return FAIL(problem, VERDICT_UNUSABLE,
                "%s never calls the recorder, or has it with SIMCTL_NO_DRIVER; add the calls that "
                "<simctl/recorder.h> shows. If they are in a plug-in, give --sim a script that "
                "starts the game",
                path);
}

bool program_find_agent(char path[PATH_MAX], struct problem *problem)
{
    static const char *const places[] = {AGENT_NAME, "../lib/simctl/" AGENT_NAME};
    struct file_path folder = own_folder();
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        text_copy(path, PATH_MAX, folder.text);
        text_append(path, PATH_MAX, "%s", places[i]);
        if (access(path, R_OK) == 0) return true;
    }
    return FAIL(problem, VERDICT_ERROR,
                "a game with its own loop needs " AGENT_NAME
                ", which is neither in %s nor in ../lib/simctl; install simctl again",
                folder.text);
}

void program_set_environment(const char *agent)
{
    setenv(DRIVER_VARIABLE, agent, true);
    /* A game that opens its window regardless gets one that nobody sees or hears. */
    setenv("SDL_VIDEODRIVER", "dummy", false);
    setenv("SDL_AUDIODRIVER", "dummy", false);
    sanitizer_set_for_program();
}
