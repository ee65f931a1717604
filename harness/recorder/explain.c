#include "recorder/explain.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "state/digest.h"
#include "state/sums.h"

bool explain_by_paths(const struct imager *imager, uint64_t tick, uint64_t start_tick)
{
    for (size_t i = 0; imager->described && i < described_count(imager->described); i++) {
        const struct column *column = described_column(imager->described, i);
        const struct column *parent = column->parent;
        /* A path that came later than its group is optional: its absence is what has diverged. */
        uint64_t group_tick = parent->parent ? parent->first_recorded : start_tick;
        if (column->seen || !column->number || column->first_recorded != tick ||
            group_tick != tick || parent->entries == 0 || parent->type == COLUMN_UNORDERED)
            continue;
        char path[PATH_SIZE];
        column_path(column, path, sizeof path);
        imager->result->has_tick = false;
        problem_set(&imager->result->problem, VERDICT_UNUSABLE,
                    "the recording covers the field %s, which this build does not describe, or not "
                    "with that type; `simctl record --from` hashes its inputs anew",
                    path);
        return true;
    }
    return false;
}

static bool has_hash(const uint8_t *image, size_t size, uint64_t hash)
{
    struct buffer blocks = {0};
    bool same = image_digest(image, size, &blocks) == hash;
    buffer_free(&blocks);
    return same;
}

/* Two addresses both read "non-null", which tells nobody anything. */
static void add_if_it_shows(void *differences, const struct difference *difference)
{
    if (strcmp(difference->values[0].text, "non-null") != 0 ||
        strcmp(difference->values[1].text, "non-null") != 0)
        differences_add(differences, difference);
}

/* Raw bytes have no names of their own, but this build may know what lies there. */
static bool diff_by_own_layout(const struct imager *imager, const uint8_t *recorded, size_t size)
{
    const struct layout *own = &imager->subject.build->state_layout;
    if (imager->header->form != FORM_RAW || !imager->image || size != imager->size) return false;
    diff_views((struct view){own, recorded}, (struct view){own, imager->image}, false,
               add_if_it_shows, &imager->result->fields);
    if (imager->result->fields.total > 0) return true;
    if (layout_count(own) > 0 && memcmp(recorded, imager->image, size) != 0) {
        imager->result->differs_in_no_field = true;
        result_note(imager->result,
                    "no field's value differs: those bytes are padding or an address, so this may "
                    "be no desync; record again with the fields named");
    }
    return false;
}

static bool diff_with(const struct imager *imager, const uint8_t *recorded, size_t size)
{
    struct layout layouts[2];
    struct problem ignored;
    if (diff_by_own_layout(imager, recorded, size)) return true;
    if (!image_layout(imager->header, recorded, size, &layouts[0], &ignored)) return false;
    bool named = image_layout(imager->header, imager->image, imager->size, &layouts[1], &ignored);
    if (named) {
        diff_views((struct view){&layouts[0], recorded}, (struct view){&layouts[1], imager->image},
                   false, differences_add, &imager->result->fields);
        layout_free(&layouts[1]);
    }
    layout_free(&layouts[0]);
    return named;
}

/* The image holds only what fitted of the value, so the build's own is shown. */
static void list_misfit(const struct imager *imager, const uint8_t *recorded)
{
    const struct layout *layout = &imager->header->state_layout;
    struct place place = place_of(layout, imager->misfit.to_field, imager->misfit.to_offset);
    struct differences *fields = &imager->result->fields;
    struct difference difference = {.values = {value_missing(), imager_misfit_value(imager)}};
    text_copy(difference.path, sizeof difference.path, place.path);
    if (recorded)
        difference.values[0] =
            value_read(layout, layout_field(layout, place.field), recorded + place.offset);
    else
        text_copy(difference.values[0].text, VALUE_TEXT_SIZE, "unknown");
    result_note(imager->result, "%s is %s, which the recording's layout cannot hold", place.path,
                difference.values[1].text);
    for (uint32_t i = 0; i < fields->count; i++) {
        if (strcmp(fields->items[i].path, place.path) != 0) continue;
        fields->items[i] = difference;
        return;
    }
    differences_add(fields, &difference);
}

bool explain_by_sums(const struct imager *imager, const struct entry *entry)
{
    struct sums sums = {0};
    const uint8_t *recorded = imager->hash == entry->hash ? imager->image : NULL;
    if (!recorded && entry->sums && imager->size <= LARGE_IMAGE_SIZE &&
        sums_update(&sums, imager->image, imager->size) && sums_repair(&sums, entry->sums) &&
        has_hash(sums.image.data, imager->size, entry->hash))
        recorded = sums.image.data;
    if (recorded) diff_with(imager, recorded, imager->size);
    if (imager->has_misfit) list_misfit(imager, recorded);
    sums_free(&sums);
    return imager->result->fields.total > 0;
}

bool explain_by_state(struct imager *imager, const struct entry *entry, uint64_t hash)
{
    struct result *result = imager->result;
    struct buffer recorded = {0};
    bool usable = buffer_append(&recorded, entry->data, entry->size);
    if (usable && imager->header->form == FORM_FLAT && entry->size == imager->flat.size)
        flat_image(&imager->flat, recorded.data, recorded.data);
    /* A keyframe may be a snapshot from which no image can be made. */
    usable = usable && has_hash(recorded.data, recorded.size, hash) &&
             diff_with(imager, recorded.data, recorded.size);
    buffer_free(&recorded);
    if (!usable) return false;
    if (result->fields.total > 0)
        result->fields_tick = entry->tick;
    else if (imager->hash == hash)
        result_note(result, "the states agree again at tick %" PRIu64 ", the next keyframe",
                    entry->tick);
    else
        result_note(result,
                    "at tick %" PRIu64
                    " the values are the same, but are described in another order",
                    entry->tick);
    return true;
}
