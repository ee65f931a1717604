#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/json_out.h"
#include "cli/options.h"
#include "format/json.h"

enum { NOTES_LISTED = 100 };

struct contents {
    uint64_t first_tick, ticks, keyframes, notes, hash;
    bool embeds_content, has_hash;
    cJSON *listed_notes;
    const char *ending; /* NULL if the file has no end */
    char reason[MESSAGE_SIZE];
};

static void count_entry(struct contents *contents, const struct entry *entry)
{
    contents->ticks += entry->kind == ENTRY_TICK;
    contents->keyframes += entry->kind == ENTRY_KEYFRAME;
    if (entry->kind == ENTRY_CONTENT) contents->embeds_content = true;
    if (entry->kind == ENTRY_START) contents->first_tick = entry->tick;
    if (entry->kind == ENTRY_START || (entry->kind == ENTRY_TICK && entry->hashed)) {
        contents->has_hash = true;
        contents->hash = entry->hash;
    }
    if (entry->kind == ENTRY_NOTE && contents->notes++ < NOTES_LISTED) {
        cJSON *note = cJSON_CreateObject();
        json_put_number(note, "tick", entry->tick);
        json_put_text(note, "text", entry->text);
        cJSON_AddItemToArray(contents->listed_notes, note);
    }
    if (entry->kind == ENTRY_END) {
        contents->ending = ending_name(entry->ending);
        text_copy(contents->reason, sizeof contents->reason, entry->text);
    }
}

static void show_facts(const cJSON *facts, struct report *report)
{
    const cJSON *fact = NULL;
    cJSON_ArrayForEach (fact, facts)
        if (cJSON_IsString(fact))
            report_line(report, STYLE_PLAIN, "fact       %s: %s", fact->string, fact->valuestring);
}

static void show_header(const struct header *header, bool embeds_content, struct report *report)
{
    cJSON *members = report->members;
    struct problem ignored;
    for (enum header_text which = 0; which < TEXT_COUNT; which++) {
        const char *text = header_text(header, which);
        bool is_object = which == TEXT_PARAMS || which == TEXT_FACTS;
        if (which == TEXT_FACTS && !*text) text = "{}";
        cJSON *parsed = is_object ? json_parse(text, strlen(text), &ignored) : NULL;
        cJSON_AddItemToObject(members, header_text_name(which),
                              parsed ? parsed : json_of_text(text));
        if (which == TEXT_FACTS && cJSON_IsObject(parsed))
            show_facts(parsed, report);
        else if (*text && which != TEXT_CONTENT_NAME)
            report_line(report, STYLE_PLAIN, "%-10s %s", header_text_name(which), text);
    }
    json_put_number(members, "format", FORMAT_VERSION);
    json_put_number(members, "seed", header->seed);
    json_put_number(members, "players", header->players);
    cJSON_AddNumberToObject(members, "tick_rate", header->tick_rate);
    json_put_text(members, "form", state_form_name(header->form));
    json_put_number(members, "state_size", header->state_size);
    json_put_number(members, "input_size", header->input_size);
    cJSON_AddBoolToObject(members, "variable_input", header->variable_input);
    cJSON_AddBoolToObject(members, "has_sums", header->has_sums);
    report_line(report, STYLE_PLAIN, "seed       %" PRIu64, header->seed);
    report_line(report, STYLE_PLAIN, "players    %" PRIu32 ", with inputs of %s%" PRIu32 " bytes",
                header->players, header->variable_input ? "up to " : "", header->input_size);
    static const char *const forms[FORM_COUNT] = {
        [FORM_FLAT] = "the struct, by field",
        [FORM_RAW] = "the struct's raw bytes, padding too: there was no debug info",
        [FORM_DESCRIBED] = "what `describe` reports",
        [FORM_SAVED] = "what `save` writes"};
    report_line(report, STYLE_PLAIN, "hashed     %s", forms[header->form]);
    if (header->content_size == 0) return;
    json_put_number(members, "content_size", header->content_size);
    json_put_hash(members, "content_hash", header->content_hash);
    cJSON_AddBoolToObject(members, "content_embedded", embeds_content);
    report_line(report, STYLE_PLAIN, "content    %s, %" PRIu64 " bytes, hash %016" PRIx64 "%s",
                header_text(header, TEXT_CONTENT_NAME), header->content_size, header->content_hash,
                embeds_content ? ", embedded" : "");
}

