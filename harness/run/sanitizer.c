#include "run/sanitizer.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"
#include "debuginfo/imports.h"
#include "os/machine.h"
#include "os/paths.h"
#include "os/process.h"

/* Set for a restart: the runtime that it preloads, and what LD_PRELOAD was before. */
#define RESTART_VARIABLE "SIMCTL_SANITIZER"
#define PRELOAD_VARIABLE "SIMCTL_PRELOAD"

/* A report must end in abort, whose stack simctl reads. Leaks are no crash; `check` lists them. */
#define COMMON_OPTIONS "halt_on_error=1:abort_on_error=1:print_summary=1:handle_abort=0"
#define ASAN_OPTIONS COMMON_OPTIONS ":detect_leaks=0:verify_asan_link_order=0"
#define UBSAN_OPTIONS COMMON_OPTIONS ":report_error_type=1"

static const char summary_prefix[] = "SUMMARY: ";
static const char name_suffix[] = "Sanitizer: ";

/* What a module asks for. */
struct needs {
    bool asan, ubsan;
    char asan_library[PATH_MAX], ubsan_library[PATH_MAX]; /* where it names them itself */
};

/* All of this is about the process as a whole. */
static struct {
    bool has_options, wants_restart;
    bool knows_asan, has_asan;
    char tried[PATH_MAX]; /* the runtime that a restart was to preload */
    struct needs wanted;
    char *met; /* shared with children: the path of a library that a game could not load */
    struct watch *watch;
    bool is_quiet;
} process;

static void take_import(void *context, const char *name, bool is_library)
{
    struct needs *needs = context;
    if (!is_library) {
        needs->asan |= starts_with(name, "__asan_init");
        needs->ubsan |= starts_with(name, "__ubsan_handle_");
    } else if (starts_with(name, "libasan.so")) {
        text_copy(needs->asan_library, PATH_MAX, name);
    } else if (starts_with(name, "libubsan.so")) {
        text_copy(needs->ubsan_library, PATH_MAX, name);
    }
}

bool sanitizer_has_asan(void)
{
    if (!process.knows_asan) process.has_asan = dlsym(RTLD_DEFAULT, "__asan_init") != NULL;
    process.knows_asan = true;
    return process.has_asan;
}

static bool lacks_runtime(const struct needs *needs)
{
    bool has_ubsan = *needs->ubsan_library || dlsym(RTLD_DEFAULT, "__ubsan_handle_add_overflow");
    return (needs->asan && !sanitizer_has_asan()) || (needs->ubsan && !has_ubsan);
}

bool sanitizer_admits(const char *module, struct problem *problem)
{
    struct needs needs = {0};
    imports_each(module, take_import, &needs);
    if ((!needs.asan && !needs.ubsan) || (process.has_options && !lacks_runtime(&needs)))
        return true;
    imports_each(module, take_import, &process.wanted);
    process.wants_restart = true;
    return FAIL_ASKING(
        problem, "--sim", VERDICT_UNUSABLE,
        "%s was built with %s, and simctl could not start with its runtime; install that "
        "(gcc's %s, or clang's libclang-rt-dev), and name the module with --sim",
        module, needs.asan ? "ASan" : "UBSan", needs.asan ? "libasan" : "libubsan");
}

bool sanitizer_admits_library(const char *library, struct problem *problem)
{
    if (sanitizer_admits(library, problem)) return true;
    if (process.met) text_copy(process.met, PATH_MAX, library);
    return false;
}

/* clang links no runtime into a shared library, so its driver is asked, and failing that gcc's. */
static void find_runtime(const char *clang_name, const char *gcc_name, char path[PATH_MAX])
{
    struct utsname system = {0};
    uname(&system);
    for (int is_gcc = 0; is_gcc < 2 && access(path, R_OK) != 0; is_gcc++) {
        char flag[256] = "-print-file-name=";
        if (is_gcc)
            text_append(flag, sizeof flag, "%s", gcc_name);
        else
            text_append(flag, sizeof flag, "libclang_rt.%s-%s.so", clang_name, system.machine);
        const char *const arguments[] = {is_gcc ? "gcc" : "clang", flag, NULL};
        struct buffer output = {0};
        if (process_run(&(struct process_def){.arguments = arguments}, &output) == 0)
            text_copy(path, PATH_MAX, (const char *)output.data);
        path[strcspn(path, "\n")] = '\0';
        buffer_free(&output);
    }
    if (access(path, R_OK) != 0) *path = '\0';
}

/* ASan's runtime comes first. clang's has UBSan in it; gcc's has not. */
static void choose_runtimes(const struct needs *needs, char list[PATH_MAX])
{
    char asan[PATH_MAX] = "";
    char ubsan[PATH_MAX] = "";
    bool has_own_asan = sanitizer_has_asan() && !strstr(process.tried, "asan");
    if (needs->asan && !has_own_asan) text_copy(asan, sizeof asan, needs->asan_library);
    if (needs->asan && !has_own_asan && !*asan) find_runtime("asan", "libasan.so", asan);
    if (needs->ubsan && !has_own_asan && !strstr(asan, "libclang_rt")) {
        text_copy(ubsan, sizeof ubsan, needs->ubsan_library);
        if (!*ubsan) find_runtime(*asan ? "none" : "ubsan_standalone", "libubsan.so", ubsan);
    }
    text_append(list, PATH_MAX, "%s:%s", asan, ubsan);
}

