#include "netsim/tracked.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "run/capture.h"

enum { MOST_FLAT = 1 << 16, MOST_DESCRIBED = 1 << 12, SLOTS = 4 * MOST_DESCRIBED };

struct spot {
    uint32_t field, offset;
    uint64_t key; /* of its path */
};

struct tracked_slot {
    uint64_t key, read; /* the latter is the last that had it, or 0 */
};

struct search {
    struct tracker *tracker;
    const struct layout *layout;
    size_t most;
};

static struct result *result_of(const struct tracker *tracker)
{
    return &tracker->instance->game->watch->result;
}

static bool add_number(void *context, const struct place *place)
{
    const struct search *search = context;
    struct buffer *spots = &search->tracker->spots;
    uint8_t kind = layout_field(search->layout, place->field)->kind;
    struct spot spot = {place->field, place->offset, hash_bytes(place->path, strlen(place->path))};
    if (kind != FIELD_INT && kind != FIELD_FLOAT) return true;
    if (BUFFER_COUNT(*spots, struct spot) < search->most)
        return buffer_append(spots, &spot, sizeof spot);
    result_note(result_of(search->tracker),
                "errors are measured in the first %zu fields only; --track can choose them",
                search->most);
    return false;
}

static bool add_numbers(void *context, const struct place *place)
{
    return path_each_scalar(((const struct search *)context)->layout, place, add_number, context);
}

static bool is_coordinate_name(const char *name)
{
    const char *last = strrchr(name, '_') ? strrchr(name, '_') + 1 : name;
    return (*last && strchr("xyz", *last) && !last[1]) || strcmp(last, "pos") == 0 ||
           strcmp(last, "position") == 0;
}

/* A coordinate's path must have `word` in it. Returns false once there is no room for more. */
static bool add_coordinates(struct search *search, const struct place *place, const char *word)
{
    const struct layout *layout = search->layout;
    const struct field *field = layout_field(layout, place->field);
    const struct field *item = field;
    while (item->kind == FIELD_ARRAY) item++;
    if (field_is_scalar(item)) {
        /* An unsigned x is likelier to belong to a generator. */
        bool is_coordinate = (item->kind == FIELD_FLOAT || item->is_signed) &&
                             is_coordinate_name(layout_name(layout, field->name)) &&
                             strstr(place->path, word);
        return !is_coordinate || add_numbers(search, place);
    }
    if (field->kind == FIELD_ARRAY) {
        for (uint32_t i = 0; i < field->count; i++) {
            struct place element = place_element(layout, place, i);
            if (!add_coordinates(search, &element, word)) return false;
        }
        return true;
    }
    FOR_EACH_MEMBER (member, layout, place->field) {
        struct place inner = place_member(layout, place, member);
        if (!add_coordinates(search, &inner, word)) return false;
    }
    return true;
}

/* A pattern that has named nothing so far is explained in `miss`. */
static void find_spots(struct tracker *tracker, const struct layout *layout, size_t most)
{
    struct search search = {tracker, layout, most};
    const char *list = tracker->patterns;
    char pattern[PATH_SIZE];
    tracker->spots.size = 0;
    tracker->miss.verdict = VERDICT_PASS;
    if (!list) add_coordinates(&search, &(struct place){0}, "pos");
    if (!list && tracker->spots.size == 0) add_coordinates(&search, &(struct place){0}, "");
    for (unsigned i = 0; list && path_list_next(&list, pattern); i++) {
        uint64_t bit = (uint64_t)1 << i % 64;
        if (path_select(layout, pattern, add_numbers, &search) > 0) tracker->matched |= bit;
        if (!(tracker->matched & bit)) path_explain(layout, pattern, VERDICT_USAGE, &tracker->miss);
    }
    uint32_t found = (uint32_t)BUFFER_COUNT(tracker->spots, struct spot);
    if (found > tracker->most_found) tracker->most_found = found;
}

bool tracker_open(struct tracker *tracker, struct instance *instance, const char *patterns)
{
    const struct header *build = &instance->game->build;
    *tracker = (struct tracker){.instance = instance, .patterns = patterns};
    struct problem *problem = &result_of(tracker)->problem;
    if (build->form == FORM_DESCRIBED) {
        tracker->value_count = SLOTS;
        return (tracker->slots = calloc(SLOTS, sizeof *tracker->slots)) || FAIL_MEMORY(problem);
    }
    if (layout_count(&build->state_layout) == 0)
        return !patterns ||
               FAIL(problem, VERDICT_USAGE,
                    "--track needs names: a flat state with debug info, or a `describe` hook");
    find_spots(tracker, &build->state_layout, MOST_FLAT);
    tracker->value_count = tracker->most_found;
    if (tracker->miss.verdict == VERDICT_PASS)
        return !tracker->spots.failed || FAIL_MEMORY(problem);
    *problem = tracker->miss;
    return false;
}

static double read_spot(struct view view, const struct spot *spot)
{
    const struct field *field = layout_field(view.layout, spot->field);
    const uint8_t *bytes = view.bytes + spot->offset;
    if (field->kind == FIELD_FLOAT) return float_load(view.layout, field, bytes);
    uint64_t bits = scalar_load(view.layout, field, bytes);
    return field->is_signed ? (double)(int64_t)bits : (double)bits;
}

/* A slot changes hands only after a read in which it was empty. At most half are ever in use. */
static uint32_t slot_for(struct tracker *tracker, uint64_t key)
{
    enum { REACH = 64 };
    uint32_t found = SLOTS;
    for (uint32_t step = 0; step < REACH; step++) {
        uint32_t at = (uint32_t)((key + step) % SLOTS);
        const struct tracked_slot *slot = &tracker->slots[at];
        bool is_live = slot->read > 0 && slot->read + 1 >= tracker->reads;
        if (is_live && slot->key == key) {
            found = at;
            break;
        }
        if (!is_live && found == SLOTS) found = at;
        if (slot->read == 0) break;
    }
    if (found < SLOTS) tracker->slots[found] = (struct tracked_slot){key, tracker->reads};
    return found;
}

static void read_described(struct tracker *tracker, double *values)
{
    struct capture capture;
    tracker->reads++;
    for (uint32_t i = 0; i < SLOTS; i++) values[i] = NAN;
    if (capture_take(&capture, tracker->instance, false)) {
        find_spots(tracker, &capture.layout, MOST_DESCRIBED);
        for (size_t i = 0; i < BUFFER_COUNT(tracker->spots, struct spot); i++) {
            const struct spot *spot = BUFFER_ITEMS(tracker->spots, struct spot) + i;
            uint32_t slot = slot_for(tracker, spot->key);
            if (slot < SLOTS) values[slot] = read_spot(capture_view(&capture), spot);
        }
    }
    capture_free(&capture);
}

void tracker_read(struct tracker *tracker, double *values)
{
    if (tracker->slots) {
        read_described(tracker, values);
        return;
    }
    const struct instance *instance = tracker->instance;
    struct view view = {&instance->game->build.state_layout, instance->state};
    for (uint32_t i = 0; i < tracker->value_count; i++)
        values[i] = read_spot(view, BUFFER_ITEMS(tracker->spots, struct spot) + i);
}

void tracker_close(struct tracker *tracker)
{
    if (tracker->slots && tracker->miss.verdict != VERDICT_PASS)
        result_skip(result_of(tracker), "a pattern of --track", tracker->miss.message);
    buffer_free(&tracker->spots);
    free(tracker->slots);
}
