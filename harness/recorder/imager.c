#include "recorder/imager.h"

#include <string.h>

#include "base/hash.h"
#include "state/digest.h"

static void hash_image(struct imager *imager, const void *image, size_t size)
{
    imager->image = image;
    imager->size = size;
    imager->hash = image_digest(image, size, &imager->blocks);
}

/* A standard container goes by its own name, and not by those of its library's members. */
static void cut_library_members(char *path)
{
    for (char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (strncmp(dot, "._M_", 4) != 0 && strncmp(dot, ".__", 3) != 0) continue;
        *dot = '\0';
        return;
    }
}

/* Lists each pointer field once, in the tick in which it first leads outside. */
static void list_outside_pointers(struct imager *imager, const struct flat *flat,
                                  const struct layout *layout)
{
    const struct flat_run *runs = BUFFER_ITEMS(flat->pointers, struct flat_run);
    const bool *outside = BUFFER_ITEMS(imager->outside, bool);
    bool *listed = BUFFER_ITEMS(imager->listed, bool);
    for (size_t r = 0; r < BUFFER_COUNT(flat->pointers, struct flat_run); r++) {
        uint32_t field = runs[r].field;
        if (!outside[field] || listed[field]) continue;
        listed[field] = true;
        const char *name = layout_name(layout, layout_field(layout, field)->name);
        if (!flat->hashed[field] || strncmp(name, "_vptr", strlen("_vptr")) == 0) continue;
        struct place place = place_of(layout, field, PLACE_ANYWHERE);
        cut_library_members(place.path);
        result_skip_once(imager->result, place.path,
                         "it points outside the state, so it counts only as null or not; a "
                         "`describe` hook can report what it leads to");
    }
}

static void detach(struct imager *imager, const struct flat *flat, const struct layout *layout,
                   uint8_t *copy)
{
    const void *state = imager->subject.state;
    if (!flat_detach_marking(flat, state, memcpy(copy, state, flat->size),
                             BUFFER_ITEMS(imager->outside, bool)))
        list_outside_pointers(imager, flat, layout);
}

static void hash_portable(struct imager *imager, const uint8_t *portable)
{
    stencil_image(&imager->stencil, &imager->flat, portable, imager->bytes.data);
    hash_image(imager, imager->bytes.data, imager->flat.size);
}

static void hash_converted(struct imager *imager)
{
    imager->has_misfit = !converter_run(&imager->converter, imager->portable.data,
                                        imager->bytes.data, &imager->misfit);
    hash_portable(imager, imager->bytes.data);
}

static void take_converted(struct imager *imager, const uint64_t *expected)
{
    detach(imager, &imager->own, imager->converter.from, imager->portable.data);
    hash_converted(imager);
    /* An address may be both an array's end and the next field. The hash tells which was meant. */
    for (int turn = 0;
         turn < 2 && expected && imager->own.pointers.size > 0 && imager->hash != *expected;
         turn++) {
        imager->converter.prefers_array_end = !imager->converter.prefers_array_end;
        hash_converted(imager);
    }
}

static bool is_rested(uint32_t *rest_ticks)
{
    if (*rest_ticks == 0) return true;
    --*rest_ticks;
    return false;
}

/* Bytes that hash like an image are that image, as a struct is while its padding is clean. A way
 * that fails is rested for a while, so that no tick is often hashed twice. */
static bool matches_without_image(struct imager *imager, uint64_t hash)
{
    enum { REST_TICKS = 256 };
    const struct flat *flat = &imager->flat;
    const uint8_t *state = imager->subject.state;
    /* A pointer could by chance hold the number that stands for another in the image. */
    if (flat->pointers.size > 0 || flat->size > LARGE_IMAGE_SIZE) return false;
    if (is_rested(&imager->plain_rest_ticks)) {
        if (hash_bytes(state, flat->size) == hash) return true;
        imager->plain_rest_ticks = REST_TICKS;
    }
    if (is_rested(&imager->stencil_rest_ticks)) {
        if (stencil_matches(&imager->stencil, flat, state, hash)) return true;
        imager->stencil_rest_ticks = REST_TICKS;
    }
    return false;
}

static void take_flat(struct imager *imager, const uint64_t *expected)
{
    const struct flat *flat = &imager->flat;
    const uint8_t *state = imager->subject.state;
    if (imager->converts) {
        take_converted(imager, expected);
    } else if (flat_is_plain(flat)) {
        hash_image(imager, state, flat->size);
    } else if (expected && matches_without_image(imager, *expected)) {
        imager->image = NULL;
        imager->size = flat->size;
        imager->hash = *expected;
    } else if (flat->pointers.size > 0) {
        detach(imager, flat, &imager->header->state_layout, imager->bytes.data);
        hash_portable(imager, imager->bytes.data);
    } else {
        hash_portable(imager, state);
    }
}

