#include "scenario/scenario_script.h"

#include <inttypes.h>
#include <stdlib.h>

struct reading {
    struct scenario_script *script;
    const struct json_check *check;
};

typedef bool entry_reader(const struct reading *reading, const cJSON *entry);

static bool read_list(const struct reading *reading, const char *key, entry_reader *read_entry)
{
    const cJSON *list = json_member(reading->script->root, key);
    if (!json_check_list(reading->check, list)) return false;
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, list)
        if (!read_entry(reading, entry)) return false;
    return true;
}

/* No item means seat 0. */
static bool read_seat(const struct reading *reading, const cJSON *item, uint32_t *seat)
{
    uint64_t number = 0;
    if (!json_check_u64(reading->check, item, 0, MAX_PLAYERS - 1, &number)) return false;
    *seat = (uint32_t)number;
    if (*seat >= reading->script->seats_used) reading->script->seats_used = *seat + 1;
    return true;
}

/* For a tick that the match must reach. No item means tick 1. */
static bool read_tick(const struct reading *reading, const cJSON *item, uint32_t *tick)
{
    uint64_t number = 1;
    if (!json_check_u64(reading->check, item, 1, MAX_TICKS, &number)) return false;
    *tick = (uint32_t)number;
    if (*tick > reading->script->last_tick) reading->script->last_tick = *tick;
    return true;
}

static bool keep(const struct reading *reading, struct buffer *list, const void *item, size_t size)
{
    return buffer_append(list, item, size) || FAIL_MEMORY(reading->check->problem);
}

static bool read_span(const struct reading *reading, const cJSON *entry, struct script_input *input)
{
    const cJSON *tick = json_member(entry, "tick");
    const cJSON *from = json_member(entry, "from");
    const cJSON *to = json_member(entry, "to");
    if (tick && (from || to))
        return JSON_FAIL(reading->check, entry, "give either \"tick\", or \"from\" and \"to\"");
    if (!read_tick(reading, tick ? tick : from, &input->from)) return false;
    uint64_t last = tick ? input->from : MAX_TICKS;
    if (!json_check_u64(reading->check, to, input->from, MAX_TICKS, &last)) return false;
    input->to = (uint32_t)last;
    return true;
}

static bool read_input(const struct reading *reading, const cJSON *entry)
{
    static const char *const keys[] = {"player", "tick",  "from", "to",
                                       "set",    "bytes", "text", NULL};
    if (!json_check_keys(reading->check, entry, keys)) return false;
    struct script_input input = {
        .set = json_member(entry, "set"),
        .bytes = json_member(entry, "bytes"),
        .text = json_member(entry, "text"),
    };
    if ((input.set != NULL) + (input.bytes != NULL) + (input.text != NULL) != 1)
        return JSON_FAIL(reading->check, entry,
                         "give exactly one of \"set\", \"bytes\" and \"text\"");
    if (!read_seat(reading, json_member(entry, "player"), &input.player)) return false;
    reading->script->seats[input.player].idle = true;
    return read_span(reading, entry, &input) &&
           keep(reading, &reading->script->inputs, &input, sizeof input);
}

static bool read_bot(const struct reading *reading, const cJSON *entry)
{
    uint32_t seat = 0;
    if (!read_seat(reading, entry, &seat)) return false;
    reading->script->seats[seat].idle = false;
    return true;
}

/* Overrules which seats the inputs have made idle. */
static bool read_bots(const struct reading *reading)
{
    const cJSON *bots = json_member(reading->script->root, "bots");
    if (!bots) return true;
    if (!cJSON_IsBool(bots) && !cJSON_IsArray(bots))
        return JSON_REFUSE(reading->check, bots, "true, false or a list of seats such as [1, 2]");
    for (uint32_t seat = 0; seat < MAX_PLAYERS; seat++)
        reading->script->seats[seat].idle = !cJSON_IsTrue(bots);
    return cJSON_IsBool(bots) || read_list(reading, "bots", read_bot);
}

