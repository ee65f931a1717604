#include <inttypes.h>

#include "base/limits.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json_out.h"
#include "cli/options.h"

static void suggest_table(const struct arguments *arguments, struct report *report)
{
    const char *sim = argument(arguments, "--sim");
    report_next(report, "simctl layout --sim");
    report_next_word(report, sim ? sim : report->run.game.name);
    report_next(report, "--include HEADER -o FILE");
}

static void conclude(const struct arguments *arguments, const struct replayable *replay,
                     struct report *report)
{
    struct run *run = &report->run;
    struct result *result = &run->result;
    const struct header *header = replay->recording.header;
    struct ticks_text ticks = ticks_text(result->ticks, header->tick_rate);
    if (*run->game.build) json_put_text(report->members, "build", run->game.build);
    report_match(report, header_text(header, TEXT_GAME), header->seed, header->players);
    if (result->problem.verdict == VERDICT_PASS && *run->game.unlisted_field) {
        problem_set(&result->problem, VERDICT_UNUSABLE,
                    "%s match, but the game's field table lacks `%s`; write the table again with "
                    "`simctl layout`, and build the game with it",
                    ticks.text, run->game.unlisted_field);
        suggest_table(arguments, report);
    } else if (result->problem.verdict == VERDICT_PASS) {
        json_put_hash(report->members, "hash", result->hash);
        problem_set(&result->problem, VERDICT_PASS, "%s of %s match, replayed in %s", ticks.text,
                    run->game.name, duration_text(run->seconds).text);
        if (replay->def.has_last_tick && run->game.last_tick < replay->def.last_tick)
            result_note(result, "the recording ends at tick %" PRIu64 ", before --until",
                        run->game.last_tick);
    } else if (result->problem.verdict == VERDICT_TRUNCATED && result->ticks > 0) {
        text_append(result->problem.message, MESSAGE_SIZE, "; the %s before that match",
                    ticks.text);
    } else if (result->differs_in_no_field && header_is_from_own_loop(header)) {
        suggest_table(arguments, report);
    } else if (result->problem.verdict == VERDICT_DIVERGED && result->fields.count > 0) {
        options_next(arguments, "bisect", argument(arguments, NULL), report);
    } else if (result->has_tick) {
        /* A death leaves no state of its own tick to look at. */
        bool died = run->death.kind != DEATH_NONE && result->problem.verdict != VERDICT_DIVERGED;
        if (died && result->tick == 0) return;
        options_next(arguments, "dump", argument(arguments, NULL), report);
        report_next(report, "--tick %" PRIu64, result->tick - died);
    }
}

static void replay(const struct arguments *arguments, struct report *report)
{
    struct replayable replayable;
    uint64_t until = 0;
    if (!argument_number(arguments, "--until", 1, MAX_TICKS, &until, report_problem(report)))
        return;
    if (options_replayable(arguments, argument(arguments, NULL), true, &replayable,
                           report_problem(report))) {
        replayable.def.has_last_tick = until > 0;
        replayable.def.last_tick = until;
        session_run(&replayable.def, progress_line_start(&report->progress), &report->run);
        conclude(arguments, &replayable, report);
    }
    replayable_close(&replayable);
}

static const struct flag flags[] = {{"--until", "TICK", "stop after this tick", false}, {0}};

const struct command replay_command = {
    .name = "replay",
    .summary = "run a recording again, and check every tick's hash",
    .usage = "FILE [FLAGS]",
    .details =
        "Runs the recorded inputs headless from the first tick, and stops at the first state\n"
        "that differs, naming its fields. FILE may be - for standard input. Without --sim, the\n"
        "game's name is looked up in the nearest simctl.json, then among the built-in games\n"
        "and installed libretro cores.",
    .examples = "simctl replay match.simrec\n"
                "simctl replay match.simrec --sim build/game.so --until 600",
    .operand = "a recording",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {flags, game_flags},
    .run = replay,
};
