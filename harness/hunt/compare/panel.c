#include "hunt/compare/panel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "hunt/compare/columns.h"

const char *disagreement_name(enum disagreement kind)
{
    static const char *const names[] = {"none", "match", "inputs", "state", "death"};
    return names[kind];
}

static struct result *result_of(const struct panel *panel)
{
    return &panel->comparison->run.result;
}

struct pair *panel_pair(const struct panel *panel, uint32_t a, uint32_t b)
{
    return &panel->pairs[b * (b - 1) / 2 + a];
}

bool panel_open(struct panel *panel)
{
    struct problem *problem = &result_of(panel)->problem;
    panel->pairs = calloc(panel->count * panel->count / 2, sizeof *panel->pairs);
    panel->sampled = calloc(1, sizeof *panel->sampled);
    if (!panel->pairs || !panel->sampled) return FAIL_MEMORY(problem);
    FOR_EACH_PAIR (a, b, panel->count)
        if (!pair_open(panel_pair(panel, a, b), &panel->sides[a], &panel->sides[b], problem))
            return false;
    return true;
}

void panel_free(struct panel *panel)
{
    for (size_t i = 0; panel->pairs && i < panel->count * panel->count / 2; i++)
        pair_free(&panel->pairs[i]);
    for (size_t i = 0; i < panel->count; i++) buffer_free(&panel->sides[i].image);
    free(panel->pairs);
    free(panel->sampled);
}

void panel_rewind(struct panel *panel)
{
    memset(panel->comparison, 0, sizeof *panel->comparison);
    panel->comparison->odd_one = NO_SIDE;
    panel->has_started = panel->differs = false;
    if (!panel->pairs) return;
    FOR_EACH_PAIR (a, b, panel->count) columns_rewind(panel_pair(panel, a, b));
}

bool panel_learn(struct panel *panel, uint32_t side, const struct entry *path)
{
    FOR_EACH_PAIR (a, b, panel->count) {
        struct pair *pair = panel_pair(panel, a, b);
        if ((a == side || b == side) && pair->pairing == PAIR_BY_COLUMN &&
            !columns_learn(pair, b == side, path))
            return FAIL(&result_of(panel)->problem, VERDICT_UNUSABLE,
                        "%s: the list of paths is malformed", panel->sides[side].name);
    }
    return true;
}

bool panel_is_revised(const struct panel *panel)
{
    if (!panel->pairs) return false;
    FOR_EACH_PAIR (a, b, panel->count)
        if (panel_pair(panel, a, b)->revised) return true;
    return false;
}

static bool fits_camp(const struct panel *panel, uint32_t side, int camp)
{
    for (uint32_t other = 0; other < side; other++)
        if (panel->comparison->camps[other] == camp &&
            panel->likeness[other][side] == LIKE_DIFFERENT)
            return false;
    return true;
}

void panel_take_sides(struct panel *panel, enum disagreement kind)
{
    struct comparison *comparison = panel->comparison;
    uint32_t members[MOST_SIDES] = {0};
    for (uint32_t side = 0; side < panel->count; side++) {
        int camp = 0;
        while (!fits_camp(panel, side, camp)) camp++;
        comparison->camps[side] = panel->sides[side].present ? camp : NO_SIDE;
        members[camp] += panel->sides[side].present;
    }
    bool is_certain = true;
    bool chosen = false;
    FOR_EACH_PAIR (a, b, panel->count) {
        if (!panel->sides[a].present || !panel->sides[b].present) continue;
        if (panel->likeness[a][b] == LIKE_UNKNOWN) is_certain = false;
        if (chosen || panel->likeness[a][b] != LIKE_DIFFERENT) continue;
        comparison->sides[0] = a;
        comparison->sides[1] = b;
        chosen = true;
    }
    comparison->kind = kind;
    comparison->odd_one = NO_SIDE;
    if (!is_certain || members[2] > 0 || (members[0] == 1) == (members[1] == 1)) return;
    for (uint32_t side = 0; side < panel->count; side++)
        if (comparison->camps[side] == (members[1] == 1)) comparison->odd_one = (int)side;
}

void panel_name_camps(struct panel *panel)
{
    const struct comparison *comparison = panel->comparison;
    char *message = result_of(panel)->problem.message;
    if (comparison->odd_one != NO_SIDE)
        text_append(message, MESSAGE_SIZE, "; %s is the odd one out",
                    panel->sides[comparison->odd_one].name);
}