static void take_struct(struct imager *imager, const uint64_t *expected)
{
    if (imager->header->form == FORM_FLAT)
        take_flat(imager, expected);
    else
        hash_image(imager, imager->subject.state, imager->header->state_size);
}

static void distrust_tracker(struct imager *imager)
{
    imager->subject.list_writes = NULL;
    result_note(imager->result,
                "the state changed where the kernel saw no write, as when a device or a thread "
                "writes it between ticks; up to %d earlier hashes may lack that change, so run "
                "this again with SIMCTL_TRACK_WRITES=0",
                AUDIT_TICKS);
}

/* Hashes only what has been written since the last image. Returns false if it did not. */
static bool take_writes(struct imager *imager)
{
    const struct subject *subject = &imager->subject;
    struct refresh *refresh = &imager->refresh;
    if (!subject->list_writes || imager->converts ||
        imager->header->state_size <= LARGE_IMAGE_SIZE ||
        !subject->list_writes(subject->tracker, &imager->writes) || !imager->image)
        return false;
    bool is_plain = imager->image == subject->state;
    refresh->state = subject->state;
    refresh->size = imager->size;
    refresh->flat = is_plain ? NULL : &imager->flat;
    refresh->image = imager->bytes.data;
    refresh->outside = BUFFER_ITEMS(imager->outside, bool);
    refresh->blocks = &imager->blocks;
    refresh->points_outside = false;
    const struct byte_range *ranges = BUFFER_ITEMS(imager->writes, struct byte_range);
    size_t count = BUFFER_COUNT(imager->writes, struct byte_range);
    if (!refresh_is_worth_it(refresh, ranges, count)) return false;
    refresh_ranges(refresh, ranges, count);
    bool is_sound = refresh_audit(refresh);
    if (!is_sound) distrust_tracker(imager);
    if (refresh->points_outside)
        list_outside_pointers(imager, &imager->flat, &imager->header->state_layout);
    imager->hash = hash_bytes(imager->blocks.data, imager->blocks.size);
    return is_sound && !refresh->part.failed;
}

static bool take_described(struct imager *imager, uint64_t tick, const uint64_t *expected)
{
    struct described_shortcut *shortcut = &imager->described_shortcut;
    simctl_visitor *visitor = expected && described_is_in_order(imager->described)
                                  ? described_shortcut_begin(shortcut, imager->size)
                                  : NULL;
    if (visitor && !imager->subject.describe(imager->subject.context, visitor)) return false;
    if (visitor && described_shortcut_matches(shortcut, *expected)) {
        imager->image = NULL;
        imager->size = shortcut->digest.size;
        imager->hash = *expected;
        return true;
    }
    if (!imager->subject.describe(imager->subject.context,
                                  described_begin(imager->described, tick)))
        return false;
    const struct buffer *image = described_end(imager->described, &imager->result->problem);
    if (image) hash_image(imager, image->data, image->size);
    return image != NULL;
}

bool imager_take(struct imager *imager, uint64_t tick, const uint64_t *expected)
{
    switch (imager->header->form) {
    case FORM_FLAT:
    case FORM_RAW:
        /* Only the whole state's hash can show a difference. */
        if (!take_writes(imager) || (expected && imager->hash != *expected))
            take_struct(imager, expected);
        break;
    case FORM_DESCRIBED:
        if (!take_described(imager, tick, expected)) return false;
        break;
    default:
        if (!imager->subject.save(imager->subject.context, &imager->bytes)) return false;
        hash_image(imager, imager->bytes.data, imager->bytes.size);
    }
    if (imager->described ? described_has_values(imager->described) : imager->size > 0)
        imager->has_values = true;
    return !imager->blocks.failed || FAIL_MEMORY(&imager->result->problem);
}

struct value imager_misfit_value(const struct imager *imager)
{
    const struct layout *layout = imager->converter.from;
    return value_read(layout, layout_field(layout, imager->misfit.from_field),
                      imager->portable.data + imager->misfit.from_offset);
}

bool image_layout(const struct header *header, const uint8_t *image, size_t size,
                  struct layout *layout, struct problem *problem)
{
    if (header->form == FORM_DESCRIBED) return described_layout(image, size, layout, problem);
    if (header->form == FORM_FLAT && size != header->state_size)
        return FAIL(problem, VERDICT_UNUSABLE, "a state is not of its layout's size");
    bool made = header->form == FORM_FLAT
                    ? layout_copy(layout, &header->state_layout)
                    : layout_of_bytes(layout, header->form == FORM_SAVED ? "saved" : "bytes",
                                      (uint32_t)size);
    if (!made) layout_free(layout);
    return made || FAIL_MEMORY(problem);
}
