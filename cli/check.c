#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/limits.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/findings_out.h"
#include "cli/json_out.h"
#include "cli/options.h"
#include "os/paths.h"

enum { MOST_JOBS = 256 };

static void show_status(void *line, const char *status)
{
    progress_line_status(line, status);
}

static void put_passes(cJSON *members, const struct check_result *result)
{
    cJSON *passes = cJSON_AddArrayToObject(members, "passes");
    for (uint32_t i = 0; i < result->pass_count; i++) {
        cJSON *pass = cJSON_CreateObject();
        json_put_text(pass, "name", result->passes[i].name);
        json_put_number(pass, "ticks", result->passes[i].ticks);
        cJSON_AddNumberToObject(pass, "seconds", result->passes[i].seconds);
        cJSON_AddBoolToObject(pass, "differed", result->passes[i].differed);
        cJSON_AddItemToArray(passes, pass);
    }
    cJSON *leaks = cJSON_AddArrayToObject(members, "leaks");
    for (uint32_t i = 0; i < result->leak_count; i++) {
        cJSON *leak = cJSON_CreateObject();
        json_put_place(leak, &result->leaks[i].place);
        json_put_number(leak, "count", result->leaks[i].count);
        json_put_number(leak, "bytes", result->leaks[i].bytes);
        cJSON_AddItemToArray(leaks, leak);
    }
}

static void show_result(const struct check_result *result, struct report *report)
{
    const struct run *run = &report->run;
    struct problem *problem = report_problem(report);
    report->run = result->run;
    cJSON *findings = cJSON_AddArrayToObject(report->members, "findings");
    for (uint32_t i = 0; i < result->finding_count; i++) {
        cJSON_AddItemToArray(findings, json_of_finding(&result->findings[i]));
        report_finding(report, &result->findings[i]);
    }
    put_passes(report->members, result);
    if (result->players > 0) report_match(report, run->game.name, result->seed, result->players);
    char extent[200] = "";
    text_append(extent, sizeof extent,
                "%" PRIu32 " pass%s over %s, seed %" PRIu64 ", %" PRIu32 " player%s",
                result->pass_count, result->pass_count == 1 ? "" : "es",
                ticks_text(run->result.ticks, run->game.tick_rate).text, result->seed,
                result->players, result->players == 1 ? "" : "s");
    if (problem->verdict == VERDICT_PASS)
        problem_set(problem, VERDICT_PASS, "%s was the same in %s, in %s", run->game.name, extent,
                    duration_text(run->seconds).text);
    else if (result->pass_count > 0 && problem->verdict != VERDICT_ERROR)
        text_append(problem->message, MESSAGE_SIZE, "; %s %s",
                    problem->verdict == VERDICT_FINDINGS ? "from" : "nothing was found in", extent);
    else if (run->result.has_tick)
        text_append(problem->message, MESSAGE_SIZE, " (seed %" PRIu64 ")", result->seed);
}

/* The same call with only the pass that shows the finding; after that, its line. */
static void suggest_next(const struct arguments *arguments, const struct finding *finding,
                         struct report *report)
{
    if (argument(arguments, "--only") || strcmp(finding->pass, PLAIN_PASS) == 0) {
        if (finding->place.line > 0)
            report_next_edit(report, finding->place.file, finding->place.line);
        return;
    }
    options_repeat(arguments, &check_command, NULL, report);
    report_next(report, "--only %s", finding->pass);
}

static void run_check(const struct arguments *arguments, const struct check_def *def,
                      struct report *report)
{
    struct check_result *result = malloc(sizeof *result);
    if (!result) {
        (void)FAIL_MEMORY(report_problem(report));
        return;
    }
    progress_line_start(&report->progress);
    check_run(def, result);
    show_result(result, report);
    if (result->finding_count > 0) suggest_next(arguments, &result->findings[0], report);
    free(result);
}

static void check_recording(const struct arguments *arguments, struct check_def def,
                            struct report *report)
{
    struct problem *problem = report_problem(report);
    struct replayable replayable;
    if (!options_give_no_match(arguments, problem)) return;
    if (!argument_number(arguments, "--ticks", 1, MAX_TICKS, &def.last_tick, problem)) return;
    if (options_replayable(arguments, argument(arguments, NULL), false, &replayable, problem)) {
        def.stage = &replayable.stage;
        def.in = &replayable.recording;
        run_check(arguments, &def, report);
    }
    replayable_close(&replayable);
}

static void check_scenario(const struct arguments *arguments, struct check_def def,
                           struct report *report)
{
    struct problem *problem = report_problem(report);
    const char *path = argument(arguments, NULL);
    struct scenario scenario;
    struct stage stage = {0};
    def.stage = &stage;
    def.scenario = &scenario;
    def.picks_players = !path && !argument(arguments, "--players");
    def.changes_seats = !path;
    if (options_scenario(arguments, path, 1, &scenario, problem) &&
        stage_for_scenario(&stage, &scenario, problem))
        run_check(arguments, &def, report);
    stage_free(&stage);
    scenario_free(&scenario);
}

/* By what it holds where that can be read twice, since recordings come under any name. */
static bool is_recording(const char *path)
{
    struct stat status;
    struct recording recording;
    struct scenario scenario;
    struct problem unheard;
    if (!path) return false;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return !has_ending(path, ".json");
    bool opens = recording_open(&recording, path, &unheard);
    recording_close(&recording);
    if (opens) return true;
    if (!scenario_read(&scenario, path, &unheard)) return !has_ending(path, ".json");
    scenario_free(&scenario);
    return false;
}

static void check(const struct arguments *arguments, struct report *report)
{
    struct problem *problem = report_problem(report);
    struct check_def def = {
        .only = argument(arguments, "--only"), .show = show_status, .context = &report->progress};
    uint64_t jobs = 0;
    check_serve_trial();
    if (!argument_number(arguments, "--jobs", 1, MOST_JOBS, &jobs, problem) ||
        !argument_seconds(arguments, "--timeout", &def.timeout_s, problem))
        return;
    def.jobs = (uint32_t)jobs;
    if (is_recording(argument(arguments, NULL)))
        check_recording(arguments, def, report);
    else
        check_scenario(arguments, def, report);
}

static const struct flag flags[] = {
    {"--jobs", "N", "how many passes run at once (default: one a core)", false},
    {"--only", "NAME", "run only the passes whose names start with this", false},
    {0}};

const struct command check_command = {
    .name = "check",
    .summary = "audit one build for every known way to lose determinism",
    .usage = "[FILE] [FLAGS]",
    .details =
        "Plays one match many times, each time with one thing changed that must not matter:\n"
        "rollbacks, a late join, addresses, unset memory, the clock, the seat, drawing and more.\n"
        "A run that differs is traced to a variable, function or field, and its source line.\n"
        "FILE is a recording or a scenario, and gives the inputs. Without it, up to four bots\n"
        "play, and one of them leaves and comes back.",
    .examples = "simctl check --sim build/game.so\n"
                "simctl check match.simrec --sim build/game.so --only rollback",
    .most_operands = 1,
    .flags = {flags, game_flags, length_flags, match_flags},
    .run = check,
};
