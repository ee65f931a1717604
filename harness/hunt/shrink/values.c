/* The passes over the values within inputs. */
#include <math.h>
#include <string.h>

#include "hunt/shrink/passes.h"
#include "state/path.h"
#include "state/value.h"

enum { MOST_LANES = 1024 };

/* One scalar of the input. */
struct lane {
    const struct field *field;
    uint32_t offset;
};

/* One seat's rows from `from` up to `end`. */
struct stretch {
    uint32_t seat;
    size_t from, end;
};

static const struct field byte_field = {.kind = FIELD_INT, .size = 1};

static const struct layout *input_layout(const struct search *search)
{
    return &search->judge->palette.header.input_layout;
}

static bool add_lane(void *context, const struct place *place)
{
    struct search *search = context;
    struct lane lane = {layout_field(input_layout(search), place->field), place->offset};
    if (lane.field->kind != FIELD_POINTER && lane.field->size <= 8)
        buffer_append(&search->lanes, &lane, sizeof lane);
    return BUFFER_COUNT(search->lanes, struct lane) < MOST_LANES;
}

bool passes_prepare(struct search *search)
{
    if (layout_count(input_layout(search)) > 0)
        path_each_scalar(input_layout(search), &(struct place){0}, add_lane, search);
    return !search->lanes.failed &&
           buffer_reserve(&search->input, search->judge->palette.header.input_size);
}

/* Copies a cell's input to the scratch buffer, where it can be edited. */
static uint8_t *open_input(struct search *search, uint32_t cell)
{
    const struct swatch *swatch = palette_swatch(&search->judge->palette, cell);
    search->input.size = swatch->size;
    return memcpy(search->input.data, swatch->bytes, swatch->size);
}

/* The edited input's cell, or `cell` if there is no room for it. */
static uint32_t close_input(struct search *search, uint32_t cell)
{
    uint32_t edited =
        palette_cell(&search->judge->palette, search->input.data, (uint32_t)search->input.size);
    return edited == CELL_ABSENT ? cell : edited;
}

/* An input that is not a whole `input_type` has its bytes for lanes. False past the last. */
static bool lane_at(const struct search *search, size_t size, size_t index, struct lane *lane)
{
    if (search->lanes.size == 0 || size != search->judge->palette.header.input_size) {
        *lane = (struct lane){&byte_field, (uint32_t)index};
        return index < size && index < MOST_LANES;
    }
    if (index >= BUFFER_COUNT(search->lanes, struct lane)) return false;
    *lane = BUFFER_ITEMS(search->lanes, struct lane)[index];
    return true;
}

static uint64_t load(const struct search *search, struct lane lane)
{
    return scalar_load(input_layout(search), lane.field, search->input.data + lane.offset);
}

static void store(const struct search *search, struct lane lane, uint64_t bits)
{
    scalar_store(input_layout(search), lane.field, search->input.data + lane.offset, bits);
}

static bool has_buttons(const struct field *field)
{
    return field->kind == FIELD_INT && !field->is_signed && field->enumerator_count == 0;
}

/* Clears some bits of one field, for a seat's whole match. */
static bool try_clearing(struct search *search, uint32_t seat, struct lane lane, uint64_t bits)
{
    uint32_t previous = CELL_ABSENT;
    uint32_t cleared = CELL_ABSENT;
    for (size_t row = 0; row < search->best.ticks; row++) {
        uint32_t *cell = &tape_row(&search->candidate, row)[seat];
        if (*cell == CELL_ABSENT) continue;
        if (*cell != previous) {
            open_input(search, previous = *cell);
            store(search, lane, load(search, lane) & ~bits);
            cleared = close_input(search, *cell);
        }
        *cell = cleared;
    }
    return search_try_cells(search, 0, search->best.ticks, false);
}

void clear_fields(struct search *search)
{
    const struct header *header = &search->judge->palette.header;
    struct lane lane;
    if (header->variable_input) return;
    for (uint32_t seat = 0; seat < search->best.players; seat++) {
        for (size_t i = 0; lane_at(search, header->input_size, i, &lane); i++) {
            if (!search_goes_on(search)) return;
            if (try_clearing(search, seat, lane, UINT64_MAX) || !has_buttons(lane.field)) continue;
            for (uint32_t bit = 0; bit < 8 * lane.field->size && bit < 64; bit++)
                if (search_goes_on(search)) try_clearing(search, seat, lane, (uint64_t)1 << bit);
        }
    }
}

