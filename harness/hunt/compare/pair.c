#include "hunt/compare/pair.h"

#include <string.h>

#include "base/text.h"
#include "hunt/compare/columns.h"
#include "hunt/compare/structs.h"
#include "recorder/imager.h"

void pair_skip(struct pair *pair, const char *what, int which)
{
    const struct skip *skips = BUFFER_ITEMS(pair->skips, struct skip);
    for (size_t i = 0; i < BUFFER_COUNT(pair->skips, struct skip); i++)
        if (strcmp(skips[i].what, what) == 0) return;
    struct skip skip = {0};
    text_copy(skip.what, sizeof skip.what, what);
    text_append(skip.why, sizeof skip.why, "not compared: %s lacks it, or ignores it",
                pair->sides[!which]->name);
    buffer_append(&pair->skips, &skip, sizeof skip);
}

bool pair_open(struct pair *pair, const struct side *a, const struct side *b,
               struct problem *problem)
{
    *pair = (struct pair){.sides = {a, b}};
    enum state_form x = a->header->form;
    enum state_form y = b->header->form;
    if (x < FORM_DESCRIBED && y < FORM_DESCRIBED) return structs_open(pair, problem);
    if (x == y) {
        pair->pairing = x == FORM_SAVED ? PAIR_BY_HASH : PAIR_BY_COLUMN;
        pair->shares_values = x == FORM_SAVED;
        return true;
    }
    if ((x != FORM_FLAT || y != FORM_DESCRIBED) && (x != FORM_DESCRIBED || y != FORM_FLAT))
        return FAIL(problem, VERDICT_UNUSABLE,
                    "%s and %s share no field: the one's state is %s, and the other's is %s",
                    a->name, b->name, state_form_name(x), state_form_name(y));
    const struct header *flat = x == FORM_FLAT ? a->header : b->header;
    pair->pairing = PAIR_BY_NAME;
    return flat_init(&pair->flat, &flat->state_layout, header_text(flat, TEXT_IGNORE), problem) &&
           (buffer_append_zeros(&pair->matched, layout_count(&flat->state_layout)) ||
            FAIL_MEMORY(problem));
}

void pair_free(struct pair *pair)
{
    flat_free(&pair->flat);
    converter_free(&pair->converter);
    buffer_free(&pair->skips);
    buffer_free(&pair->paths);
    buffer_free(&pair->slots);
    buffer_free(&pair->names);
    buffer_free(&pair->matched);
    for (int i = 0; i < 2; i++) {
        buffer_free(&pair->scratch[i]);
        buffer_free(&pair->numbers[i]);
    }
}

/* Diffs two images that each have their own header's form. */
static void pair_diff_images(const struct pair *pair, const struct buffer *a,
                             const struct buffer *b, difference_visit *visit, void *context)
{
    struct layout layouts[2] = {0};
    struct problem ignored;
    if (image_layout(pair->sides[0]->header, a->data, a->size, &layouts[0], &ignored) &&
        image_layout(pair->sides[1]->header, b->data, b->size, &layouts[1], &ignored))
        diff_views((struct view){&layouts[0], a->data}, (struct view){&layouts[1], b->data}, false,
                   visit, context);
    layout_free(&layouts[0]);
    layout_free(&layouts[1]);
}

/* Looks up each value of a described state in a struct. */
struct lookup {
    struct pair *pair;
    int flat_side;
    struct view flat, described;
    const struct place *wanted;
    difference_visit *visit;
    void *context;
};

static bool compare_found(void *context, const struct place *place)
{
    const struct lookup *lookup = context;
    struct pair *pair = lookup->pair;
    const struct field *field = layout_field(lookup->flat.layout, place->field);
    if (!field_is_scalar(field) || field->kind == FIELD_POINTER || !pair->flat.hashed[place->field])
        return false;
    struct value own = value_read(lookup->flat.layout, field, lookup->flat.bytes + place->offset);
    struct value other = value_read(lookup->described.layout,
                                    layout_field(lookup->described.layout, lookup->wanted->field),
                                    lookup->described.bytes + lookup->wanted->offset);
    pair->matched.data[place->field] = 1;
    pair->shares_values = true;
    bool same = own.kind == VALUE_FLOAT && other.kind == VALUE_FLOAT && own.size != other.size
                    ? own.real == other.real
                    : own.bits == other.bits || strcmp(own.text, other.text) == 0;
    struct difference difference = {0};
    text_copy(difference.path, sizeof difference.path, place->path);
    difference.values[lookup->flat_side] = own;
    difference.values[!lookup->flat_side] = other;
    if (!same) lookup->visit(lookup->context, &difference);
    return false;
}

static bool look_up(void *context, const struct place *place)
{
    struct lookup *lookup = context;
    char pattern[PATH_SIZE];
    lookup->wanted = place;
    if (path_select(lookup->flat.layout, place->path, compare_found, lookup) > 0) return true;
    difference_pattern(place->path, pattern);
    pair_skip(lookup->pair, pattern, !lookup->flat_side);
    return true;
}

