#include "explore/tweak.h"

#include <string.h>

#include "base/random.h"
#include "explore/coverage.h"
#include "scenario/input_roll.h"

enum { SHORT_COMMAND = 8 };

/* Enums, bools, floats and a string's last NUL allow only some bit patterns. */
static void list_free_bytes(struct tweaker *tweaker, uint32_t index, uint32_t offset)
{
    const struct layout *layout = &tweaker->match->input_layout;
    const struct field *field = layout_field(layout, index);
    if (field->kind == FIELD_STRUCT) {
        FOR_EACH_MEMBER (member, layout, index)
            list_free_bytes(tweaker, member, offset + layout_field(layout, member)->offset);
    } else if (field->kind == FIELD_ARRAY) {
        bool is_string = layout_field(layout, index + 1)->kind == FIELD_CHAR;
        for (uint32_t i = 0; i + is_string < field->count; i++)
            list_free_bytes(tweaker, index + 1, offset + i * field_stride(field));
    } else if ((field->kind == FIELD_INT || field->kind == FIELD_CHAR) && !field->bit_size &&
               field->enumerator_count == 0) {
        for (uint32_t at = offset; at < offset + field->size; at++)
            buffer_append(&tweaker->free_bytes, &at, sizeof at);
    }
}

bool tweaker_open(struct tweaker *tweaker, const struct header *match, uint64_t *random)
{
    *tweaker = (struct tweaker){.match = match, .random = random};
    if (layout_count(&match->input_layout) > 0)
        list_free_bytes(tweaker, 0, 0);
    else
        for (uint32_t at = 0; at < match->input_size; at++)
            buffer_append(&tweaker->free_bytes, &at, sizeof at);
    return !tweaker->free_bytes.failed;
}

void tweaker_free(struct tweaker *tweaker)
{
    buffer_free(&tweaker->free_bytes);
}

static uint32_t below(const struct tweaker *tweaker, uint32_t bound)
{
    return (uint32_t)random_below(tweaker->random, bound);
}

/* A command's bytes are opcodes, lengths, indices and text. */
static uint8_t roll_command_byte(const struct tweaker *tweaker)
{
    switch (below(tweaker, 8)) {
    case 0:
    case 1: return (uint8_t)below(tweaker, 4);
    case 2:
    case 3: return (uint8_t)below(tweaker, 16);
    case 4: return (uint8_t)(' ' + below(tweaker, 95));
    case 5: return (uint8_t)(0x80 * below(tweaker, 3) - below(tweaker, 2));
    default: return (uint8_t)below(tweaker, 256);
    }
}

static uint32_t roll_command_size(const struct tweaker *tweaker)
{
    uint32_t most = tweaker->match->input_size;
    uint32_t percent = below(tweaker, 100);
    if (percent < 3) return most;
    uint32_t bound = percent < 80 ? SHORT_COMMAND : (uint32_t)SHORT_COMMAND << below(tweaker, 14);
    return 1 + below(tweaker, bound < most ? bound : most);
}

uint32_t tweak_anew(const struct tweaker *tweaker, uint8_t *input)
{
    const struct header *match = tweaker->match;
    if (match->variable_input && match->input_size > 0) {
        uint32_t size = roll_command_size(tweaker);
        for (uint32_t i = 0; i < size; i++) input[i] = roll_command_byte(tweaker);
        return size;
    }
    /* With many fields, most are at rest at any one time. */
    uint32_t one_in = below(tweaker, 4) ? 1 : 1 + below(tweaker, match->input_size);
    memset(input, 0, match->input_size);
    input_rest(&match->input_layout, input);
    input_roll(&match->input_layout, match->input_size, one_in, tweaker->random, input);
    return match->input_size;
}

/* Free bytes are listed in order, and those of a variable input are all there are. */
uint32_t tweak_free_count(const struct tweaker *tweaker, uint32_t size)
{
    uint32_t count = (uint32_t)BUFFER_COUNT(tweaker->free_bytes, uint32_t);
    return count < size ? count : size;
}

