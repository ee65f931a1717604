#include "explore/sight.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "explore/table.h"

enum {
    LONGEST_VECTOR = 4, /* a longer array is many things, not one */
    LONGEST_SQUAD = 16, /* and one longer than this is a crowd */
    ARRAY_FAMILIES = 16,
    LONGEST_COLUMN_BITS = 16,
    MOST_KINDS = 32
};

static uint64_t name_key(uint64_t parent, const char *name)
{
    return hash_bytes_seeded(name, strlen(name), parent);
}

static size_t slot_count(const struct sight *sight)
{
    return BUFFER_COUNT(sight->slots, struct slot);
}

struct flattening {
    struct sight *sight;
    const struct layout *layout;
    const uint8_t *mask;
    uint32_t longest_array;
};

static void add_scalar(const struct flattening *walk, const struct field *field, struct slot slot)
{
    bool is_ignored = walk->mask && walk->mask[slot.offset] == 0;
    if (field->kind == FIELD_POINTER || field->size > sizeof(uint64_t) || is_ignored) return;
    slot.size = (uint8_t)field->size;
    slot.bit_offset = field->bit_offset;
    slot.bit_size = field->bit_size;
    slot.is_signed = field->is_signed;
    slot.is_float = field->kind == FIELD_FLOAT && field->size >= sizeof(float);
    buffer_append(&walk->sight->slots, &slot, sizeof slot);
}

static void add_field(const struct flattening *walk, uint32_t index, struct slot slot);

static void add_array(const struct flattening *walk, uint32_t index, struct slot array)
{
    const struct field *field = layout_field(walk->layout, index);
    const struct field *item = layout_field(walk->layout, index + 1);
    for (uint32_t i = 0; i < field->count && i < walk->longest_array; i++) {
        struct slot slot = array;
        slot.key = key_of(array.key, i);
        slot.offset += i * field_stride(field);
        slot.in_crowd |= field->count > LONGEST_SQUAD;
        if (field_is_scalar(item)) {
            /* x[i] goes with y[i]; but the bytes of a memory go with their neighbours. */
            bool is_one_thing =
                field->count <= LONGEST_VECTOR || (item->size == 1 && slot.in_crowd);
            slot.entity = is_one_thing ? array.key : key_of(array.entity, i);
            slot.family = key_of(array.family, i % ARRAY_FAMILIES);
        }
        add_field(walk, index + 1, slot);
    }
}

/* Nothing says which member is live, so it is read as plain words. */
static void add_union(const struct flattening *walk, const struct field *field, struct slot whole)
{
    const struct field word = {.kind = FIELD_INT, .size = field->size % 4 ? 1 : 4};
    for (uint32_t i = 0; i < field->size / word.size && i < walk->longest_array; i++) {
        struct slot slot = whole;
        slot.key = key_of(whole.key, i);
        slot.offset += i * word.size;
        add_scalar(walk, &word, slot);
    }
}

static void add_field(const struct flattening *walk, uint32_t index, struct slot slot)
{
    const struct layout *layout = walk->layout;
    const struct field *field = layout_field(layout, index);
    if (slot_count(walk->sight) >= MOST_SLOTS) return;
    slot.field = index;
    if (field_is_scalar(field)) add_scalar(walk, field, slot);
    if (field->kind == FIELD_ARRAY) add_array(walk, index, slot);
    if (field->kind == FIELD_UNION) add_union(walk, field, slot);
    if (field->kind != FIELD_STRUCT) return;
    FOR_EACH_MEMBER (member, layout, index) {
        const struct field *inner = layout_field(layout, member);
        const char *name = layout_name(layout, inner->name);
        add_field(walk, member,
                  (struct slot){.key = key_of(name_key(slot.key, name), *name ? 0 : member),
                                .family = name_key(slot.family, name),
                                .entity = slot.key,
                                .offset = slot.offset + inner->offset,
                                .in_crowd = slot.in_crowd});
    }
}

static int by_offset(const void *a, const void *b)
{
    const struct slot *left = a;
    const struct slot *right = b;
    if (left->offset != right->offset) return left->offset < right->offset ? -1 : 1;
    return left->bit_offset - right->bit_offset;
}

bool sight_needs_image(const struct imager *imager)
{
    return imager->header->form != FORM_FLAT;
}