static void show_sizes(const struct recording *recording, uint64_t ticks, struct report *report)
{
    const struct header *header = recording->header;
    struct reader_sizes sizes = reader_sizes(recording->reader);
    cJSON *bytes = cJSON_AddObjectToObject(report->members, "bytes");
    json_put_number(bytes, "total", sizes.total);
    json_put_number(bytes, "inputs", sizes.inputs);
    json_put_number(bytes, "hashes", sizes.hashes);
    json_put_number(bytes, "sums", sizes.sums);
    json_put_number(bytes, "keyframes", sizes.keyframes);
    report_line(report, STYLE_PLAIN,
                "size       %.1f KB: inputs %.1f, hashes %.1f, sums %.1f, keyframes %.1f",
                (double)sizes.total / 1000, (double)sizes.inputs / 1000,
                (double)sizes.hashes / 1000, (double)sizes.sums / 1000,
                (double)sizes.keyframes / 1000);
    double player_minutes = (double)ticks / header->tick_rate / 60 * header->players;
    if (player_minutes >= 1)
        report_line(report, STYLE_PLAIN, "inputs     %.1f KB a player-minute",
                    (double)sizes.inputs / 1000 / player_minutes);
}

static void show_contents(const struct contents *contents, double tick_rate, struct report *report)
{
    cJSON *members = report->members;
    report->run.result.ticks = contents->ticks;
    json_put_number(members, "first_tick", contents->first_tick);
    json_put_number(members, "keyframes", contents->keyframes);
    if (contents->has_hash) json_put_hash(members, "hash", contents->hash);
    json_put_text(members, "ending", contents->ending ? contents->ending : "missing");
    json_put_text(members, "ending_reason", contents->reason);
    report_line(report, STYLE_PLAIN, "length     %s at %g a second, from tick %" PRIu64,
                ticks_text(contents->ticks, tick_rate).text, tick_rate, contents->first_tick);
    report_line(report, STYLE_PLAIN, "keyframes  %" PRIu64, contents->keyframes);
    report_line(report, STYLE_PLAIN, "ending     %s%s%s",
                contents->ending ? contents->ending : "missing", *contents->reason ? ": " : "",
                contents->reason);
    const cJSON *note = NULL;
    cJSON_ArrayForEach (note, contents->listed_notes)
        report_line(report, STYLE_PLAIN, "note       tick %s: %s", note->child->valuestring,
                    note->child->next->valuestring);
    if (contents->notes > NOTES_LISTED)
        result_note(&report->run.result, "only %d of its %" PRIu64 " notes are listed",
                    NOTES_LISTED, contents->notes);
}

static void info(const struct arguments *arguments, struct report *report)
{
    struct problem *problem = report_problem(report);
    struct recording recording;
    if (!recording_open(&recording, argument(arguments, NULL), problem)) return;
    struct contents contents = {.listed_notes =
                                    cJSON_AddArrayToObject(report->members, "recorded_notes")};
    struct progress progress = progress_line_start(&report->progress);
    const struct entry *entry = NULL;
    while (!contents.ending && (entry = recording_next(&recording, problem)) != NULL) {
        count_entry(&contents, entry);
        if (entry->tick % 4096 == 0) progress.show(progress.context, "reading", entry->tick, 0);
    }
    show_header(recording.header, contents.embeds_content, report);
    show_contents(&contents, recording.header->tick_rate, report);
    if (recording.reader) show_sizes(&recording, contents.ticks, report);
    if (contents.ending) problem_set(problem, VERDICT_PASS, "%s is intact", recording.name);
    report->quiet_pass = true;
    recording_close(&recording);
}

const struct command info_command = {
    .name = "info",
    .summary = "show what a recording is of, and what it holds",
    .usage = "FILE [FLAGS]",
    .details =
        "Reads the whole file, and so also finds damage, but runs no game. FILE may be - for\n"
        "standard input.",
    .examples = "simctl info match.simrec",
    .operand = "a recording",
    .least_operands = 1,
    .most_operands = 1,
    .run = info,
};
