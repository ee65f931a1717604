#include "cli/doctor.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/json_out.h"
#include "cli/options.h"
#include "libretro/installed.h"
#include "lua/adapter.h"
#include "matrix/target.h"
#include "os/job.h"

enum { LIST_SIZE = 2048 };

static void put_words(cJSON *object, const char *name, const struct words *words)
{
    cJSON *array = cJSON_AddArrayToObject(object, name);
    for (size_t i = 0; i < words_count(words); i++)
        cJSON_AddItemToArray(array, json_of_text(words_at(words, i)));
}

static void add_once(struct words *words, const char *word)
{
    if (!words_has(words, word)) words_add(words, "%s", word);
}

/* Returns whether it can build and run a game in C. */
static bool examine_target(const struct target *target, cJSON *targets, struct words *install,
                           struct report *report)
{
    struct words for_c = {0};
    struct words for_cxx = {0};
    target_missing(target, false, &for_c);
    target_missing(target, true, &for_cxx);
    bool is_ready = words_count(&for_c) == 0;
    cJSON *object = cJSON_CreateObject();
    json_put_text(object, "name", target->name);
    cJSON_AddBoolToObject(object, "ready", is_ready);
    put_words(object, "packages", &for_c);
    put_words(object, "packages_for_cxx", &for_cxx);
    cJSON_AddItemToArray(targets, object);

    char packages[LIST_SIZE];
    words_join(is_ready ? &for_cxx : &for_c, " ", packages, sizeof packages);
    const char *state = !is_ready   ? "install "
                        : *packages ? "ready for C; for C++, install "
                                    : "ready";
    report_line(report, is_ready ? STYLE_PLAIN : STYLE_WARNING, "  %-11s %s%s", target->name, state,
                packages);
    for (size_t i = 0; i < words_count(&for_c); i++) add_once(install, words_at(&for_c, i));
    words_free(&for_c);
    words_free(&for_cxx);
    return is_ready;
}

static void examine_tools(struct words *install, struct report *report)
{
    char unheard[MESSAGE_SIZE];
    const struct {
        const char *name, *package, *use;
        bool is_ready;
    } tools[] = {
        {"git", "git", "commits in recordings, and bisecting over them", program_exists("git")},
        {"gdb", "gdb", "stopping at the store that bisect blames", program_exists("gdb")},
        {"LuaJIT", LUA_PACKAGE, "Lua games", lua_is_installed(unheard, sizeof unheard)}};
    cJSON *list = cJSON_AddArrayToObject(report->members, "tools");
    report_line(report, STYLE_BOLD, "Tools:");
    for (size_t i = 0; i < sizeof tools / sizeof *tools; i++) {
        bool is_ready = tools[i].is_ready;
        cJSON *object = cJSON_CreateObject();
        json_put_text(object, "name", tools[i].name);
        cJSON_AddBoolToObject(object, "ready", is_ready);
        cJSON_AddItemToArray(list, object);
        report_line(report, is_ready ? STYLE_PLAIN : STYLE_WARNING, "  %-11s %s for %s",
                    tools[i].name, is_ready ? "ready" : "install it", tools[i].use);
        if (!is_ready) add_once(install, tools[i].package);
    }
}

static void note_core(void *cores, const char *name, const char *path)
{
    (void)path;
    add_once(cores, name);
}

static void examine_cores(struct report *report)
{
    struct words cores = {0};
    char names[LIST_SIZE];
    installed_cores_each(note_core, &cores);
    put_words(report->members, "libretro_cores", &cores);
    words_join(&cores, ", ", names, sizeof names);
    report_line(report, STYLE_BOLD, "libretro cores:");
    report_line(report, STYLE_PLAIN, "  %s",
                *names ? names : "none; libretro-nestopia is one to try");
    words_free(&cores);
}

static void doctor_machine(struct report *report)
{
    struct words install = {0};
    cJSON *targets = cJSON_AddArrayToObject(report->members, "targets");
    size_t count = 0;
    size_t ready = 0;
    report_line(report, STYLE_BOLD, "Targets of `compare --matrix`:");
    for (; target_builtin(count); count++)
        ready += examine_target(target_builtin(count), targets, &install, report);
    examine_tools(&install, report);
    examine_cores(report);
    problem_set(report_problem(report), VERDICT_PASS, "%zu of %zu targets are ready", ready, count);
    char packages[LIST_SIZE];
    words_join(&install, " ", packages, sizeof packages);
    if (*packages) report_next(report, "sudo apt-get install --no-install-recommends %s", packages);
    words_free(&install);
}

static void doctor(const struct arguments *arguments, struct report *report)
{
    const struct argument *given = BUFFER_ITEMS(arguments->list, struct argument);
    bool is_about_a_game = false;
    for (size_t i = 0; i < BUFFER_COUNT(arguments->list, struct argument); i++)
        if (given[i].value[0] || !given[i].flag) is_about_a_game = true;
    if (is_about_a_game)
        doctor_game(arguments, report);
    else
        doctor_machine(report);
}

static const struct flag flags[] = {{"--ticks", "N", "how many ticks to run (default 600)", false},
                                    {0}};

const struct command doctor_command = {
    .name = "doctor",
    .summary = "show what simctl understands of a game, or what this machine can do",
    .usage = "--sim S [FLAGS]\nSCENARIO [FLAGS]\n[--json]",
    .details =
        "Given a game, it plays a short match, and lists the fields that are hashed or ignored,\n"
        "the pointers, what each missing hook would unlock, and the compiler flags that it lacks.\n"
        "Given none, it lists the targets of `compare --matrix` with the Debian packages that "
        "they\n"
        "lack, the tools that other commands use, and the installed libretro cores.",
    .examples = "simctl doctor --sim build/game.so\nsimctl doctor",
    .most_operands = 1,
    .flags = {game_flags, flags, match_flags},
    .run = doctor,
};