bool sight_open(struct sight *sight, const struct imager *imager)
{
    *sight = (struct sight){0};
    if (sight_needs_image(imager)) return true;
    struct flattening walk = {sight, &imager->header->state_layout, imager->flat.mask, MOST_SLOTS};
    /* In a huge state, the longest arrays give way to the fields that come after them. */
    do {
        sight->slots.size = 0;
        walk.longest_array /= 2;
        add_field(&walk, 0, (struct slot){0});
    } while (slot_count(sight) >= MOST_SLOTS && walk.longest_array > 1);
    const struct slot *slots = BUFFER_ITEMS(sight->slots, struct slot);
    for (size_t i = 1; i < slot_count(sight); i++)
        if (by_offset(&slots[i - 1], &slots[i]) > 0)
            qsort(sight->slots.data, slot_count(sight), sizeof *slots, by_offset);
    sight->size = imager->header->state_size;
    sight->field_count = layout_count(walk.layout);
    return !sight->slots.failed;
}

/* Where one path's values are copied to. Block 0 has the first, and block n the 2^(n-1) that come
 * next, so that a list can grow with no value ever moving. */
struct placed_column {
    uint64_t key, parent_key;
    uint32_t count_offset;
    uint32_t block_count;
    bool has_names; /* its entries' ids have been too large to be kinds */
    bool has_kinds; /* they have been out of order, which serial numbers seldom are */
    uint32_t block_offsets[LONGEST_COLUMN_BITS + 1];
};

/* One path's values, as the game has just given them. */
struct values {
    const uint8_t *data;
    uint32_t type, count;
    uint32_t per_entry; /* how many belong to one thing */
};

static uint32_t make_room(struct sight *sight, size_t size)
{
    uint32_t offset = (uint32_t)sight->copy.size;
    buffer_append_zeros(&sight->copy, (size + SIGHT_WORD - 1) / SIGHT_WORD * SIGHT_WORD);
    return offset;
}

static void place_column(struct sight *sight, uint64_t key, uint64_t parent_key)
{
    struct placed_column column = {
        .key = key, .parent_key = parent_key, .count_offset = make_room(sight, sizeof(uint32_t))};
    struct slot count = {.key = key,
                         .family = key,
                         .entity = key_of(parent_key, 0),
                         .offset = column.count_offset,
                         .field = sight->field_count++,
                         .size = sizeof(uint32_t)};
    buffer_append(&sight->slots, &count, sizeof count);
    buffer_append(&sight->columns, &column, sizeof column);
}

static void place_block(struct sight *sight, uint32_t number, const struct values *values,
                        uint32_t first, uint32_t length)
{
    struct placed_column *column = BUFFER_ITEMS(sight->columns, struct placed_column) + number;
    uint32_t size = column_item_size(values->type);
    uint32_t offset = make_room(sight, length * size);
    column->block_offsets[column->block_count++] = offset;
    for (uint32_t i = first; i < first + length; i++) {
        struct slot slot = {.key = key_of(column->key, i),
                            .family = key_of(column->key, i % values->per_entry % ARRAY_FAMILIES),
                            .entity = key_of(column->parent_key, i / values->per_entry),
                            .offset = offset + (i - first) * size,
                            .field = number,
                            .size = (uint8_t)size,
                            .is_signed = values->type >= SIMCTL_I8 && values->type <= SIMCTL_I64,
                            .is_float = values->type == SIMCTL_F32 || values->type == SIMCTL_F64,
                            .in_crowd = values->count > LONGEST_SQUAD};
        buffer_append(&sight->slots, &slot, sizeof slot);
    }
}

static void copy_column(struct sight *sight, uint32_t number, const struct values *values)
{
    const struct placed_column *column =
        BUFFER_ITEMS(sight->columns, struct placed_column) + number;
    uint32_t size = column_item_size(values->type);
    memcpy(sight->copy.data + column->count_offset, &values->count, sizeof values->count);
    /* A group's values are ids, which are names and not progress. */
    if (values->type >= COLUMN_GROUP) return;
    for (uint32_t block = 0, first = 0; first < values->count && block <= LONGEST_COLUMN_BITS;
         block++) {
        uint32_t length = first ? first : 1;
        if (block == column->block_count) {
            if (slot_count(sight) + length > MOST_SLOTS) return;
            place_block(sight, number, values, first, length);
            if (sight->copy.failed) return;
        }
        uint32_t left = values->count - first;
        memcpy(sight->copy.data + column->block_offsets[block], values->data + first * size,
               (left < length ? left : length) * size);
        first += length;
    }
}

static uint64_t column_key(const struct column *column)
{
    if (!column || !column->name) return 0;
    return key_of(name_key(column_key(column->parent), column->name), column->type);
}

/* Small ids in no order are kinds of thing, as in bag[ORE].count. Each gets a place of its own, so
 * that it stays there when others come and go. */