static bool read_change(const struct reading *reading, const cJSON *entry, bool joins)
{
    static const char *const keys[] = {"player", "tick", NULL};
    struct seat_change change = {.joins = joins, .item = entry};
    return json_check_keys(reading->check, entry, keys) &&
           json_require(reading->check, entry, "player") &&
           json_require(reading->check, entry, "tick") &&
           read_seat(reading, json_member(entry, "player"), &change.player) &&
           read_tick(reading, json_member(entry, "tick"), &change.tick) &&
           keep(reading, &reading->script->changes, &change, sizeof change);
}

static bool read_join(const struct reading *reading, const cJSON *entry)
{
    return read_change(reading, entry, true);
}

static bool read_leave(const struct reading *reading, const cJSON *entry)
{
    return read_change(reading, entry, false);
}

static int compare_changes(const void *first, const void *second)
{
    const struct seat_change *a = first;
    const struct seat_change *b = second;
    return a->tick != b->tick ? order_of(a->tick, b->tick) : order_of(a->joins, b->joins);
}

/* A seat's joins and leaves must take turns, and leave it empty for a tick between two players. */
static bool order_changes(const struct reading *reading)
{
    struct seat_change *changes = BUFFER_ITEMS(reading->script->changes, struct seat_change);
    size_t count = BUFFER_COUNT(reading->script->changes, struct seat_change);
    const struct seat_change *latest[MAX_PLAYERS] = {0};
    if (count > 0) qsort(changes, count, sizeof *changes, compare_changes);

    for (size_t i = 0; i < count; i++) {
        const struct seat_change *change = &changes[i];
        const struct seat_change *before = latest[change->player];
        latest[change->player] = change;
        if (!before)
            reading->script->seats[change->player].starts_empty = change->joins;
        else if (before->joins == change->joins)
            return JSON_FAIL(reading->check, change->item,
                             "player %" PRIu32 " has already %s, at tick %" PRIu32, change->player,
                             change->joins ? "joined" : "left", before->tick);
        else if (before->tick == change->tick)
            return JSON_FAIL(reading->check, change->item,
                             "player %" PRIu32 " leaves and joins at tick %" PRIu32
                             " (put at least one tick between the two)",
                             change->player, change->tick);
    }
    return true;
}

static bool read_expectation(const struct reading *reading, const cJSON *entry)
{
    static const char *const keys[] = {"tick", "fields", NULL};
    struct buffer *list = &reading->script->expectations;
    struct expectation expectation = {
        .order = (uint32_t)BUFFER_COUNT(*list, struct expectation),
        .fields = json_member(entry, "fields"),
    };
    return json_check_keys(reading->check, entry, keys) &&
           json_require(reading->check, entry, "tick") &&
           json_require(reading->check, entry, "fields") &&
           json_check_object(reading->check, expectation.fields) &&
           read_tick(reading, json_member(entry, "tick"), &expectation.tick) &&
           keep(reading, list, &expectation, sizeof expectation);
}

static int compare_expectations(const void *first, const void *second)
{
    const struct expectation *a = first;
    const struct expectation *b = second;
    return a->tick != b->tick ? order_of(a->tick, b->tick) : order_of(a->order, b->order);
}

bool script_read(struct scenario_script *script, const struct json_check *check)
{
    const struct reading reading = {script, check};
    bool done = read_list(&reading, "inputs", read_input) && read_bots(&reading) &&
                read_list(&reading, "joins", read_join) &&
                read_list(&reading, "leaves", read_leave) && order_changes(&reading) &&
                read_list(&reading, "expect", read_expectation);
    size_t count = BUFFER_COUNT(script->expectations, struct expectation);
    if (done && count > 0)
        qsort(script->expectations.data, count, sizeof(struct expectation), compare_expectations);
    return done;
}

void script_free(struct scenario_script *script)
{
    if (!script) return;
    cJSON_Delete(script->root);
    buffer_free(&script->inputs);
    buffer_free(&script->changes);
    buffer_free(&script->expectations);
    free(script);
}
