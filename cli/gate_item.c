/* Verifies one file, by running the commands that a user would. So the command given for a failure
 * is the very one that failed, and each run is a new process with addresses of its own. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/json_out.h"
#include "format/json.h"
#include "gate/bless.h"
#include "os/process.h"
#include "os/words.h"
#include "scenario/scenario.h"

struct verification {
    const struct arguments *arguments;
    const struct corpus_item *item;
    struct report *report; /* scratch space */
    cJSON *result;
    bool has_unlisted_skips;
};

static bool is_about_all_files(const char *flag)
{
    static const char *const flags[] = {"--jobs",  "--output", "--shard",
                                        "--junit", "--html",   "--bless"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (strcmp(flag, flags[i]) == 0) return true;
    return false;
}

/* The flags of verify's that this command should have too. */
static void add_flags(struct words *words, const struct arguments *arguments,
                      const struct command *command)
{
    const struct argument *given = BUFFER_ITEMS(arguments->list, struct argument);
    for (size_t i = 0; i < BUFFER_COUNT(arguments->list, struct argument); i++) {
        const char *name = given[i].flag ? given[i].flag->name : "";
        if (!flag_named(command, name) || is_about_all_files(name)) continue;
        words_add(words, "%s", name);
        if (*given[i].value) words_add(words, "%s", given[i].value);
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
    verification->has_unlisted_skips |= member_number(step, "skipped_total") > 0;
    cJSON *kept = verification->result = passed && earlier ? earlier : step;
    cJSON *dropped = kept == step ? earlier : step;
    move_items(dropped, kept, "skipped");
    move_items(dropped, kept, "notes");
    cJSON *targets = cJSON_DetachItemFromObjectCaseSensitive(dropped, "targets");
    if (targets) set_member(kept, "targets", targets);
    cJSON_Delete(dropped);
    return passed;
}

struct path {
    char text[PATH_MAX];
};

/* As another process must be given it: a scratch file is ours, and a name may look like a flag. */
static struct path for_others(const char *path)
{
    static const char own[] = "/proc/self/";
    struct path result = {""};
    if (strncmp(path, own, strlen(own)) == 0)
        text_append(result.text, PATH_MAX, "/proc/%d/%s", (int)getpid(), path + strlen(own));
    else
        text_append(result.text, PATH_MAX, "%s%s", path[0] == '-' && path[1] ? "./" : "", path);
    return result;
}

/* Messages name the copy that was read; users know only the original. */
static void restore_name(cJSON *result, const char *path, const char *name)
{
    char message[2 * MESSAGE_SIZE] = "";
    const char *text = member_text(result, "message");
    size_t path_size = strlen(path);
    size_t name_size = strlen(name);
    /* They may name the archive without the file in it. */
    const char *member = strchr(path, '#');
    if (member && strlen(member) < name_size && !strstr(text, path)) {
        path_size -= strlen(member);
        name_size -= strlen(member);
    }
    const char *at = memmem(text, strlen(text), path, path_size);
    cJSON_DeleteItemFromObjectCaseSensitive(result, "next");
    if (!at) return;
    text_append(message, sizeof message, "%.*s%.*s%s", (int)(at - text), text, (int)name_size, name,
                at + path_size);
    set_member(result, "message", json_of_text(message));
}

static cJSON *run_simctl(const char *const *words, const char *name)
{
    struct buffer output = {0};
    struct problem problem;
    int status = process_run(&(struct process_def){.arguments = words, .tidies = true}, &output);
    cJSON *result =
        output.data ? json_parse((const char *)output.data, output.size, &problem) : NULL;
    buffer_free(&output);
    if (cJSON_IsObject(result) && verdict_exit_code(member_verdict(result)) == status)
        return result;
    cJSON_Delete(result);
    problem_set(&problem, VERDICT_ERROR, "`simctl %s` ended with status %d, and no result",
                words[1], status);
    return gate_result_of_problem(name, &problem);
}

static void add_reproduce(const struct verification *verification, const struct command *command,
                          cJSON *result)
{
    struct report *report = verification->report;
    struct words flags = {0};
    add_flags(&flags, verification->arguments, command);
    /* A scenario's own recording is gone, so only verify can do again what was done with it. */
    if (verification->item->is_scenario && command != &check_command && command != &record_command)
        command = &verify_command;
    *report->next = '\0';
    report_next(report, "simctl %s", command->name);
    report_next_word(report, for_others(verification->item->name).text);
    for (size_t i = 0; i < words_count(&flags); i++) report_next_word(report, words_at(&flags, i));
    if (command == &record_command) report_next(report, "-o scenario.simrec");
    json_put_text(result, "reproduce", report->next);
    words_free(&flags);
}

/* Runs `simctl COMMAND FILE FLAGS EXTRAS`. The extras end with NULL, and users are not told them.
 */
static bool step(struct verification *verification, const struct command *command, const char *file,
                 const char *const *extras)
{
    const char *name = verification->item->name;
    struct path path = for_others(file);
    struct words words = {0};
    words_add(&words, "/proc/self/exe");
    words_add(&words, "%s", command->name);
    words_add(&words, "%s", path.text);
    add_flags(&words, verification->arguments, command);
    while (extras && *extras) words_add(&words, "%s", *extras++);
    words_add(&words, "--json");
    cJSON *result =
        words.list.failed
            ? gate_result_of_problem(
                  name, &(struct problem){.verdict = VERDICT_ERROR, .message = "out of memory"})
            : run_simctl(BUFFER_ITEMS(words.list, const char *), name);
    words_free(&words);
    if (strcmp(path.text, name) != 0 || command == &record_command)
        restore_name(result, path.text, name);
    if (command == &record_command) set_member(result, "notes", cJSON_CreateArray());
    if (member_verdict(result) != VERDICT_PASS) add_reproduce(verification, command, result);
    return absorb(verification, result);
}

/* `match` is a scenario or a recording; `recording` is a recording of it. */
static bool run_extra_steps(struct verification *verification, const char *match,
                            const char *recording)
{
    /* The files already fill the cores. */
    static const char *const one_job[] = {"--jobs", "1", NULL};
    return (!argument(verification->arguments, "--check") ||
            step(verification, &check_command, match, one_job)) &&
           (!argument(verification->arguments, "--matrix") ||
            step(verification, &compare_command, recording, NULL));
}

/* A scenario passes if its expectations hold, and a second process then agrees with the first. */
static void verify_scenario(struct verification *verification, const struct output *scratch)
{
    const char *file = verification->item->path;
    struct path out = for_others(scratch->path);
    struct scenario scenario;
    struct problem problem;
    if (!step(verification, &record_command, file, (const char *[]){"--output", out.text, NULL}))
        return;
    if (!scenario_read(&scenario, file, &problem)) {
        absorb(verification, gate_result_of_problem(file, &problem));
        return;
    }
    const char *named[][2] = {{"--sim", scenario.sim}, {"--content", scenario.content}};
    const char *extras[5] = {0};
    for (size_t i = 0, count = 0; i < 2; i++) {
        if (!named[i][1] || argument(verification->arguments, named[i][0])) continue;
        extras[count++] = named[i][0];
        extras[count++] = named[i][1];
    }
    if (step(verification, &replay_command, scratch->path, extras))
        run_extra_steps(verification, file, scratch->path);
    scenario_free(&scenario);
}

/* The new recording takes the old one's place only once it has passed every step. */
static bool try_blessing(struct verification *fresh, struct output *scratch,
                         struct problem *problem)
{
    const struct arguments *arguments = fresh->arguments;
    struct run *run = &fresh->report->run;
    struct bless_def def = {fresh->item->path, argument(arguments, "--sim"),
                            argument(arguments, "--content"), 0};
    if (!argument_seconds(arguments, "--timeout", &def.timeout_s, problem) ||
        !bless_is_allowed(def.path, problem))
        return false;
    if (!bless_record(&def, scratch, run))
        return FAIL(problem, VERDICT_UNUSABLE, "%s", run->result.problem.message);
    if (!step(fresh, &replay_command, scratch->path, NULL) ||
        !run_extra_steps(fresh, scratch->path, scratch->path)) {
        const cJSON *finding = cJSON_GetArrayItem(member_list(fresh->result, "findings"), 0);
        problem_set(problem, VERDICT_UNUSABLE, "this build does not agree with itself: %s",
                    member_text(fresh->result, "message"));
        if (finding)
            text_append(problem->message, MESSAGE_SIZE, "; the first is %s: %s",
                        member_text(finding, "kind"), member_text(finding, "subject"));
        return false;
    }
    return bless_install(def.path, scratch, problem);
}

static void bless_item(struct verification *verification, struct output *scratch)
{
    struct verification fresh = *verification;
    struct problem problem;
    cJSON *before = verification->result;
    fresh.result = NULL;
    fresh.has_unlisted_skips = false;
    if (!try_blessing(&fresh, scratch, &problem)) {
        problem_prefix(&problem, "not blessed: ");
        json_put_text(before, "not_blessed", problem.message);
        cJSON_Delete(fresh.result);
        return;
    }
    if (member_verdict(before) == VERDICT_DIVERGED)
        problem_set(&problem, VERDICT_PASS, "blessed: the state has changed from tick %s",
                    member_text(before, "tick"));
    else
        problem_set(&problem, VERDICT_PASS, "blessed, since %s", member_text(before, "message"));
    verification->result = fresh.result;
    verification->has_unlisted_skips = fresh.has_unlisted_skips;
    set_member(fresh.result, "message", json_of_text(problem.message));
    cJSON_AddItemToObject(fresh.result, "blessed", before);
}

static void verify_recording(struct verification *verification, struct output *scratch)
{
    const char *path = verification->item->path;
    if (step(verification, &replay_command, path, NULL)) {
        run_extra_steps(verification, path, path);
        return;
    }
    enum verdict verdict = member_verdict(verification->result);
    bool may_be_intended = verdict == VERDICT_DIVERGED || verdict == VERDICT_UNUSABLE;
    if (may_be_intended && argument(verification->arguments, "--bless"))
        bless_item(verification, scratch);
}

static bool is_allowed(const struct arguments *arguments, const char *what)
{
    const char *pattern = NULL;
    for (size_t i = 0; (pattern = argument_at(arguments, "--allow-skip", i)) != NULL; i++)
        if (strcmp(pattern, what) == 0 || fnmatch(pattern, what, 0) == 0) return true;
    return false;
}

/* For --strict: a pass that left something out is none. */
static void refuse_skips(const struct verification *verification)
{
    cJSON *result = verification->result;
    const cJSON *skip = NULL;
    char message[MESSAGE_SIZE] = "";
    cJSON_ArrayForEach (skip, member_list(result, "skipped"))
        if (!is_allowed(verification->arguments, member_text(skip, "what"))) break;
    if (skip)
        text_append(message, sizeof message,
                    "\"%s\" was skipped (%s); --strict fails that, unless --allow-skip names it",
                    member_text(skip, "what"), member_text(skip, "why"));
    else if (verification->has_unlisted_skips)
        text_append(message, sizeof message,
                    "more was skipped than can be listed, which --strict fails");
    else
        return;
    set_member(result, "verdict", json_of_text(verdict_name(VERDICT_UNUSABLE)));
    set_member(result, "message", json_of_text(message));
    add_reproduce(verification, &verify_command, result);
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

cJSON *gate_verify_item(const struct arguments *arguments, const struct corpus_item *item)
{
    struct verification verification = {
        .arguments = arguments, .item = item, .report = malloc(sizeof(struct report))};
    struct output scratch = {0};
    struct problem problem = {.verdict = VERDICT_ERROR, .message = "out of memory"};
    double start_s = clock_seconds();
    if (item->fault) problem_set(&problem, item->fault_verdict, "%s", item->fault);
    if (item->fault || !verification.report || !output_open_scratch(&scratch, &problem))
        verification.result = gate_result_of_problem(item->name, &problem);
    else if (item->is_scenario)
        verify_scenario(&verification, &scratch);
    else
        verify_recording(&verification, &scratch);
    if (argument(arguments, "--strict") && member_verdict(verification.result) == VERDICT_PASS)
        refuse_skips(&verification);
    output_close(&scratch);
    free(verification.report);
    set_member(verification.result, "file", json_of_text(item->name));
    json_put_number(verification.result, "time_ms", (uint64_t)((clock_seconds() - start_s) * 1000));
    return verification.result;
}
