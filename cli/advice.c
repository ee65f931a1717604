#include "cli/advice.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/options.h"
#include "intake/delivery.h"

static bool suggest(struct report *report, const char *command, const char *word)
{
    report_next(report, "%s", command);
    /* A name such as -rf must not turn into a flag. */
    if (*word == '-') report_next(report, "--");
    report_next_word(report, word);
    return true;
}

static const char *folder_of(const char *path, char copy[PATH_MAX])
{
    text_copy(copy, PATH_MAX, path);
    return dirname(copy);
}

/* Standard input, a URL and ARCHIVE#NAME are not paths. */
static bool is_missing(const char *path)
{
    return strcmp(path, "-") != 0 && !strstr(path, "://") && !strchr(path, '#') &&
           access(path, F_OK) != 0;
}

static bool is_recording(const char *path)
{
    struct recording recording;
    struct problem ignored;
    if (!path || !delivery_is_bare_file(path) || !recording_open(&recording, path, &ignored))
        return false;
    recording_close(&recording);
    return true;
}

static bool is_scenario(const char *path)
{
    struct scenario scenario = {0};
    struct problem ignored;
    bool is_one = path && delivery_is_bare_file(path) && scenario_read(&scenario, path, &ignored);
    scenario_free(&scenario);
    return is_one;
}

static const char *first_input(const struct arguments *arguments)
{
    const char *from = argument(arguments, "--from");
    return from ? from : argument(arguments, NULL);
}

static bool for_largest_group(struct report *report)
{
    const cJSON *group = cJSON_GetArrayItem(member_list(report->members, "groups"), 0);
    const char *command =
        member_text(cJSON_GetObjectItemCaseSensitive(group, "example"), "reproduce");
    if (*command) report_next(report, "%s", command);
    return *command;
}

static bool for_missing_folder(const struct arguments *arguments, struct report *report)
{
    static const char *const outputs[] = {"--output", "--html", "--junit", "--trace",
                                          "--screenshot"};
    char copy[PATH_MAX];
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        const char *path = argument(arguments, outputs[i]);
        const char *folder = path ? folder_of(path, copy) : ".";
        if (is_missing(folder)) return suggest(report, "mkdir -p", folder);
    }
    return false;
}

/* Lists the nearest folder that there is. */
static bool for_missing_file(const char *path, struct report *report)
{
    char copy[PATH_MAX];
    if (!path || !is_missing(path)) return false;
    text_copy(copy, sizeof copy, path);
    char *folder = dirname(copy);
    while (strlen(folder) > 1 && is_missing(folder)) folder = dirname(folder);
    return suggest(report, "ls", folder);
}

static bool for_missing_input(const struct arguments *arguments, struct report *report)
{
    const char *word = NULL;
    for (size_t i = 0; (word = argument_at(arguments, NULL, i)) != NULL; i++)
        if (for_missing_file(word, report)) return true;
    for (size_t i = 0; (word = argument_at(arguments, "--sim", i)) != NULL; i++)
        if (strchr(word, '.') && !strchr(word, ':') && for_missing_file(word, report)) return true;
    return for_missing_file(argument(arguments, "--from"), report) ||
           for_missing_file(argument(arguments, "--content"), report);
}

/* A scenario was given for a recording, or a recording for a scenario. */
static bool for_wrong_kind(const struct arguments *arguments, struct report *report)
{
    const struct command *command = arguments->command;
    const char *file = argument(arguments, NULL);
    if (command == &record_command && is_recording(file)) {
        options_next(arguments, "record --from", file, report);
        const char *output = argument(arguments, "--output");
        report_next(report, "-o");
        report_next_word(report, output ? output : "new.simrec");
        return true;
    }
    if (!command->operand || !strstr(command->operand, "recording") || !is_scenario(file))
        return false;
    options_next(arguments, "record", file, report);
    return suggest(report, "-o", "scenario.simrec");
}

/* A file that did not get as far as naming its game is one for `doctor`. */
static bool for_unloaded_game(const struct arguments *arguments, struct report *report)
{
    const char *sim = argument(arguments, "--sim");
    const char *file = first_input(arguments);
    if (!sim || *report->run.game.name || arguments->command == &doctor_command ||
        argument_at(arguments, "--sim", 1) || access(sim, F_OK) != 0 ||
        (file && !is_recording(file) && !is_scenario(file)))
        return false;
    return suggest(report, "simctl doctor --sim", sim);
}

/* Its header says which game, version and content it needs. */
static bool for_recording(const struct arguments *arguments, struct report *report)
{
    const char *file = first_input(arguments);
    return arguments->command != &info_command && is_recording(file) &&
           suggest(report, "simctl info", file);
}

static bool for_truncated(const struct arguments *arguments, struct report *report)
{
    const char *file = argument(arguments, NULL);
    if (!file || argument_at(arguments, NULL, 1) || argument_at(arguments, "--sim", 1) ||
        report->run.result.ticks == 0 || strcmp(file, "-") == 0)
        return false;
    options_next(arguments, "record --from", file, report);
    return suggest(report, "-o", "whole.simrec");
}

/* The game died in a hook that a replay does not call. The state that it died of was kept. */
static bool for_kept_failure(const struct arguments *arguments, struct report *report)
{
    const char *file = member_text(report->members, "file");
    if (!is_recording(file) || argument_at(arguments, "--sim", 1)) return false;
    options_next(arguments, "dump", file, report);
    return true;
}

/* With no second build to hold it against, the audit is what can name a cause. */
static bool for_divergence(const struct arguments *arguments, struct report *report)
{
    const char *file = argument(arguments, NULL);
    if (!is_recording(file) || argument_at(arguments, "--sim", 1)) return false;
    options_next(arguments, "check", file, report);
    return true;
}

static bool for_verdict(const struct arguments *arguments, struct report *report)
{
    switch (report_problem(report)->verdict) {
    case VERDICT_UNUSABLE:
        return for_missing_input(arguments, report) || for_wrong_kind(arguments, report) ||
               for_unloaded_game(arguments, report) || for_recording(arguments, report);
    case VERDICT_TRUNCATED:
        return for_truncated(arguments, report) || for_recording(arguments, report);
    case VERDICT_DIVERGED:
        return for_divergence(arguments, report) || for_recording(arguments, report);
    case VERDICT_ERROR: return for_missing_folder(arguments, report);
    default: return for_kept_failure(arguments, report) || for_recording(arguments, report);
    }
}

void advise(const struct arguments *arguments, struct report *report)
{
    enum verdict verdict = report_problem(report)->verdict;
    if (verdict == VERDICT_PASS || verdict == VERDICT_USAGE || *report->next) return;
    if (!for_largest_group(report) && !for_verdict(arguments, report))
        report_next(report, "simctl %s --help", arguments->command->name);
}
