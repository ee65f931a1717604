#include "hunt/compare/race.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/header_codec.h"
#include "hunt/compare/panel.h"

#define NEVER UINT64_MAX

/* A struct up to this size costs less to send with every tick than to run a race again for. */
enum { SMALL_IMAGE_SIZE = 1024 };

struct lane {
    struct receiver receiver;
    struct header header;
    bool is_running;
    struct run run;
};

struct race {
    const struct race_def *def;
    struct result *result;
    struct panel panel;
    uint64_t images_from;
    bool lacks_images; /* the states differ, and came as hashes */
    struct lane lanes[];
};

static void finish_lane(struct race *race, uint32_t index)
{
    struct lane *lane = &race->lanes[index];
    if (!lane->is_running) return;
    channel_close(lane->receiver.channel);
    race->def->finish(lane->receiver.context, &lane->run);
    lane->is_running = false;
}

static bool start_lanes(struct race *race)
{
    for (uint32_t i = 0; i < race->def->count; i++) {
        const struct racer *racer = &race->def->racers[i];
        struct lane *lane = &race->lanes[i];
        channel_reset(racer->channel);
        lane->receiver = (struct receiver){.channel = racer->channel,
                                           .context = racer->context,
                                           .has_ended = race->def->has_ended};
        memset(&lane->run, 0, sizeof lane->run);
        if (!(lane->is_running = race->def->start(racer->context, &race->result->problem)))
            return false;
    }
    return true;
}

static bool take_header(struct race *race, uint32_t index)
{
    struct lane *lane = &race->lanes[index];
    struct side *side = &race->panel.sides[index];
    struct channel_frame frame;
    struct problem ignored;
    if (!receiver_next(&lane->receiver, &frame, &side->image)) return false;
    if (!side->header && header_decode(&side->image, &lane->header, &ignored))
        side->header = &lane->header;
    return side->header != NULL;
}

static bool take_state(struct race *race, uint32_t index, uint64_t *tick)
{
    struct side *side = &race->panel.sides[index];
    struct buffer *data = &side->image;
    struct channel_frame frame;
    while (receiver_next(&race->lanes[index].receiver, &frame, data)) {
        if (frame.kind != FRAME_PATH) {
            *tick = frame.tick;
            side->hash = frame.hash;
            side->has_image = frame.kind == FRAME_IMAGE;
            return !side->has_image || side->header->form >= FORM_DESCRIBED ||
                   data->size == side->header->state_size;
        }
        struct entry path = {.tick = frame.tick,
                             .text = (const char *)data->data,
                             .parent = frame.parent,
                             .type = frame.type};
        if (!memchr(data->data, 0, data->size) || !panel_learn(&race->panel, index, &path)) break;
    }
    return false;
}

/* Hashes do where equal states have equal ones, and images are costly. */
static void choose_images(const struct race *race)
{
    const struct panel *panel = &race->panel;
    const struct header *header = panel->sides[0].header;
    if (header->form >= FORM_DESCRIBED || header->state_size <= SMALL_IMAGE_SIZE) return;
    FOR_EACH_PAIR (a, b, panel->count)
        if (panel_pair(panel, a, b)->pairing != PAIR_BY_HASH) return;
    for (uint32_t i = 0; i < panel->count; i++)
        channel_want_images_from(race->lanes[i].receiver.channel, race->images_from);
}

static bool has_died(const struct run *run)
{
    enum verdict verdict = run->result.problem.verdict;
    return verdict == VERDICT_CRASHED || verdict == VERDICT_HUNG;
}

static int gravity(const struct run *run)
{
    enum verdict verdict = run->result.problem.verdict;
    return has_died(run) ? 3 : verdict == VERDICT_TRUNCATED ? 1 : verdict != VERDICT_PASS ? 2 : 0;
}

static void blame_death(struct race *race, uint32_t dead)
{
    struct panel *panel = &race->panel;
    struct comparison *comparison = panel->comparison;
    char *message = race->result->problem.message;
    bool died[MOST_SIDES];
    for (uint32_t i = 0; i < panel->count; i++) {
        died[i] = !panel->sides[i].present && has_died(&race->lanes[i].run);
        panel->sides[i].present = true;
        if (died[i] && i != dead)
            text_append(message, MESSAGE_SIZE, "; %s died there too", panel->sides[i].name);
    }
    FOR_EACH_PAIR (a, b, panel->count)
        panel->likeness[a][b] = died[a] == died[b] ? LIKE_SAME : LIKE_DIFFERENT;
    panel_take_sides(panel, DIFFER_DEATH);
    comparison->sides[0] = dead;
    comparison->sides[1] = dead == 0;
    comparison->run.death = race->lanes[dead].run.death;
    race->result->has_tick = true;
    race->result->tick = race->lanes[dead].run.result.tick;
}

