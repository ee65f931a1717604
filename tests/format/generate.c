/* Makes up the recordings of format/fixture.h. */
#include "format/fixture.h"

#include "base/hash.h"
#include "base/random.h"

static uint32_t below(uint64_t *random, uint32_t bound)
{
    return (uint32_t)random_below(random, bound);
}

static bool one_in(uint64_t *random, uint32_t odds)
{
    return below(random, odds) == 0;
}

static const char *random_text(uint64_t *random)
{
    static const char *const texts[] = {
        "",
        "plain",
        "{\"a\": 18446744073709551615}",
        "two\r\nlines\t\"quoted\" \\ /* // \x01\x7f",
        "\xc3\xa9\xf0\x9f\x8e\xae",
        "not UTF-8: \xff\xc3",
        "\xef\xbb\xbf,]",
        "12345678901234567890",
    };
    return texts[below(random, sizeof texts / sizeof texts[0])];
}

static struct field random_scalar(uint64_t *random, bool may_be_bits)
{
    static const uint32_t float_sizes[] = {2, 4, 4, 8, 8, 10, 16};
    struct field field = {.kind = (uint8_t)below(random, FIELD_ARRAY),
                          .size = 1u << below(random, 4)};
    field.is_signed = field.kind != FIELD_BOOL && one_in(random, 2);
    if (field.kind == FIELD_CHAR) field.size = 1;
    if (field.kind == FIELD_FLOAT) field.size = float_sizes[below(random, 7)];
    if (field.kind == FIELD_POINTER) {
        field.size = 4u << below(random, 2);
        field.target_size = below(random, 99);
    }
    if (field.kind <= FIELD_BOOL && may_be_bits && one_in(random, 4)) {
        field.bit_offset = (uint8_t)below(random, 8);
        field.bit_size = (uint8_t)(1 + below(random, 64));
        field.size = (field.bit_offset + field.bit_size + 7u) / 8;
    }
    return field;
}

/* Returns the field's size. */
static uint32_t add_random_field(uint64_t *random, struct layout *layout, const char *name,
                                 uint32_t offset, uint32_t depth)
{
    uint32_t index = layout_count(layout);
    if (depth >= 3 || (depth > 0 && !one_in(random, 3))) {
        struct field scalar = random_scalar(random, name[0] != '\0');
        scalar.offset = offset;
        layout_add(layout, name, scalar);
        for (uint32_t i = 0; scalar.kind == FIELD_INT && one_in(random, 2); i++)
            layout_add_enumerator(layout,
                                  one_in(random, 9) ? random_text(random) : format("E%u", i),
                                  one_in(random, 2) ? i : (int64_t)random_next(random));
        return scalar.size;
    }
    struct field group = {.kind = (uint8_t)(FIELD_ARRAY + below(random, 3)), .offset = offset};
    group.has_id = one_in(random, 9);
    group.id = group.has_id ? (int64_t)random_next(random) : 0;
    layout_add(layout, group.kind == FIELD_UNION && one_in(random, 2) ? "" : name, group);
    if (group.kind == FIELD_ARRAY) {
        group.count = below(random, 4);
        group.size = group.count * add_random_field(random, layout, "", 0, depth + 1);
        if (group.size == 0) group.count = 0;
        layout_field(layout, index)->count = group.count;
        layout_field(layout, index)->is_text = layout_field(layout, index + 1)->kind == FIELD_CHAR;
    }
    for (uint32_t left = 1 + below(random, 4); group.kind != FIELD_ARRAY && left > 0; left--) {
        const char *member_name = one_in(random, 20) ? random_text(random) : format("m%u", left);
        uint32_t at = group.kind == FIELD_UNION ? 0 : group.size + one_in(random, 6);
        uint32_t end = at + add_random_field(random, layout, member_name, at, depth + 1);
        if (end > group.size) group.size = end;
    }
    layout_field(layout, index)->size = group.size;
    layout_close(layout, index);
    return group.size;
}

static uint32_t random_layout(uint64_t *random, struct layout *layout)
{
    layout->big_endian = one_in(random, 3);
    return add_random_field(random, layout, "", 0, 0);
}

static void random_header(uint64_t *random, struct header *header)
{
    for (enum header_text which = 0; which < TEXT_COUNT; which++)
        header_set_text(header, which, random_text(random));
    header->seed = random_next(random);
    header->tick_rate = one_in(random, 2) ? 60 : (double)random_next(random) / 3e17;
    header->form = (enum state_form)below(random, FORM_COUNT);
    bool has_layout = header->form == FORM_FLAT || one_in(random, 2);
    header->state_size =
        has_layout ? random_layout(random, &header->state_layout) : below(random, 999);
    header->input_size =
        one_in(random, 3) ? below(random, 20) : random_layout(random, &header->input_layout);
    header->variable_input = one_in(random, 3);
    header->has_sums = one_in(random, 2);
}

static void add_hashed(uint64_t *random, struct recording *recording, struct entry entry)
{
    uint8_t sums[SUMS_SIZE];
    fill_random(random, sums, sizeof sums);
    entry.hashed = true;
    entry.hash = random_next(random);
    entry.sums = recording->header.has_sums ? sums : NULL;
    add_entry(recording, entry);
}

