#include "scenario/feed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "scenario/feed_schedule.h"
#include "scenario/scenario_script.h"
#include "scenario/stand_in.h"
#include "state/value.h"

enum { INPUT_ALIGNMENT = 64 };

struct seat {
    uint8_t *bytes;
    bool idle, absent;
    uint64_t random; /* for the game's bot */
    struct stand_in stand_in;
};

struct feed {
    struct feed_def def;
    uint64_t tick;
    struct seat *seats;
    simctl_input *inputs;
    uint8_t *storage; /* each seat's input, and what its stand-in holds */
    struct writes writes;
    struct schedule schedule;
    const struct seat_change *changes; /* those still to come */
    size_t change_count;
};

static bool open_seats(struct feed *feed, struct problem *problem)
{
    const struct feed_def *def = &feed->def;
    size_t stride = (def->input_size / INPUT_ALIGNMENT + 1) * INPUT_ALIGNMENT;
    size_t storage_size = 2 * stride * def->players;
    feed->seats = calloc(def->players, sizeof *feed->seats);
    feed->inputs = calloc(def->players, sizeof *feed->inputs);
    feed->storage = aligned_alloc(INPUT_ALIGNMENT, storage_size);
    if (!feed->seats || !feed->inputs || !feed->storage) return FAIL_MEMORY(problem);
    memset(feed->storage, 0, storage_size);

    for (uint32_t player = 0; player < def->players; player++) {
        struct seat *seat = &feed->seats[player];
        seat->bytes = feed->storage + 2 * stride * player;
        seat->random = random_stream(def->seed, player);
        seat->stand_in = stand_in_start(def, seat->random, seat->bytes + stride);
    }
    return true;
}

static bool open_script(struct feed *feed, struct problem *problem)
{
    const struct feed_def *def = &feed->def;
    const struct scenario_script *script = def->scenario ? def->scenario->script : NULL;
    if (!script) return true;
    if (script->seats_used > def->players)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "%s names player %" PRIu32 ", but the match has seats 0 to %" PRIu32,
                    def->scenario->file, script->seats_used - 1, def->players - 1);

    for (uint32_t player = 0; player < def->players; player++) {
        feed->seats[player].idle = script->seats[player].idle;
        feed->seats[player].absent = script->seats[player].starts_empty;
    }
    feed->changes = BUFFER_ITEMS(script->changes, struct seat_change);
    feed->change_count = BUFFER_COUNT(script->changes, struct seat_change);
    return writes_from_script(&feed->writes, def, problem) &&
           schedule_init(&feed->schedule, BUFFER_ITEMS(feed->writes.list, struct write),
                         BUFFER_COUNT(feed->writes.list, struct write), problem);
}

struct feed *feed_open(const struct feed_def *def, struct problem *problem)
{
    struct feed *feed = calloc(1, sizeof *feed);
    if (!feed) {
        problem_set(problem, VERDICT_ERROR, "out of memory");
        return NULL;
    }
    feed->def = *def;
    if (open_seats(feed, problem) && open_script(feed, problem)) return feed;
    feed_free(feed);
    return NULL;
}

static void play_seat(struct feed *feed, uint32_t player)
{
    const struct feed_def *def = &feed->def;
    struct seat *seat = &feed->seats[player];
    size_t size = 0;
    memset(seat->bytes, 0, def->input_size);
    if (!seat->idle && !seat->absent)
        size = def->bot ? def->bot(def->context, player, random_next(&seat->random), seat->bytes)
                        : stand_in_next(&seat->stand_in, seat->bytes);
    if (!def->variable_input || size > def->input_size) size = def->input_size;
    feed->inputs[player] =
        (simctl_input){.data = seat->bytes, .size = (uint32_t)size, .absent = seat->absent};
}

static void apply_write(struct feed *feed, const struct write *write)
{
    const struct feed_def *def = &feed->def;
    if (feed->seats[write->player].absent) return;
    const struct layout *layout = def->input_layout;
    const struct field *field =
        write->field == WHOLE_INPUT ? NULL : layout_field(layout, write->field);
    const uint8_t *data = feed->writes.pool.data + write->data;
    uint8_t *target = feed->seats[write->player].bytes + write->offset;

    if (field && field->bit_size) {
        scalar_store(layout, field, target, scalar_load(layout, field, data));
    } else {
        memcpy(target, data, write->length);
        memset(target + write->length, 0, (field ? field->size : def->input_size) - write->length);
    }
    if (def->variable_input)
        feed->inputs[write->player].size = field ? def->input_size : write->length;
}

const simctl_input *feed_next(struct feed *feed)
{
    feed->tick++;
    for (; feed->change_count > 0 && feed->changes->tick == feed->tick; feed->change_count--) {
        feed->seats[feed->changes->player].absent = !feed->changes->joins;
        feed->changes++;
    }
    for (uint32_t player = 0; player < feed->def.players; player++) play_seat(feed, player);
    schedule_advance(&feed->schedule, feed->tick);
    for (size_t i = 0; i < feed->schedule.active_count; i++)
        apply_write(feed, schedule_winner(&feed->schedule, i));
    return feed->inputs;
}

void feed_free(struct feed *feed)
{
    if (!feed) return;
    schedule_free(&feed->schedule);
    buffer_free(&feed->writes.list);
    buffer_free(&feed->writes.pool);
    free(feed->storage);
    free(feed->inputs);
    free(feed->seats);
    free(feed);
}