/* One or more streams have ended: those whose sides are not present. */
static void settle_ends(struct race *race)
{
    struct panel *panel = &race->panel;
    uint32_t worst = MOST_SIDES;
    bool all_ended = true;
    for (uint32_t i = 0; i < panel->count; i++) {
        if (panel->sides[i].present) {
            all_ended = false;
            continue;
        }
        finish_lane(race, i);
        if (worst == MOST_SIDES || gravity(&race->lanes[i].run) > gravity(&race->lanes[worst].run))
            worst = i;
    }
    const struct run *run = &race->lanes[worst].run;
    struct problem problem = run->result.problem;
    if (problem.verdict == VERDICT_PASS && !all_ended)
        problem_set(&problem, VERDICT_ERROR, "its states stopped coming");
    if (problem.verdict == VERDICT_PASS) return;
    if (problem.verdict != VERDICT_TRUNCATED)
        problem_prefix(&problem, "%s: ", panel->sides[worst].name);
    if (race->result->problem.verdict != VERDICT_PASS) {
        result_note(race->result, "afterwards, %s", problem.message);
        return;
    }
    race->result->problem = problem;
    if (has_died(run)) blame_death(race, worst);
}

static bool take_headers(struct race *race)
{
    struct panel *panel = &race->panel;
    bool all_present = true;
    for (uint32_t i = 0; i < panel->count; i++)
        if (!(panel->sides[i].present = take_header(race, i))) all_present = false;
    if (!all_present) settle_ends(race);
    return all_present && (panel->pairs || panel_open(panel));
}

static void follow(struct race *race)
{
    struct panel *panel = &race->panel;
    const struct progress *progress = &race->def->progress;
    for (uint64_t tick = 0; !panel_is_revised(panel);) {
        bool all_present = true;
        for (uint32_t i = 0; i < panel->count; i++)
            if (!(panel->sides[i].present = take_state(race, i, &tick))) all_present = false;
        if (!all_present) {
            settle_ends(race);
            return;
        }
        if (progress->show && tick % 64 == 0)
            progress->show(progress->context, "comparing", tick, 0);
        if (panel_judge(panel, tick) != LIKE_DIFFERENT) continue;
        for (uint32_t i = 0; i < panel->count; i++)
            if (!panel->sides[i].has_image) race->lacks_images = true;
        if (race->lacks_images || !panel->keep_going) return;
    }
}

static void run_once(struct race *race)
{
    panel_rewind(&race->panel);
    race->lacks_images = false;
    if (start_lanes(race) && take_headers(race)) {
        choose_images(race);
        follow(race);
    }
    for (uint32_t i = 0; i < race->def->count; i++) channel_close(race->def->racers[i].channel);
    for (uint32_t i = 0; i < race->def->count; i++) finish_lane(race, i);
}

static void pass_on_remarks(struct race *race)
{
    struct result *result = race->result;
    for (uint32_t i = 0; i < race->def->count; i++) {
        const struct result *own = &race->lanes[i].run.result;
        for (uint32_t n = 0; n < own->note_count; n++)
            result_note(result, "%s: %s", race->def->racers[i].name, own->notes[n]);
        for (uint32_t n = 0; n < own->skip_count; n++)
            result_skip_once(result, own->skipped[n].what, own->skipped[n].why);
    }
    race->panel.comparison->run.game = race->lanes[0].run.game;
}

/* A difference that hashes found is run up to again, with images from that tick on. */
static void run_until_explained(struct race *race)
{
    struct result *result = race->result;
    uint64_t seen_tick = NEVER;
    race->images_from = NEVER;
    do {
        run_once(race);
        if (!race->lacks_images) continue;
        race->images_from = seen_tick == NEVER ? result->tick : 0;
        if (seen_tick == NEVER) seen_tick = result->tick;
    } while (race->lacks_images || panel_is_revised(&race->panel));
    if (seen_tick == NEVER || (result->has_tick && result->tick == seen_tick)) return;
    result_note(result,
                "in an earlier run the states first differed at tick %" PRIu64
                ", so a build does not repeat itself; `simctl check` finds out why",
                seen_tick);
    if (result->problem.verdict != VERDICT_PASS && result->problem.verdict != VERDICT_TRUNCATED)
        return;
    race->panel.comparison->kind = DIFFER_STATE;
    race->panel.comparison->sides[1] = 1;
    result_fail_at(result, VERDICT_DIVERGED, seen_tick,
                   "same inputs, different state: the builds differed at tick %" PRIu64
                   ", but not when they were run again",
                   seen_tick);
}

void race_run(const struct race_def *def, struct comparison *comparison)
{
    double started_s = clock_seconds();
    struct race *race = calloc(1, sizeof *race + def->count * sizeof *race->lanes);
    if (!race) {
        memset(comparison, 0, sizeof *comparison);
        problem_set(&comparison->run.result.problem, VERDICT_ERROR, "out of memory");
        return;
    }
    race->def = def;
    race->result = &comparison->run.result;
    race->panel.count = def->count;
    race->panel.keep_going = def->keep_going;
    race->panel.comparison = comparison;
    for (uint32_t i = 0; i < def->count; i++) {
        const struct sim_ref *sim = def->racers[i].sim;
        race->panel.sides[i].name = def->racers[i].name;
        race->panel.sides[i].code = sim_is_binary(sim) ? sim->name : NULL;
    }
    run_until_explained(race);
    pass_on_remarks(race);
    panel_conclude(&race->panel);
    comparison->run.seconds = clock_seconds() - started_s;
    panel_free(&race->panel);
    for (uint32_t i = 0; i < def->count; i++) header_free(&race->lanes[i].header);
    free(race);
}
