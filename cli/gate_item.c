/* Verifies one file. It runs the other commands, so that the command given for a failure is the
 * very one that failed. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/json_out.h"
#include "cli/options.h"
#include "gate/bless.h"

struct verification {
    const struct arguments *arguments;
    const struct corpus_item *item;
    struct report *report; /* scratch space for a step */
    cJSON *result;
};

static bool takes_flag(const struct command *command, const char *name)
{
    for (size_t list = 0; list < FLAG_LISTS; list++)
        for (const struct flag *flag = command->flags[list]; flag && flag->name; flag++)
            if (strcmp(flag->name, name) == 0) return true;
    return false;
}

static void add_word(struct buffer *words, const char *word)
{
    buffer_append(words, &word, sizeof word);
}

/* The flags of verify's that this command should have too. */
static void add_flags(struct buffer *words, const struct arguments *arguments,
                      const struct command *command)
{
    const struct argument *given = BUFFER_ITEMS(arguments->list, struct argument);
    for (size_t i = 0; i < BUFFER_COUNT(arguments->list, struct argument); i++) {
        const char *name = given[i].flag ? given[i].flag->name : "";
        if (!takes_flag(command, name) || strcmp(name, "--jobs") == 0 ||
            strcmp(name, "--output") == 0)
            continue;
        add_word(words, name);
        if (*given[i].value) add_word(words, given[i].value);
    }
}

static void set_member(cJSON *object, const char *name, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, name);
    cJSON_AddItemToObject(object, name, value);
}

static void move_items(cJSON *from, cJSON *to, const char *name)
{
    cJSON *source = cJSON_GetObjectItemCaseSensitive(from, name);
    cJSON *target = cJSON_GetObjectItemCaseSensitive(to, name);
    while (source && target && source->child) {
        cJSON *item = cJSON_DetachItemViaPointer(source, source->child);
        const cJSON *other = target->child;
        while (other && !cJSON_Compare(item, other, true)) other = other->next;
        if (other)
            cJSON_Delete(item);
        else
            cJSON_AddItemToArray(target, item);
    }
}

/* A step that fails replaces the result. One that passes adds only what it has left unchecked. */
static bool absorb(struct verification *verification, cJSON *step)
{
    cJSON *earlier = verification->result;
    bool passed = member_verdict(step) == VERDICT_PASS;
    cJSON *kept = verification->result = passed && earlier ? earlier : step;
    cJSON *dropped = kept == step ? earlier : step;
    move_items(dropped, kept, "skipped");
    move_items(dropped, kept, "notes");
    cJSON *targets = cJSON_DetachItemFromObjectCaseSensitive(dropped, "targets");
    if (targets) set_member(kept, "targets", targets);
    cJSON_Delete(dropped);
    return passed;
}

/* Messages name the copy that was read; users know only the original. */
static void restore_name(char *text, size_t capacity, const char *path, const char *name)
{
    char rest[MESSAGE_SIZE];
    char *at = strcmp(path, name) != 0 ? strstr(text, path) : NULL;
    if (!at) return;
    text_copy(rest, sizeof rest, at + strlen(path));
    *at = '\0';
    text_append(text, capacity, "%s%s", name, rest);
}

static void spell_command(struct report *report, const struct command *command, const char *file,
                          char **flags)
{
    report_next(report, "simctl %s", command->name);
    report_next_word(report, file);
    for (; *flags; flags++) report_next_word(report, *flags);
}

/* Runs `simctl COMMAND FILE FLAGS EXTRAS`. The extras, which end with NULL, are not part of what
 * users are told. */
static bool step(struct verification *verification, const struct command *command, const char *file,
                 const char *const *extras)
{
    struct report *report = verification->report;
    const struct corpus_item *item = verification->item;
    struct buffer words = {0};
    struct arguments arguments = {0};
    *report = (struct report){.json = true, .out = stderr, .members = cJSON_CreateObject()};
    add_word(&words, file);
    add_flags(&words, verification->arguments, command);
    size_t told = BUFFER_COUNT(words, char *);
    while (extras && *extras) add_word(&words, *extras++);
    add_word(&words, NULL);
    char **list = BUFFER_ITEMS(words, char *);
    if (words.failed)
        problem_set(report_problem(report), VERDICT_ERROR, "out of memory");
    else if (arguments_parse(&arguments, command, list, report_problem(report)))
        command->run(&arguments, report);
    restore_name(report_problem(report)->message, MESSAGE_SIZE, file, item->name);
    if (strcmp(file, item->name) != 0 || command == &record_command) *report->next = '\0';
    if (command == &record_command) report->run.result.note_count = 0;
    cJSON *result = json_of_report(report);

    *report->next = '\0';
    if (!words.failed && member_verdict(result) != VERDICT_PASS) {
        /* A scenario's own recording is gone, so only verify can do it again. */
        list[told] = NULL;
        bool again = item->is_scenario && command != &check_command;
        spell_command(report, again ? &verify_command : command, item->name, list + 1);
        json_put_text(result, "reproduce", report->next);
    }
    arguments_free(&arguments);
    buffer_free(&words);
    cJSON_Delete(report->members);
    return absorb(verification, result);
}