static void sort_by_kind(struct sight *sight, uint32_t number, const struct column *column,
                         struct values *values)
{
    struct placed_column *placed = BUFFER_ITEMS(sight->columns, struct placed_column) + number;
    const struct column *group = column->parent;
    if (placed->has_names || values->type >= COLUMN_GROUP || group->type != COLUMN_GROUP ||
        group->data.size != column->entries * sizeof(uint64_t) ||
        values->count != column->entries * values->per_entry)
        return;
    uint64_t kinds = 0;
    for (uint32_t i = 0; i < column->entries; i++) {
        uint64_t id = load_u64(group->data.data + i * sizeof id);
        placed->has_names = id >= MOST_KINDS || kinds >> id & 1;
        if (placed->has_names) return;
        placed->has_kinds |= kinds >> id != 0;
        kinds |= (uint64_t)1 << id;
    }
    if (!placed->has_kinds || kinds == 0) return;
    uint32_t kind_count = 64 - (uint32_t)__builtin_clzll(kinds);
    size_t size = (size_t)values->per_entry * column_item_size(values->type);
    sight->by_kind.size = 0;
    if (!buffer_append_zeros(&sight->by_kind, kind_count * size)) return;
    for (uint32_t i = 0; i < column->entries; i++)
        memcpy(sight->by_kind.data + load_u64(group->data.data + i * sizeof(uint64_t)) * size,
               values->data + i * size, size);
    values->data = sight->by_kind.data;
    values->count = kind_count * values->per_entry;
}

static void copy_described(struct sight *sight, const struct described *described)
{
    for (uint32_t i = 0; i < described_count(described); i++) {
        const struct column *column = described_column(described, i);
        if (i == BUFFER_COUNT(sight->columns, struct placed_column))
            place_column(sight, column_key(column), column_key(column->parent));
        if (sight->columns.failed || sight->copy.failed) return;
        if (column->left_out || column->entries == 0) continue;
        uint32_t count = (uint32_t)(column->data.size / column_item_size(column->type));
        uint32_t per_entry = count > column->entries ? count / column->entries : 1;
        struct values values = {column->data.data, column->type, count, per_entry};
        sort_by_kind(sight, i, column, &values);
        copy_column(sight, i, &values);
    }
}

bool sight_look(struct sight *sight, const struct imager *imager)
{
    if (!sight_needs_image(imager)) {
        sight->bytes = imager->subject.state;
        return true;
    }
    if (sight->copy.size > 0) memset(sight->copy.data, 0, sight->copy.size);
    if (imager->described) {
        copy_described(sight, imager->described);
    } else {
        if (sight->columns.size == 0) place_column(sight, 1, 0);
        if (sight->columns.failed || sight->copy.failed) return false;
        copy_column(sight, 0,
                    &(struct values){imager->image, SIMCTL_U8, (uint32_t)imager->size, UINT32_MAX});
    }
    sight->bytes = sight->copy.data;
    sight->size = sight->copy.size;
    return !sight->copy.failed && !sight->slots.failed && !sight->columns.failed;
}

static double real_of(uint64_t bits, uint32_t size)
{
    uint32_t low_bits = (uint32_t)bits;
    float single = 0;
    double real = 0;
    memcpy(&single, &low_bits, sizeof single);
    memcpy(&real, &bits, sizeof real);
    return size == sizeof single ? single : real;
}

struct reading slot_read(const struct slot *slot, const uint8_t *bytes)
{
    uint64_t bits = 0;
    bytes += slot->offset;
    if (slot->size == sizeof(uint32_t))
        bits = load_u32(bytes);
    else
        for (uint32_t i = 0; i < slot->size; i++) bits |= (uint64_t)bytes[i] << 8 * i;
    if (slot->is_float) {
        double real = real_of(bits, slot->size);
        if (isnan(real)) return (struct reading){UINT64_MAX, 0};
        return (struct reading){bits, isinf(real) ? 0 : real};
    }
    uint32_t unused = (64 - (slot->bit_size ? slot->bit_size : slot->size * 8u)) % 64;
    bits = bits >> slot->bit_offset << unused;
    if (!slot->is_signed) return (struct reading){bits >> unused, (double)(bits >> unused)};
    int64_t number = (int64_t)bits >> unused;
    return (struct reading){(uint64_t)number, (double)number};
}

void sight_free(struct sight *sight)
{
    buffer_free(&sight->slots);
    buffer_free(&sight->copy);
    buffer_free(&sight->columns);
    buffer_free(&sight->by_kind);
}
