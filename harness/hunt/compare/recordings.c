/* Recordings against each other, read side by side from front to back. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "hunt/compare/reading.h"
#include "hunt/compare/structs.h"
#include "state/digest.h"

/* A keyframe may be a snapshot from which no image can be made, so the hash decides. */
static void take_image(struct reading *reading, uint32_t index, const struct entry *entry)
{
    struct reel *reel = &reading->reels[index];
    struct side *side = &reading->panel.sides[index];
    struct buffer *image = &side->image;
    bool is_struct = reel->header.form < FORM_DESCRIBED;
    if (is_struct && entry->size != reel->header.state_size) return;
    image->size = 0;
    if (!buffer_append(image, entry->data, entry->size)) return;
    if (reel->header.form == FORM_FLAT) flat_image(&reel->flat, image->data, image->data);
    side->has_image = image_digest(image->data, image->size, &reading->blocks) == side->hash;
}

/* Reads on to the next start or tick, and takes the current state's image if that comes by. */
static bool advance(struct reading *reading, uint32_t index, bool wants_image)
{
    struct reel *reel = &reading->reels[index];
    const struct entry *entry = NULL;
    reel->entry = NULL;
    while ((entry = recording_next(&reel->recording, &reel->problem)) != NULL) {
        if (entry->kind == ENTRY_END) return true;
        clues_take(&reel->clues, entry);
        if (entry->kind == ENTRY_START || entry->kind == ENTRY_TICK) {
            reel->entry = entry;
            return true;
        }
        if (entry->kind == ENTRY_PATH && !panel_learn(&reading->panel, index, entry)) return false;
        if (entry->kind != ENTRY_KEYFRAME && entry->kind != ENTRY_STATE) continue;
        if (!wants_image || reading->panel.sides[index].has_image) continue;
        if (!recording_unpack(&reel->recording, &reel->problem)) break;
        take_image(reading, index, entry);
    }
    if (reel->problem.verdict == VERDICT_TRUNCATED) return true;
    if (reading->comparison->kind == DIFFER_NOT) reading->result->problem = reel->problem;
    return false;
}

/* With one side's image, the sums give the other's. */
static void repair_image(struct reading *reading, uint32_t from, uint32_t to)
{
    const struct buffer *known = &reading->panel.sides[from].image;
    struct side *side = &reading->panel.sides[to];
    struct sums sums = {0};
    if (!reading->panel.sides[from].has_image || side->has_image ||
        !reading->reels[to].header.has_sums || known->size > LARGE_IMAGE_SIZE)
        return;
    side->image.size = 0;
    side->has_image = sums_update(&sums, known->data, known->size) &&
                      sums_repair(&sums, reading->reels[to].sums) &&
                      image_digest(sums.image.data, known->size, &reading->blocks) == side->hash &&
                      buffer_append(&side->image, sums.image.data, known->size);
    sums_free(&sums);
}

/* After a divergence, names its fields from whatever this tick offers. */
static void explain(struct reading *reading, uint64_t tick)
{
    struct comparison *comparison = reading->comparison;
    struct result *result = reading->result;
    uint32_t a = comparison->sides[0];
    uint32_t b = comparison->sides[1];
    const struct side *sides = reading->panel.sides;
    struct pair *pair = panel_pair(&reading->panel, a, b);
    if (!sides[a].present || !sides[b].present) {
        reading->wants_values = false;
        return;
    }
    if (reading->panel.likeness[a][b] != LIKE_DIFFERENT) return;
    repair_image(reading, a, b);
    repair_image(reading, b, a);
    if (sides[a].has_image && sides[b].has_image) {
        bool is_later = result->fields.total > 0;
        pair_diff(pair, tick, differences_add, is_later ? &comparison->later : &result->fields);
        *(is_later ? &comparison->later_tick : &result->fields_tick) = tick;
        reading->wants_values = false;
    } else if (tick == result->tick && sides[a].header->form < FORM_DESCRIBED &&
               sides[a].header->has_sums && sides[b].header->has_sums) {
        structs_locate(pair, reading->reels[a].sums, reading->reels[b].sums, result);
    }
}

