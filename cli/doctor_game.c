#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/doctor.h"
#include "cli/json_out.h"
#include "cli/options.h"
#include "hunt/doctor.h"

enum { DEFAULT_TICKS = 600, LINE_WIDTH = 96 };

static const struct role {
    const char *member, *leads, *heading;
} roles[] = {
    [ROLE_HASHED] = {"hashed", NULL, "Hashed"},
    [ROLE_IGNORED] = {"ignored", NULL, "Ignored"},
    [ROLE_POINTER_INSIDE] = {"pointers", "inside",
                             "Pointers that stayed null or in the state, hashed as places in it"},
    [ROLE_POINTER_OUTSIDE] = {"pointers", "outside",
                              "Pointers out of the state, hashed only as null or not"},
    [ROLE_POINTER_UNKNOWN] = {"pointers", "unknown", "Pointers that were not followed"},
    [ROLE_INPUT] = {"input", NULL, "Input"},
};

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void show_role(const struct diagnosis *diagnosis, enum field_role which,
                      struct report *report)
{
    const struct role *role = &roles[which];
    cJSON *list = cJSON_GetObjectItemCaseSensitive(report->members, role->member);
    if (!list) list = cJSON_AddArrayToObject(report->members, role->member);
    size_t count = diagnosis_count(diagnosis, which);
    if (count == 0) return;
    report_line(report, which == ROLE_POINTER_OUTSIDE ? STYLE_WARNING : STYLE_BOLD,
                "%s (%zu):", role->heading, count);
    char line[LINE_WIDTH + 2 * PATH_SIZE] = "";
    for (size_t i = 0; i < BUFFER_COUNT(diagnosis->fields, struct understood_field); i++) {
        const struct understood_field *field =
            BUFFER_ITEMS(diagnosis->fields, struct understood_field) + i;
        if (field->role != which) continue;
        cJSON *object = cJSON_CreateObject();
        json_put_text(object, "path", field->path);
        if (role->leads) json_put_text(object, "leads", role->leads);
        if (!role->leads && *field->type) json_put_text(object, "type", field->type);
        cJSON_AddItemToArray(list, object);
        if (*line && strlen(line) + strlen(field->path) > LINE_WIDTH) {
            report_line(report, STYLE_PLAIN, "%s", line);
            *line = '\0';
        }
        text_append(line, sizeof line, "  %s", field->path);
    }
    report_line(report, STYLE_PLAIN, "%s", line);
}

static void show_state(const struct diagnosis *diagnosis, struct report *report)
{
    static const char *const forms[FORM_COUNT] = {
        [FORM_FLAT] = "the struct, field by field",
        [FORM_RAW] = "the struct's raw bytes, with its padding and addresses, and no names",
        [FORM_DESCRIBED] = "what `describe` reports",
        [FORM_SAVED] = "the bytes that `save` writes, with no names"};
    const struct header *header = &diagnosis->header;
    report_match(report, header_text(header, TEXT_GAME), header->seed, header->players);
    json_put_text(report->members, "form", state_form_name(header->form));
    json_put_number(report->members, "state_size", header->state_size);
    json_put_number(report->members, "input_size", header->input_size);
    json_put_text(report->members, "compiler", header_text(header, TEXT_COMPILER));
    char size[64] = "";
    if (header->form < FORM_DESCRIBED)
        text_append(size, sizeof size, " (%" PRIu32 " bytes)", header->state_size);
    report_line(report, header->form == FORM_RAW ? STYLE_WARNING : STYLE_PLAIN,
                "The hash of %s covers %s%s.", header_text(header, TEXT_GAME), forms[header->form],
                size);
    for (size_t role = 0; role < sizeof roles / sizeof *roles; role++)
        show_role(diagnosis, (enum field_role)role, report);
    if (diagnosis_count(diagnosis, ROLE_INPUT) > 0) return;
    report_line(report, STYLE_BOLD, "Input:");
    report_line(report, STYLE_PLAIN, "  %s%" PRIu32 " byte%s, with no names",
                header->variable_input ? "commands of up to " : "", header->input_size,
                plural(header->input_size));
}