/* Leaves the stretch's input in the scratch buffer. False if the stretch is gone. */
static bool reopen(struct search *search, struct stretch *press)
{
    if (press->end > search->best.ticks) press->end = search->best.ticks;
    if (press->from >= press->end || !search_goes_on(search)) return false;
    open_input(search, tape_row(&search->best, press->from)[press->seat]);
    return true;
}

/* Tries the scratch buffer in place of the stretch's input. */
static bool try_input(struct search *search, const struct stretch *press)
{
    uint32_t cell = close_input(search, tape_row(&search->best, press->from)[press->seat]);
    for (size_t row = press->from; row < press->end; row++)
        tape_row(&search->candidate, row)[press->seat] = cell;
    return search_try_cells(search, press->from, press->end, false);
}

static bool try_value(struct search *search, struct stretch *press, struct lane lane, uint64_t bits)
{
    if (!reopen(search, press)) return false;
    store(search, lane, bits);
    return try_input(search, press);
}

/* Bisects towards zero, for the least that still fails. */
static void lessen_integer(struct search *search, struct stretch *press, struct lane lane,
                           uint64_t bits)
{
    bool negative = lane.field->is_signed && (int64_t)bits < 0;
    uint64_t failing = negative ? 0 - bits : bits;
    for (uint64_t passing = 0; failing - passing > 1;) {
        uint64_t middle = passing == 0 ? 1 : passing + (failing - passing) / 2;
        if (try_value(search, press, lane, negative ? 0 - middle : middle))
            failing = middle;
        else
            passing = middle;
    }
}

/* Towards a whole number, or one of few binary digits. */
static void round_float(struct search *search, struct stretch *press, struct lane lane)
{
    const struct layout *layout = input_layout(search);
    double real = float_load(layout, lane.field, search->input.data + lane.offset);
    for (int digits = 0; digits <= 8 && isfinite(real); digits++) {
        double rounded = ldexp(round(ldexp(real, digits)), -digits);
        if (rounded == real || !reopen(search, press)) return;
        float_store(layout, lane.field, search->input.data + lane.offset, rounded);
        if (rounded != 0 && try_input(search, press)) return;
    }
}

static void simplify_lane(struct search *search, struct stretch *press, struct lane lane)
{
    const struct field *field = lane.field;
    uint64_t bits = load(search, lane);
    if (bits == 0 || try_value(search, press, lane, 0) || !reopen(search, press)) return;
    if (field->kind == FIELD_FLOAT) round_float(search, press, lane);
    if (field->kind != FIELD_INT) return;
    const struct enumerator *enumerators = layout_enumerators(input_layout(search), field);
    for (uint32_t i = 0; i < field->enumerator_count; i++) {
        uint64_t value = (uint64_t)enumerators[i].value;
        if (value < bits && try_value(search, press, lane, value)) return;
    }
    for (uint64_t bit = (uint64_t)1 << 63; has_buttons(field) && bit > 0; bit >>= 1)
        if (bits & bit && bits != bit && try_value(search, press, lane, bits & ~bit)) bits &= ~bit;
    if (field->enumerator_count == 0) lessen_integer(search, press, lane, bits);
}

static void shorten_command(struct search *search, struct stretch *press)
{
    struct buffer *input = &search->input;
    for (size_t length = (input->size + 1) / 2; length > 0; length /= 2) {
        for (size_t from = 0; reopen(search, press) && from + length <= input->size;) {
            memmove(input->data + from, input->data + from + length, input->size - from - length);
            input->size -= length;
            if (!try_input(search, press)) from += length;
        }
    }
}

static void simplify_press(struct search *search, struct stretch *press)
{
    struct lane lane;
    if (search->judge->palette.header.variable_input) {
        if (reopen(search, press)) shorten_command(search, press);
        if (!reopen(search, press)) return;
        /* Text reads better as it is. */
        uint32_t cell = tape_row(&search->best, press->from)[press->seat];
        if (swatch_is_text(palette_swatch(&search->judge->palette, cell))) return;
    }
    for (size_t i = 0; reopen(search, press) && lane_at(search, search->input.size, i, &lane); i++)
        simplify_lane(search, press, lane);
}

void simplify_presses(struct search *search)
{
    const struct tape *best = &search->best;
    for (size_t row = 0; row < best->ticks && search_goes_on(search); row++) {
        for (uint32_t seat = 0; seat < best->players && row < best->ticks; seat++) {
            struct stretch press = {seat, row, row + tape_press_length(best, row, seat)};
            if (press.end > row) simplify_press(search, &press);
        }
    }
}