/* A recording whose game died in a tick has that tick's inputs, and no hash. */
static void judge_deaths(struct reading *reading, const bool *died, uint64_t tick)
{
    struct panel *panel = &reading->panel;
    bool differs = false;
    for (uint32_t i = 0; i < panel->count; i++)
        if (died[i]) panel->sides[i].present = true;
    FOR_EACH_PAIR (a, b, panel->count) {
        bool both = panel->sides[a].present && panel->sides[b].present;
        panel->likeness[a][b] = both && died[a] != died[b] ? LIKE_DIFFERENT : LIKE_SAME;
        if (panel->likeness[a][b] == LIKE_DIFFERENT) differs = true;
    }
    uint32_t *sides = reading->comparison->sides;
    if (differs && reading->comparison->kind == DIFFER_NOT) {
        panel_take_sides(panel, DIFFER_DEATH);
        uint32_t survivor = sides[died[sides[0]]];
        sides[0] = sides[!died[sides[0]]];
        sides[1] = survivor;
        result_fail_at(reading->result, VERDICT_DIVERGED, tick,
                       "the game died at tick %" PRIu64 " in %s, and with the same inputs lived on "
                       "in %s",
                       tick, panel->sides[sides[0]].name, panel->sides[survivor].name);
        panel_name_camps(panel);
    }
    for (uint32_t i = 0; i < panel->count; i++) {
        if (!died[i]) continue;
        panel->sides[i].present = false;
        if (!differs)
            result_note(reading->result, "the game died at tick %" PRIu64 " in %s", tick,
                        panel->sides[i].name);
    }
}

/* Images are unpacked only where the hashes leave something open. */
static bool wants_images(const struct reading *reading)
{
    const struct panel *panel = &reading->panel;
    FOR_EACH_PAIR (a, b, panel->count)
        if (panel->sides[a].present && panel->sides[b].present &&
            (panel->sides[a].hash != panel->sides[b].hash ||
             panel_pair(panel, a, b)->pairing == PAIR_BY_FIELD))
            return true;
    return false;
}

/* Takes this tick from each recording that has it. Returns whether their inputs agree. */
static bool take_tick(struct reading *reading, uint64_t tick)
{
    struct panel *panel = &reading->panel;
    const simctl_input *seats[MOST_SIDES] = {0};
    bool died[MOST_SIDES] = {false};
    bool any_died = false;
    for (uint32_t i = 0; i < panel->count; i++) {
        struct reel *reel = &reading->reels[i];
        const struct entry *entry = reel->entry && reel->entry->tick == tick ? reel->entry : NULL;
        seats[i] = entry && entry->kind == ENTRY_TICK ? entry->inputs : NULL;
        died[i] = seats[i] && !entry->hashed;
        any_died |= died[i];
        panel->sides[i].present = entry && !died[i];
        panel->sides[i].has_image = false;
        if (!entry || died[i]) continue;
        panel->sides[i].hash = entry->hash;
        if (entry->sums) memcpy(reel->sums, entry->sums, SUMS_SIZE);
        if (!reel->has_started) reel->first_tick = tick;
        reel->has_started = true;
        reel->last_tick = tick;
    }
    bool same_inputs = input_panel_judge(&reading->inputs, seats, tick);
    if (any_died) judge_deaths(reading, died, tick);
    return same_inputs;
}

