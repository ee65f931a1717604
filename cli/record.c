#include <inttypes.h>

#include "base/limits.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json_out.h"
#include "cli/options.h"

static void run_recording(const struct arguments *arguments, struct session_def def, uint64_t seed,
                          uint32_t players, struct report *report)
{
    struct output output;
    const struct run *run = &report->run;
    struct problem *problem = report_problem(report);
    def.out = &output;
    def.lean = argument(arguments, "--lean");
    def.embed_content = argument(arguments, "--embed-content");
    if (!options_spare_inputs(arguments, "--output", def.stage, problem) ||
        !options_output_is_binary(arguments, problem) ||
        !options_output(arguments, &output, report))
        return;
    bool kept = session_run(&def, progress_line_start(&report->progress), &report->run) &&
                options_commit(&output, report);
    output_close(&output);
    if (!kept) return;

    report_match(report, run->game.name, seed, players);
    report->sides[0] = "expected";
    report->sides[1] = "found";
    if (problem->verdict != VERDICT_PASS) {
        text_append(problem->message, MESSAGE_SIZE, " (seed %" PRIu64 ")", seed);
        bool died = problem->verdict == VERDICT_CRASHED || problem->verdict == VERDICT_HUNG;
        enum hook hook = run->death.hook;
        if (died && (hook == HOOK_BOT || hook == HOOK_ACCEPTS || hook == HOOK_SAVE))
            result_note(&report->run.result,
                        "a replay may never call `%s`; this same command dies again",
                        hook_name(hook));
        else if (!output.is_stream)
            options_next(arguments, died ? "replay" : "dump", output.path, report);
        return;
    }
    json_put_hash(report->members, "hash", run->result.hash);
    json_put_number(report->members, "expectations", run->game.values_expected);
    problem_set(problem, VERDICT_PASS, "recorded %s of %s, seed %" PRIu64 ", to %s in %s",
                ticks_text(run->result.ticks, run->game.tick_rate).text, run->game.name, seed,
                output.path, duration_text(run->seconds).text);
    if (run->game.values_expected > 0)
        text_append(problem->message, MESSAGE_SIZE, "; expected values met: %" PRIu64,
                    run->game.values_expected);
}

static void record_again(const struct arguments *arguments, struct report *report)
{
    struct problem *problem = report_problem(report);
    struct replayable from;
    uint64_t last_tick = 0;
    if (!options_give_no_match(arguments, problem)) return;
    if (!argument_number(arguments, "--ticks", 1, MAX_TICKS, &last_tick, problem)) return;
    if (options_replayable(arguments, argument(arguments, "--from"), false, &from, problem)) {
        from.def.has_last_tick = last_tick > 0;
        from.def.last_tick = last_tick;
        run_recording(arguments, from.def, from.recording.header->seed,
                      from.recording.header->players, report);
    }
    replayable_close(&from);
}

static void record_new(const struct arguments *arguments, struct report *report)
{
    struct problem *problem = report_problem(report);
    struct scenario scenario;
    struct stage stage = {0};
    struct session_def def = {.stage = &stage, .scenario = &scenario};
    if (options_scenario(arguments, argument(arguments, NULL), 1, &scenario, problem) &&
        argument_seconds(arguments, "--timeout", &def.timeout_s, problem) &&
        stage_for_scenario(&stage, &scenario, problem))
        run_recording(arguments, def, scenario.seed, scenario.players, report);
    stage_free(&stage);
    scenario_free(&scenario);
}

static void record(const struct arguments *arguments, struct report *report)
{
    if (!argument(arguments, "--output"))
        (void)FAIL_ASKING(report_problem(report), "--output", VERDICT_USAGE,
                          "say where to write, with -o FILE");
    else if (argument(arguments, "--from"))
        record_again(arguments, report);
    else
        record_new(arguments, report);
}

static const struct flag flags[] = {
    {"--output", "FILE", "the recording to write; - is standard output", false},
    {"--from", "FILE", "take the match and its inputs from this recording", false},
    {"--lean", NULL, "leave out keyframes, and the sums that name a wrong field", false},
    {"--embed-content", NULL, "put the content file into the recording", false},
    {0}};

const struct command record_command = {
    .name = "record",
    .summary = "run scripted or bot inputs, and write a recording",
    .usage = "[SCENARIO] -o FILE [FLAGS]\n--from FILE -o FILE [FLAGS]",
    .details =
        "Plays a match headless, and writes its inputs with a hash of every state. Seats that\n"
        "no script fills are played by the game's bot, or get seeded input of their type.\n"
        "Flags override the scenario; with neither, there is one player. --from hashes old\n"
        "inputs anew, after an intended change. If the game dies, the recording is kept up to\n"
        "that tick's inputs; an existing FILE then stays, and the new one goes beside it.",
    .examples = "simctl record --sim derelict --players 4 --ticks 36000 -o match.simrec\n"
                "simctl record --from match.simrec --sim build/game.so -o match.simrec",
    .most_operands = 1,
    .flags = {flags, game_flags, length_flags, match_flags},
    .run = record,
};