static void take_sample(struct panel *panel, uint64_t tick, uint32_t a, uint32_t b)
{
    struct spread *spread = &panel->comparison->spread;
    struct differences *fields = panel->sampled;
    if (tick < panel->next_sample_tick || spread->sample_count == SAMPLES_KEPT ||
        !panel->sides[a].has_image || !panel->sides[b].has_image)
        return;
    fields->total = fields->count = fields->group_count = 0;
    pair_diff(panel_pair(panel, a, b), tick, differences_add, fields);
    struct spread_sample *sample = &spread->samples[spread->sample_count++];
    *sample = (struct spread_sample){.tick = tick, .fields = fields->total};
    enum { PATTERNS_SHOWN = 4 };
    for (uint32_t i = 0; i < fields->group_count && i <= PATTERNS_SHOWN; i++)
        text_append(sample->patterns, sizeof sample->patterns, "%s%s", i ? ", " : "",
                    i < PATTERNS_SHOWN ? fields->groups[i].pattern : "...");
    uint64_t elapsed = tick - result_of(panel)->tick;
    panel->next_sample_tick = tick + (elapsed ? 3 * elapsed : 1);
}

static void track_spread(struct panel *panel, uint64_t tick)
{
    struct spread *spread = &panel->comparison->spread;
    spread->ticks++;
    if (!panel->differs && spread->span_total++ < SPANS_KEPT)
        spread->spans[spread->span_total - 1].first = tick;
    if (spread->span_total <= SPANS_KEPT) spread->spans[spread->span_total - 1].last = tick;
    FOR_EACH_PAIR (a, b, panel->count) {
        if (panel->likeness[a][b] != LIKE_DIFFERENT) continue;
        take_sample(panel, tick, a, b);
        return;
    }
}

void panel_diverge(struct panel *panel, uint64_t tick)
{
    const uint32_t *sides = panel->comparison->sides;
    panel_take_sides(panel, DIFFER_STATE);
    result_fail_at(result_of(panel), VERDICT_DIVERGED, tick,
                   "same inputs, different state: %s and %s differ at tick %" PRIu64,
                   panel->sides[sides[0]].name, panel->sides[sides[1]].name, tick);
    panel_name_camps(panel);
}

static void diverge(struct panel *panel, uint64_t tick)
{
    struct result *result = result_of(panel);
    const uint32_t *sides = panel->comparison->sides;
    panel_diverge(panel, tick);
    const struct side *a = &panel->sides[sides[0]];
    const struct side *b = &panel->sides[sides[1]];
    panel->next_sample_tick = tick;
    if (!a->has_image || !b->has_image) return;
    pair_diff(panel_pair(panel, sides[0], sides[1]), tick, differences_add, &result->fields);
    if (result->fields.total == 0 && a->header->form == FORM_DESCRIBED)
        result_note(result, "the values are the same, but are described in another order");
}

static enum likeness judge_pairs(struct panel *panel, uint64_t tick)
{
    enum likeness overall = LIKE_SAME;
    FOR_EACH_PAIR (a, b, panel->count) {
        bool present = panel->sides[a].present && panel->sides[b].present;
        enum likeness likeness = present ? pair_judge(panel_pair(panel, a, b), tick) : LIKE_UNKNOWN;
        panel->likeness[a][b] = (uint8_t)likeness;
        if (present && likeness != LIKE_SAME && overall != LIKE_DIFFERENT) overall = likeness;
    }
    return overall;
}

enum likeness panel_judge(struct panel *panel, uint64_t tick)
{
    struct comparison *comparison = panel->comparison;
    enum likeness likeness = judge_pairs(panel, tick);
    bool was_alike = comparison->kind == DIFFER_NOT;
    if (!panel->has_started) comparison->first_tick = comparison->agreed_tick = tick;
    if (was_alike || panel->keep_going) {
        result_of(panel)->ticks += panel->has_started && tick == comparison->last_tick + 1;
        comparison->last_tick = tick;
        comparison->states += likeness != LIKE_UNKNOWN;
    }
    panel->has_started = true;
    if (likeness == LIKE_UNKNOWN) return likeness;
    if (was_alike && likeness == LIKE_SAME) comparison->agreed_tick = tick;
    if (was_alike && likeness == LIKE_DIFFERENT) diverge(panel, tick);
    if (panel->keep_going && likeness == LIKE_DIFFERENT) track_spread(panel, tick);
    panel->differs = likeness == LIKE_DIFFERENT;
    comparison->spread.healed = !was_alike && !panel->differs;
    return likeness;
}

void panel_conclude(struct panel *panel)
{
    struct result *result = result_of(panel);
    enum verdict verdict = result->problem.verdict;
    if (!panel->pairs || !panel->has_started) return;
    FOR_EACH_PAIR (a, b, panel->count) {
        struct pair *pair = panel_pair(panel, a, b);
        pair_list_skips(pair, result);
        if (!pair->shares_values && (verdict == VERDICT_PASS || verdict == VERDICT_TRUNCATED))
            problem_set(&result->problem, VERDICT_UNUSABLE, "%s and %s share no field",
                        panel->sides[a].name, panel->sides[b].name);
    }
}