/* Returns whether to go on. */
static bool compare_tick(struct reading *reading, uint64_t tick)
{
    struct panel *panel = &reading->panel;
    struct comparison *comparison = reading->comparison;
    /* States that come of other inputs say nothing about the first difference. */
    if (!take_tick(reading, tick)) reading->wants_values = false;
    bool images = wants_images(reading);
    uint32_t present = 0;
    for (uint32_t i = 0; i < panel->count; i++) {
        const struct entry *entry = reading->reels[i].entry;
        present += panel->sides[i].present;
        if (entry && entry->tick == tick && !advance(reading, i, images)) return false;
    }
    bool was_alike = comparison->kind == DIFFER_NOT;
    if (present >= 2) panel_judge(panel, tick);
    if (was_alike && comparison->kind == DIFFER_STATE)
        reading->wants_values = reading->result->fields.total == 0;
    if (reading->wants_values) explain(reading, tick);
    return comparison->kind == DIFFER_NOT || reading->wants_values || panel->keep_going;
}

static void compare_ticks(struct reading *reading)
{
    const struct progress *progress = &reading->def->progress;
    for (bool going = true; going && !panel_is_revised(&reading->panel);) {
        uint64_t tick = UINT64_MAX;
        uint32_t unfinished = 0;
        for (uint32_t i = 0; i < reading->panel.count; i++) {
            const struct entry *entry = reading->reels[i].entry;
            unfinished += entry != NULL;
            if (entry && entry->tick < tick) tick = entry->tick;
        }
        if (progress->show && tick % 4096 == 0)
            progress->show(progress->context, "comparing", tick, 0);
        going = unfinished >= 2 && compare_tick(reading, tick);
    }
}

static bool open_reel(struct reading *reading, uint32_t index)
{
    struct reel *reel = &reading->reels[index];
    struct side *side = &reading->panel.sides[index];
    struct problem *problem = &reading->result->problem;
    recording_close(&reel->recording);
    clues_free(&reel->clues);
    reel->has_started = false;
    reel->problem.verdict = VERDICT_PASS;
    if (!recording_reopen(&reel->recording, &reading->def->files[index], problem)) return false;
    if (side->header) return true;
    if (!header_copy(&reel->header, reel->recording.header)) return FAIL_MEMORY(problem);
    side->name = reading->def->names ? reading->def->names[index] : reel->recording.name;
    side->header = &reel->header;
    return reel->header.form != FORM_FLAT ||
           flat_init(&reel->flat, &reel->header.state_layout,
                     header_text(&reel->header, TEXT_IGNORE), problem);
}

static bool read_once(struct reading *reading)
{
    struct panel *panel = &reading->panel;
    panel_rewind(panel);
    reading->wants_values = false;
    for (uint32_t i = 0; i < panel->count; i++)
        if (!open_reel(reading, i)) return false;
    if (!same_match(panel)) return false;
    if (!panel->pairs && (!panel_open(panel) || !input_panel_open(&reading->inputs, panel)))
        return false;
    for (uint32_t i = 0; i < panel->count; i++)
        if (!advance(reading, i, false)) return false;
    compare_ticks(reading);
    return true;
}

void compare_recordings(const struct compare_recordings_def *def, struct comparison *comparison)
{
    double started_s = clock_seconds();
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading) {
        memset(comparison, 0, sizeof *comparison);
        problem_set(&comparison->run.result.problem, VERDICT_ERROR, "out of memory");
        return;
    }
    reading->def = def;
    reading->comparison = reading->panel.comparison = comparison;
    reading->result = &comparison->run.result;
    reading->panel.count = def->count;
    reading->panel.keep_going = def->keep_going;
    bool was_read = read_once(reading);
    while (was_read && panel_is_revised(&reading->panel)) was_read = read_once(reading);
    if (was_read) reading_conclude(reading);
    comparison->run.seconds = clock_seconds() - started_s;
    input_panel_free(&reading->inputs);
    panel_free(&reading->panel);
    for (size_t i = 0; i < def->count; i++) {
        recording_close(&reading->reels[i].recording);
        header_free(&reading->reels[i].header);
        flat_free(&reading->reels[i].flat);
        clues_free(&reading->reels[i].clues);
    }
    buffer_free(&reading->blocks);
    free(reading);
}
