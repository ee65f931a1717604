#include "cli/json_out.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "cli/report.h"

cJSON *json_of_text(const char *text)
{
    cJSON *item = cJSON_CreateString(text);
    if (item) text_repair(item->valuestring);
    return item;
}

cJSON *json_of_value(const struct value *value)
{
    if (value->kind == VALUE_MISSING) return cJSON_CreateNull();
    if (value->kind == VALUE_TEXT || (value->kind == VALUE_FLOAT && !isfinite(value->real)))
        return json_of_text(value->text);
    /* Many readers take -0 for the integer 0. */
    return cJSON_CreateRaw(strcmp(value->text, "-0") == 0 ? "-0.0" : value->text);
}

void json_put_text(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name, json_of_text(text));
}

void json_put_number(cJSON *object, const char *name, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    cJSON_AddRawToObject(object, name, digits);
}

void json_put_hash(cJSON *object, const char *name, uint64_t hash)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    cJSON_AddStringToObject(object, name, digits);
}

cJSON *json_of_difference(const struct difference *difference)
{
    cJSON *object = cJSON_CreateObject();
    json_put_text(object, "path", difference->path);
    cJSON *values = cJSON_AddArrayToObject(object, "values");
    for (int side = 0; side < 2; side++)
        cJSON_AddItemToArray(values, json_of_value(&difference->values[side]));
    uint64_t ulps = 0;
    if (difference_ulps(difference, &ulps)) json_put_number(object, "ulps", ulps);
    return object;
}

void json_put_differences(cJSON *object, const struct differences *fields)
{
    cJSON *list = cJSON_AddArrayToObject(object, "fields");
    for (uint32_t i = 0; i < fields->count; i++)
        cJSON_AddItemToArray(list, json_of_difference(&fields->items[i]));
    if (fields->count == 0) return;
    json_put_number(object, "fields_total", fields->total);
    cJSON *groups = cJSON_AddArrayToObject(object, "field_groups");
    for (uint32_t i = 0; i < fields->group_count; i++) {
        cJSON *group = cJSON_CreateObject();
        json_put_text(group, "pattern", fields->groups[i].pattern);
        json_put_number(group, "count", fields->groups[i].count);
        cJSON_AddItemToArray(groups, group);
    }
}

cJSON *json_of_frame(const struct frame *frame)
{
    cJSON *object = cJSON_CreateObject();
    json_put_text(object, "function", frame->function);
    json_put_text(object, "file", frame->file);
    json_put_number(object, "line", frame->line);
    json_put_text(object, "module", frame->module);
    json_put_number(object, "offset", frame->offset);
    return object;
}

static void put_death(cJSON *object, const struct death *death)
{
    char name[32];
    json_put_text(object, "death", death_kind_name(death->kind));
    json_put_text(object, "hook", hook_name(death->hook));
    if (death->kind == DEATH_EXIT) json_put_number(object, "status", (uint64_t)death->code);
    if (death->kind == DEATH_SIGNAL) {
        signal_name(death->code, name, sizeof name);
        json_put_text(object, "signal", name);
    }
    if (death->frame_count > 0)
        cJSON_AddItemToObject(object, "site", json_of_frame(&death->frames[death->site]));
    cJSON *frames = cJSON_AddArrayToObject(object, "backtrace");
    for (uint32_t i = 0; i < death->frame_count; i++)
        cJSON_AddItemToArray(frames, json_of_frame(&death->frames[i]));
}

void json_put_skips(cJSON *object, const struct result *result)
{
    cJSON *skipped = cJSON_AddArrayToObject(object, "skipped");
    for (uint32_t i = 0; i < result->skip_count; i++) {
        cJSON *skip = cJSON_CreateObject();
        json_put_text(skip, "what", result->skipped[i].what);
        json_put_text(skip, "why", result->skipped[i].why);
        cJSON_AddItemToArray(skipped, skip);
    }
}

cJSON *json_of_run(const struct run *run)
{
    const struct result *result = &run->result;
    cJSON *object = cJSON_CreateObject();
    json_put_text(object, "verdict", verdict_name(result->problem.verdict));
    json_put_text(object, "message", result->problem.message);
    json_put_number(object, "ticks", result->ticks);
    if (result->has_tick) json_put_number(object, "tick", result->tick);
    json_put_differences(object, &result->fields);
    if (result->fields.count > 0) json_put_number(object, "fields_tick", result->fields_tick);
    if (run->death.kind != DEATH_NONE) put_death(object, &run->death);
    json_put_skips(object, result);
    if (result->skip_total > result->skip_count)
        json_put_number(object, "skipped_total", result->skip_total);
    cJSON *notes = cJSON_AddArrayToObject(object, "notes");
    for (uint32_t i = 0; i < result->note_count; i++)
        cJSON_AddItemToArray(notes, json_of_text(result->notes[i]));
    return object;
}

static cJSON *json_of_report(const struct report *report)
{
    cJSON *object = json_of_run(&report->run);
    cJSON *member = NULL;
    if (report->run.result.fields.count > 0) {
        cJSON *sides = cJSON_AddArrayToObject(object, "sides");
        for (int side = 0; side < 2; side++)
            cJSON_AddItemToArray(sides, json_of_text(report_side(report, side)));
    }
    if (*report->run.game.name) json_put_text(object, "game", report->run.game.name);
    cJSON_ArrayForEach (member, report->members) {
        cJSON_DeleteItemFromObjectCaseSensitive(object, member->string);
        cJSON_AddItemToObject(object, member->string, cJSON_Duplicate(member, true));
    }
    if (*report->next) json_put_text(object, "next", report->next);
    return object;
}

void report_print_json(const struct report *report)
{
    cJSON *object = json_of_report(report);
    char *text = cJSON_PrintUnformatted(object);
    puts(text ? text : "{\"verdict\":\"error\",\"message\":\"out of memory\"}");
    cJSON_free(text);
    cJSON_Delete(object);
}