/* A scenario passes if its expectations hold, and a second process then agrees with the first. */
static bool verify_scenario(struct verification *verification, struct output *scratch)
{
    struct problem problem;
    if (!output_open_scratch(scratch, &problem))
        return absorb(verification, gate_result_of_problem(verification->item->name, &problem));
    const char *file = verification->item->path;
    struct scenario scenario;
    if (!step(verification, &record_command, file,
              (const char *[]){"--output", scratch->path, NULL}))
        return false;
    if (!scenario_read(&scenario, file, &problem))
        return absorb(verification, gate_result_of_problem(file, &problem));
    const char *named[][2] = {{"--sim", scenario.sim}, {"--content", scenario.content}};
    const char *extras[5] = {0};
    for (size_t i = 0, count = 0; i < 2; i++) {
        if (!named[i][1] || argument(verification->arguments, named[i][0])) continue;
        extras[count++] = named[i][0];
        extras[count++] = named[i][1];
    }
    bool agrees = step(verification, &replay_command, scratch->path, extras);
    scenario_free(&scenario);
    return agrees;
}

static void bless_item(struct verification *verification)
{
    const struct arguments *arguments = verification->arguments;
    struct run *run = &verification->report->run;
    struct bless_def def = {verification->item->path, argument(arguments, "--sim"),
                            argument(arguments, "--content"), 0};
    char note[2 * MESSAGE_SIZE] = "not blessed: ";
    cJSON *before = verification->result;
    memset(run, 0, sizeof *run);
    if (!argument_seconds(arguments, "--timeout", &def.timeout_s, &run->result.problem) ||
        !bless_is_allowed(def.path, &run->result.problem) || !bless(&def, run)) {
        text_append(note, sizeof note, "%s", run->result.problem.message);
        json_put_text(before, "not_blessed", note);
        return;
    }
    if (member_verdict(before) == VERDICT_DIVERGED)
        problem_set(&run->result.problem, VERDICT_PASS,
                    "blessed: the state has changed from tick %s", member_text(before, "tick"));
    else
        problem_set(&run->result.problem, VERDICT_PASS, "blessed, since %s",
                    member_text(before, "message"));
    verification->result = json_of_run(run);
    cJSON_AddItemToObject(verification->result, "blessed", before);
}

cJSON *gate_result_of_problem(const char *name, const struct problem *problem)
{
    cJSON *result = cJSON_CreateObject();
    json_put_text(result, "file", name);
    json_put_text(result, "verdict", verdict_name(problem->verdict));
    json_put_text(result, "message", problem->message);
    json_put_number(result, "ticks", 0);
    return result;
}

static void run_steps(struct verification *verification, struct output *scratch)
{
    const struct arguments *arguments = verification->arguments;
    const struct corpus_item *item = verification->item;
    if (item->is_scenario ? !verify_scenario(verification, scratch)
                          : !step(verification, &replay_command, item->path, NULL)) {
        enum verdict verdict = member_verdict(verification->result);
        bool may_be_intended = verdict == VERDICT_DIVERGED || verdict == VERDICT_UNUSABLE;
        if (item->is_scenario || !may_be_intended || !argument(arguments, "--bless")) return;
        bless_item(verification);
        if (member_verdict(verification->result) != VERDICT_PASS) return;
    }
    /* The files already fill the cores. */
    if (argument(arguments, "--check") &&
        !step(verification, &check_command, item->path, (const char *[]){"--jobs", "1", NULL}))
        return;
    if (argument(arguments, "--matrix"))
        step(verification, &compare_command, item->is_scenario ? scratch->path : item->path, NULL);
}

cJSON *gate_verify_item(const struct arguments *arguments, const struct corpus_item *item)
{
    struct verification verification = {arguments, item, malloc(sizeof(struct report)), NULL};
    struct output scratch = {0};
    struct problem problem;
    double start_s = clock_seconds();
    problem_set(&problem, item->fault ? item->fault_verdict : VERDICT_ERROR, "%s",
                item->fault ? item->fault : "out of memory");
    if (item->fault || !verification.report)
        verification.result = gate_result_of_problem(item->name, &problem);
    else
        run_steps(&verification, &scratch);
    output_close(&scratch);
    free(verification.report);
    set_member(verification.result, "file", json_of_text(item->name));
    json_put_number(verification.result, "milliseconds",
                    (uint64_t)((clock_seconds() - start_s) * 1000));
    return verification.result;
}