static void add_blob(uint64_t *random, struct recording *recording, struct entry entry)
{
    uint8_t data[200] = {0};
    entry.size = one_in(random, 9) ? 0 : below(random, sizeof data);
    entry.data = data;
    fill_random(random, data, below(random, sizeof data));
    if (entry.kind == ENTRY_CONTENT) {
        recording->header.content_size = entry.size;
        recording->header.content_hash = entry.size ? hash_bytes(data, entry.size) : 0;
    }
    add_entry(recording, entry);
}

/* Entries that may come before a tick or the start. */
static void add_asides(uint64_t *random, struct recording *recording, uint64_t tick,
                       uint32_t *paths)
{
    static const uint32_t types[] = {SIMCTL_U8, SIMCTL_F64, SIMCTL_TEXT, PATH_GROUP,
                                     PATH_UNORDERED};
    if (one_in(random, 12)) {
        struct entry path = {.kind = ENTRY_PATH, .tick = tick, .text = random_text(random)};
        path.parent = below(random, ++*paths);
        path.type = types[below(random, sizeof types / sizeof types[0])];
        add_entry(recording, path);
    }
    if (one_in(random, 15))
        add_entry(recording,
                  (struct entry){.kind = ENTRY_NOTE, .tick = tick, .text = random_text(random)});
    if (one_in(random, 25))
        add_blob(random, recording,
                 (struct entry){
                     .kind = ENTRY_UNKNOWN, .tick = tick, .chunk_kind = {'x', 'T', 'r', 'a'}});
}

static void change_input(uint64_t *random, const struct header *header, simctl_input *input)
{
    uint8_t *data = lasting(header->input_size);
    input->data = data;
    input->absent = one_in(random, 5);
    input->size = header->input_size;
    if (header->variable_input && (input->absent || one_in(random, 2)))
        input->size = input->absent ? 0 : below(random, header->input_size + 1);
    if (input->absent || input->size == 0) return;
    if (one_in(random, 2))
        fill_random(random, data, input->size);
    else
        data[below(random, input->size)] = (uint8_t)below(random, 3);
}

struct recording *random_recording(uint64_t seed, uint32_t most_ticks)
{
    uint64_t *random = &seed;
    struct recording *recording = new_recording(1 + below(random, 5), 0);
    struct header *header = &recording->header;
    random_header(random, header);
    uint32_t paths = 0;
    uint64_t tick = one_in(random, 4) ? below(random, 3000000000u) : 0;
    if (one_in(random, 3)) add_blob(random, recording, (struct entry){.kind = ENTRY_CONTENT});
    add_asides(random, recording, tick, &paths);
    add_hashed(random, recording, (struct entry){.kind = ENTRY_START, .tick = tick});
    if (tick > 0) add_blob(random, recording, (struct entry){.kind = ENTRY_KEYFRAME, .tick = tick});

    simctl_input *inputs = lasting(header->players * sizeof *inputs);
    for (uint32_t seat = 0; seat < header->players; seat++)
        change_input(random, header, &inputs[seat]);
    uint32_t cut_odds = 4 + most_ticks / 2;
    for (uint32_t left = below(random, most_ticks); left > 0; left--) {
        add_asides(random, recording, ++tick, &paths);
        change_input(random, header, &inputs[below(random, header->players)]);
        struct entry entry = {.kind = ENTRY_TICK, .tick = tick, .inputs = inputs};
        entry.ends_block = one_in(random, cut_odds);
        add_hashed(random, recording, entry);
        for (enum entry_kind kind = ENTRY_KEYFRAME; kind <= ENTRY_STATE; kind++)
            if (one_in(random, cut_odds))
                add_blob(random, recording, (struct entry){.kind = kind, .tick = tick});
    }
    struct entry end = {.kind = ENTRY_END, .text = random_text(random)};
    end.ending = (enum ending)below(random, ENDING_COUNT);
    if (end.ending != ENDING_COMPLETE && one_in(random, 2))
        add_entry(recording, (struct entry){.kind = ENTRY_TICK, .tick = ++tick, .inputs = inputs});
    end.tick = tick;
    add_entry(recording, end);
    return recording;
}

struct recording *plain_recording(uint32_t ticks)
{
    uint64_t random = 1;
    struct recording *recording = new_recording(2, 4);
    recording->header.has_sums = true;
    add_hashed(&random, recording, (struct entry){.kind = ENTRY_START});
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        uint8_t pads[2][4] = {{(uint8_t)tick}, {7, (uint8_t)(tick / 3)}};
        uint8_t state[100] = {(uint8_t)tick};
        simctl_input inputs[2] = {{.data = pads[0], .size = 4}, {.data = pads[1], .size = 4}};
        add_hashed(&random, recording,
                   (struct entry){.kind = ENTRY_TICK, .tick = tick, .inputs = inputs});
        struct entry keyframe = {
            .kind = ENTRY_KEYFRAME, .tick = tick, .data = state, .size = sizeof state};
        if (tick % 10 == 0) add_entry(recording, keyframe);
    }
    add_entry(recording, (struct entry){.kind = ENTRY_END, .tick = ticks});
    return recording;
}