static void diff_by_name(struct pair *pair, difference_visit *visit, void *context)
{
    int flat_side = pair->sides[1]->header->form == FORM_FLAT;
    const struct side *flat = pair->sides[flat_side];
    const struct buffer *image = &pair->sides[!flat_side]->image;
    struct layout layout;
    struct problem ignored;
    if (!described_layout(image->data, image->size, &layout, &ignored)) return;
    struct lookup lookup = {.pair = pair,
                            .flat_side = flat_side,
                            .flat = {&flat->header->state_layout, flat->image.data},
                            .described = {&layout, image->data},
                            .visit = visit,
                            .context = context};
    path_each_scalar(&layout, &(struct place){0}, look_up, &lookup);
    layout_free(&layout);
}

static void skip_unmatched(struct pair *pair)
{
    int flat_side = pair->sides[1]->header->form == FORM_FLAT;
    const struct layout *layout = &pair->sides[flat_side]->header->state_layout;
    for (uint32_t i = 0; i < layout_count(layout); i++)
        if (field_is_scalar(layout_field(layout, i)) && pair->flat.hashed[i] &&
            !pair->matched.data[i])
            pair_skip(pair, place_of(layout, i, PLACE_ANYWHERE).path, flat_side);
}

void pair_diff(struct pair *pair, uint64_t tick, difference_visit *visit, void *context)
{
    if (pair->pairing == PAIR_BY_NAME) {
        diff_by_name(pair, visit, context);
    } else if (pair->pairing == PAIR_BY_COLUMN) {
        columns_keep_shared(pair, tick);
        pair_diff_images(pair, &pair->scratch[0], &pair->scratch[1], visit, context);
    } else if (pair->layouts[0]) {
        structs_diff(pair, visit, context);
    } else {
        pair_diff_images(pair, &pair->sides[0]->image, &pair->sides[1]->image, visit, context);
    }
}

/* Can the two hashes of this tick tell a difference? */
static bool pair_hashes_compare(struct pair *pair, uint64_t tick)
{
    return pair->pairing == PAIR_BY_HASH ||
           (pair->pairing == PAIR_BY_COLUMN && columns_are_all_shared(pair, tick));
}

static void note_difference(void *found, const struct difference *difference)
{
    (void)difference;
    *(bool *)found = true;
}

enum likeness pair_judge(struct pair *pair, uint64_t tick)
{
    const struct side *a = pair->sides[0];
    const struct side *b = pair->sides[1];
    bool same_bytes_are_same =
        pair->pairing == PAIR_BY_HASH || pair->pairing == PAIR_BY_COLUMN || pair->has_raw_side;
    if (a->hash == b->hash && same_bytes_are_same) return LIKE_SAME;
    if (pair_hashes_compare(pair, tick)) return LIKE_DIFFERENT;
    if (!a->has_image || !b->has_image) return LIKE_UNKNOWN;
    if (pair->pairing == PAIR_BY_FIELD) return structs_agree(pair) ? LIKE_SAME : LIKE_DIFFERENT;
    if (pair->pairing == PAIR_BY_COLUMN && columns_keep_shared(pair, tick)) return LIKE_SAME;
    if (pair->pairing == PAIR_BY_COLUMN && !pair->retyped) return LIKE_DIFFERENT;
    bool found = false;
    pair_diff(pair, tick, note_difference, &found);
    return found ? LIKE_DIFFERENT : LIKE_SAME;
}

static void settle_skips(struct pair *pair)
{
    if (pair->pairing == PAIR_BY_COLUMN) columns_list_own(pair);
    if (pair->pairing == PAIR_BY_NAME) skip_unmatched(pair);
}

void pair_list_skips(struct pair *pair, struct result *result)
{
    settle_skips(pair);
    const struct skip *skips = BUFFER_ITEMS(pair->skips, struct skip);
    for (size_t i = 0; i < BUFFER_COUNT(pair->skips, struct skip); i++)
        result_skip_once(result, skips[i].what, skips[i].why);
}

static const char *past_indexes(const char *path)
{
    while (*path == '[' && strchr(path, ']')) path = strchr(path, ']') + 1;
    return path;
}

bool path_is_within(const char *path, const char *outer)
{
    for (;; path++, outer++) {
        path = past_indexes(path);
        outer = past_indexes(outer);
        if (!*outer) return !*path || *path == '.';
        if (*path != *outer) return false;
    }
}

bool pair_skips(struct pair *pair, const char *path)
{
    settle_skips(pair);
    const struct skip *skips = BUFFER_ITEMS(pair->skips, struct skip);
    for (size_t i = 0; i < BUFFER_COUNT(pair->skips, struct skip); i++)
        if (path_is_within(path, skips[i].what)) return true;
    return false;
}
