#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "os/paths.h"
#include "run/transcribe.h"

static bool choose_form(const struct arguments *arguments, const struct recording *from,
                        enum transcript_form *form, struct problem *problem)
{
    const char *path = argument(arguments, "--output");
    bool named_text = is_named_as_text(path);
    if (argument(arguments, "--store")) {
        *form = TRANSCRIPT_STORED;
        return !named_text || FAIL_REFUSING(problem, "--store", VERDICT_USAGE,
                                            "--store writes a .simrec file, not %s", path);
    }
    *form = named_text || (!has_ending(path, ".simrec") && !from->text) ? TRANSCRIPT_TEXT
                                                                        : TRANSCRIPT_DEFLATED;
    return true;
}

static void convert(const struct arguments *arguments, struct report *report)
{
    struct result *result = &report->run.result;
    struct recording from = {0};
    struct output output;
    enum transcript_form form = TRANSCRIPT_TEXT;
    bool kept = options_output(arguments, &output, report) &&
                recording_open(&from, argument(arguments, NULL), &result->problem) &&
                choose_form(arguments, &from, &form, &result->problem) &&
                transcribe(&from, output_sink(&output), form,
                           progress_line_start(&report->progress), result) &&
                options_commit(&output, report);
    if (kept && result->problem.verdict == VERDICT_PASS)
        problem_set(&result->problem, VERDICT_PASS, "wrote %s to %s, as %s",
                    ticks_text(result->ticks, from.header->tick_rate).text, output.path,
                    form == TRANSCRIPT_TEXT ? "JSON Lines" : "a binary recording");
    recording_close(&from);
    output_close(&output);
}

static const struct flag flags[] = {
    {"--output", "FILE", "what to write; - is standard output", false},
    {"--store", NULL, "write a .simrec with nothing deflated, for a reader without zlib", false},
    {0}};

const struct command convert_command = {
    .name = "convert",
    .summary = "turn a recording into JSON Lines, or back",
    .usage = "IN -o OUT [FLAGS]",
    .details =
        "Nothing is lost in either direction. OUT is text if it ends in .jsonl, binary if it ends\n"
        "in .simrec, and otherwise the form that IN is not. Of a file that is cut short, what\n"
        "is there is converted. Every command reads both forms.",
    .examples = "simctl convert match.simrec -o match.jsonl\n"
                "simctl convert match.jsonl -o match.simrec",
    .operand = "a recording",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {flags},
    .run = convert,
};