/* Returns how many are missing. */
static size_t show_hooks(const struct diagnosis *diagnosis, struct report *report)
{
    static const char *const states[] = {
        [HOOK_IS_SET] = "set", [HOOK_IS_MISSING] = "missing", [HOOK_IS_NOT_NEEDED] = "not needed"};
    cJSON *list = cJSON_AddArrayToObject(report->members, "hooks");
    size_t missing = 0;
    int width =
        (int)strlen(diagnosis->kind == SIM_PROGRAM ? "SIMCTL_RECORDER_REMATCH" : "state_type");
    report_line(report, STYLE_BOLD, "%s",
                diagnosis->kind == SIM_CORE
                    ? "Hooks of the libretro adapter, to which a core cannot add:"
                    : "Hooks, and what each missing one would unlock:");
    for (size_t i = 0; i < BUFFER_COUNT(diagnosis->hooks, struct understood_hook); i++) {
        const struct understood_hook *hook =
            BUFFER_ITEMS(diagnosis->hooks, struct understood_hook) + i;
        bool is_missing = hook->state == HOOK_IS_MISSING;
        cJSON *object = cJSON_CreateObject();
        json_put_text(object, "name", hook->name);
        json_put_text(object, "state", states[hook->state]);
        json_put_text(object, "unlocks", hook->unlocks);
        cJSON_AddItemToArray(list, object);
        report_line(report, is_missing ? STYLE_WARNING : STYLE_PLAIN, "  %-*s  %s%s%s", width,
                    hook->name, states[hook->state], is_missing ? ": " : "",
                    is_missing ? hook->unlocks : "");
        missing += is_missing;
    }
    return missing;
}

static size_t show_flags(const struct diagnosis *diagnosis, struct report *report)
{
    cJSON *list = cJSON_AddArrayToObject(report->members, "missing_flags");
    size_t count = BUFFER_COUNT(diagnosis->flags, struct missing_flag);
    if (count > 0) report_line(report, STYLE_BOLD, "Missing compiler flags:");
    for (size_t i = 0; i < count; i++) {
        const struct missing_flag *missing =
            BUFFER_ITEMS(diagnosis->flags, struct missing_flag) + i;
        cJSON *object = cJSON_CreateObject();
        json_put_text(object, "flag", missing->flag);
        json_put_text(object, "why", missing->why);
        cJSON_AddItemToArray(list, object);
        report_line(report, STYLE_WARNING, "  %s: %s", missing->flag, missing->why);
    }
    return count;
}

static void show(const struct arguments *arguments, const struct diagnosis *diagnosis,
                 struct report *report)
{
    struct problem *problem = report_problem(report);
    if (diagnosis->has_header) show_state(diagnosis, report);
    size_t hooks = diagnosis->def.is_known ? show_hooks(diagnosis, report) : 0;
    size_t flags = show_flags(diagnosis, report);
    report->sides[0] = "expected";
    report->sides[1] = "found";
    if (problem->verdict != VERDICT_PASS) return;
    size_t fields = diagnosis_count(diagnosis, ROLE_HASHED);
    problem_set(problem, VERDICT_PASS,
                "%s ran for %s, seed %" PRIu64 "; %zu named field%s hashed, %zu hook%s missing",
                report->run.game.name, ticks_text(report->run.result.ticks, 0).text,
                diagnosis->header.seed, fields, plural(fields), hooks, plural(hooks));
    if (diagnosis->has_build)
        text_append(problem->message, MESSAGE_SIZE, ", %zu compiler flag%s missing", flags,
                    plural(flags));
    options_repeat(arguments, &check_command, NULL, report);
}

void doctor_game(const struct arguments *arguments, struct report *report)
{
    struct problem *problem = report_problem(report);
    const char *file = argument(arguments, NULL);
    struct scenario scenario;
    struct stage stage = {0};
    struct session_def match = {.stage = &stage, .scenario = &scenario};
    if (options_scenario(arguments, file, 1, &scenario, problem) &&
        argument_seconds(arguments, "--timeout", &match.timeout_s, problem) &&
        stage_for_scenario(&stage, &scenario, problem)) {
        if (!file && !argument(arguments, "--ticks")) scenario.ticks = DEFAULT_TICKS;
        struct diagnosis diagnosis;
        diagnose(&match, progress_line_start(&report->progress), &diagnosis, &report->run);
        show(arguments, &diagnosis, report);
        diagnosis_free(&diagnosis);
    }
    stage_free(&stage);
    scenario_free(&scenario);
}