static uint8_t *any_free_byte(const struct tweaker *tweaker, uint8_t *input, uint32_t size)
{
    uint32_t which = below(tweaker, tweak_free_count(tweaker, size));
    return input + BUFFER_ITEMS(tweaker->free_bytes, uint32_t)[which];
}

void tweak_one_byte(const struct tweaker *tweaker, uint8_t *input, uint32_t size)
{
    if (tweak_free_count(tweaker, size) == 0) return;
    uint8_t *byte = any_free_byte(tweaker, input, size);
    *byte = (uint8_t)below(tweaker, 256);
}

static void change_byte(const struct tweaker *tweaker, uint8_t *input, uint32_t size)
{
    uint8_t *byte = any_free_byte(tweaker, input, size);
    switch (below(tweaker, 8)) {
    case 0: *byte ^= (uint8_t)(1u << below(tweaker, 8)); break;
    case 1: *byte += (uint8_t)(below(tweaker, 9) - 4); break;
    case 2: *byte = roll_command_byte(tweaker); break;
    default: *byte = (uint8_t)below(tweaker, 256);
    }
}

/* Writes one side of a comparison where the input has the other, or else anywhere. */
static void satisfy(const struct tweaker *tweaker, struct comparison_seen seen, uint8_t *input,
                    uint32_t size)
{
    const uint32_t *offsets = BUFFER_ITEMS(tweaker->free_bytes, uint32_t);
    uint32_t count = tweak_free_count(tweaker, size);
    uint32_t width = seen.size < sizeof seen.wanted ? seen.size : sizeof seen.wanted;
    if (below(tweaker, 4) == 0) seen = (struct comparison_seen){seen.found, seen.wanted, seen.size};
    /* A narrow field is often widened before it is compared. */
    if (below(tweaker, 2) == 0 || width > count)
        while (width > 1 && (seen.wanted >> 4 * width == 0 || width > count)) width /= 2;
    if (width == 0 || width > count) return;
    uint32_t places = count - width + 1;
    uint32_t first = below(tweaker, places);
    uint32_t chosen = first;
    for (uint32_t i = places; i-- > 0;) {
        uint32_t at = (first + i) % places;
        if (memcmp(input + offsets[at], &seen.found, width) == 0) chosen = at;
    }
    if (below(tweaker, 8) == 0) seen.wanted += below(tweaker, 3) - (uint64_t)1;
    if (offsets[chosen + width - 1] == offsets[chosen] + width - 1)
        memcpy(input + offsets[chosen], &seen.wanted, width);
}

static uint32_t change_size(const struct tweaker *tweaker, uint8_t *input, uint32_t size)
{
    uint32_t at = below(tweaker, 2) ? size : below(tweaker, size + 1);
    if (size == tweaker->match->input_size || (at > 0 && below(tweaker, 3) == 0)) {
        if (at == 0) return 0;
        memmove(input + at - 1, input + at, size - at);
        return size - 1;
    }
    memmove(input + at + 1, input + at, size - at);
    input[at] = roll_command_byte(tweaker);
    return size + 1;
}

uint32_t tweak_a_little(const struct tweaker *tweaker, uint8_t *input, uint32_t size)
{
    const struct header *match = tweaker->match;
    const struct comparison_seen *seen = coverage_comparison(random_next(tweaker->random));
    bool changes_shape = below(tweaker, 3) == 0 || tweak_free_count(tweaker, size) == 0;
    if (changes_shape && match->variable_input) return change_size(tweaker, input, size);
    if (changes_shape)
        input_roll(&match->input_layout, size, 2 + below(tweaker, 3), tweaker->random, input);
    else if (seen && below(tweaker, 2) == 0)
        satisfy(tweaker, *seen, input, size);
    else
        change_byte(tweaker, input, size);
    return size;
}