static void join_variable(const char *name, const char *before, const char *after)
{
    char *joined = NULL;
    if (asprintf(&joined, "%s:%s", before ? before : "", after ? after : "") < 0) return;
    setenv(name, joined, true);
    free(joined);
}

void sanitizer_restart(char **arguments)
{
    char list[PATH_MAX] = "";
    if (process.met && *process.met) {
        struct problem ignored;
        process.met[PATH_MAX - 1] = '\0';
        sanitizer_admits(process.met, &ignored);
    }
    /* A second restart is only for ASan, which one for UBSan alone has left out. */
    if (!process.wants_restart ||
        (process.has_options && (!process.wanted.asan || sanitizer_has_asan())))
        return;
    choose_runtimes(&process.wanted, list);
    if (strcmp(list, process.tried) == 0) return;
    const char *preload = getenv("LD_PRELOAD");
    setenv(RESTART_VARIABLE, list, true);
    if (preload) setenv(PRELOAD_VARIABLE, preload, true);
    join_variable("LD_PRELOAD", list, preload);
    join_variable("ASAN_OPTIONS", getenv("ASAN_OPTIONS"), ASAN_OPTIONS);
    join_variable("UBSAN_OPTIONS", getenv("UBSAN_OPTIONS"), UBSAN_OPTIONS);
    fflush(NULL);
    char self[PATH_MAX];
    execv(realpath("/proc/self/exe", self) ? self : "/proc/self/exe", arguments);
}

void sanitizer_set_for_program(void)
{
    join_variable("ASAN_OPTIONS", getenv("ASAN_OPTIONS"), ASAN_OPTIONS);
    join_variable("UBSAN_OPTIONS", getenv("UBSAN_OPTIONS"), UBSAN_OPTIONS);
#ifdef __SANITIZE_ADDRESS__
    /* The agent was built as this program was. */
    Dl_info runtime;
    if (dladdr(dlsym(RTLD_DEFAULT, "__asan_init"), &runtime))
        join_variable("LD_PRELOAD", runtime.dli_fname, getenv("LD_PRELOAD"));
#endif
}

/* Takes in what a restart has set up, and hides it from the programs that this one starts. */
static void adopt_restart(void)
{
    const char *tried = getenv(RESTART_VARIABLE);
    const char *preload = getenv(PRELOAD_VARIABLE);
    if (!tried) return;
    process.has_options = true;
    text_copy(process.tried, sizeof process.tried, tried);
    if (preload)
        setenv("LD_PRELOAD", preload, true);
    else
        unsetenv("LD_PRELOAD");
    unsetenv(RESTART_VARIABLE);
    unsetenv(PRELOAD_VARIABLE);
}

void sanitizer_start(char **arguments)
{
    static const char joined_flag[] = "--sim=";
    struct problem ignored;
    adopt_restart();
    process.met = shared_memory(PATH_MAX);
    for (char **word = arguments; *word; word++) {
        if (starts_with(*word, joined_flag))
            sanitizer_admits(*word + strlen(joined_flag), &ignored);
        if (strcmp(*word, "--sim") == 0 && word[1]) sanitizer_admits(word[1], &ignored);
    }
    sanitizer_restart(arguments);
}

void sanitizer_arm(struct watch *watch, bool quiet)
{
    process.watch = watch;
    process.is_quiet = quiet;
}

/* ASan calls this before it writes a report. Naming a report's frames takes far longer than a
 * search's trial does, so that is skipped where it would be dropped. */
void __asan_on_error(void);
void __asan_on_error(void)
{
    const char *(*describe)(void) = NULL;
    void *symbol = process.is_quiet ? dlsym(RTLD_DEFAULT, "__asan_get_report_description") : NULL;
    if (!symbol) return;
    memcpy(&describe, &symbol, sizeof describe);
    result_note(&process.watch->result, "Address%s%s", name_suffix, describe());
    abort();
}

/* The runtimes call this in place of printing a report's last line. mk/fuzz.mk exports both. */
void __sanitizer_report_error_summary(const char *summary);
void __sanitizer_report_error_summary(const char *summary)
{
    if (starts_with(summary, summary_prefix)) summary += strlen(summary_prefix);
    if (process.watch) result_note(&process.watch->result, "%s", summary);
}

bool sanitizer_report_in(const struct result *result, char *kind, size_t capacity)
{
    for (uint32_t i = 0; i < result->note_count; i++) {
        const char *found = strstr(result->notes[i], name_suffix);
        if (!found) continue;
        text_copy(kind, capacity, found + strlen(name_suffix));
        kind[strcspn(kind, " ")] = '\0';
        return true;
    }
    return false;
}
