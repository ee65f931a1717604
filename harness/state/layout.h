/* What the bytes of a state or an input mean: a tree of named fields, kept in preorder.
 *
 * Field 0 is the root. A struct's or union's members follow it; an array is followed by its one
 * element, which has no name. Types are spelt out wherever they are used, never shared.
 */
#ifndef STATE_LAYOUT_H
#define STATE_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/problem.h"

/* Recordings store these numbers. */
enum field_kind {
    FIELD_INT,     /* 1, 2, 4 or 8 bytes, or a bit-field; an enum if it has enumerators */
    FIELD_BOOL,    /* sized as FIELD_INT */
    FIELD_CHAR,    /* a plain char: one byte, whose sign is the platform's business */
    FIELD_FLOAT,   /* IEEE 754 in 2, 4, 8 or 16 bytes, or the 10 bytes of x87 */
    FIELD_POINTER, /* 4 or 8 bytes */
    FIELD_ARRAY,
    FIELD_STRUCT,
    FIELD_UNION, /* the only kind of member that may have no name */
    FIELD_KIND_COUNT
};

struct field {
    uint32_t name; /* see layout_name */
    uint32_t end;  /* the index after its last descendant, which is its next sibling's */
    uint8_t kind;
    bool is_signed;
    /* A bit-field has a bit_size. It starts bit_offset (0 to 7) bits into its first byte, counted
     * from the lowest bit, or from the highest where the layout is big-endian. Its size is the
     * number of bytes that it touches. */
    uint8_t bit_offset, bit_size;
    bool has_id;  /* a described group, shown as name[id] */
    bool is_text; /* an array of FIELD_CHAR that is known to hold UTF-8 */
    int64_t id;
    uint32_t offset;      /* bytes from the start of its parent; 0 for an element */
    uint32_t size;        /* bytes */
    uint32_t count;       /* an array's elements, which are size / count bytes apart */
    uint32_t target_size; /* of what a pointer points to; 0 if not known */
    uint32_t first_enumerator, enumerator_count;
};

/* A struct of a value and then a bool of this name is a std::optional: the value counts only while
 * the bool is set. No member in source can have this name. */
#define OPTIONAL_FLAG "has_value()"

struct enumerator {
    uint32_t name;
    int64_t value; /* as the field reads: sign-extended only if the field is signed */
};

/* Zeroed, it has no fields, which means "not known". */
struct layout {
    struct buffer fields, enumerators, names;
    bool big_endian;
};

static inline uint32_t layout_count(const struct layout *layout)
{
    return (uint32_t)BUFFER_COUNT(layout->fields, struct field);
}

/* Valid until the layout next grows. */
static inline struct field *layout_field(const struct layout *layout, uint32_t index)
{
    return BUFFER_ITEMS(layout->fields, struct field) + index;
}

static inline const struct enumerator *layout_enumerators(const struct layout *layout,
                                                          const struct field *field)
{
    if (field->enumerator_count == 0) return NULL;
    return BUFFER_ITEMS(layout->enumerators, struct enumerator) + field->first_enumerator;
}

static inline const char *layout_name(const struct layout *layout, uint32_t name)
{
    return (const char *)layout->names.data + name;
}

static inline bool field_is_scalar(const struct field *field)
{
    return field->kind < FIELD_ARRAY;
}

static inline uint32_t field_stride(const struct field *array)
{
    return array->count ? array->size / array->count : 0;
}

#define FOR_EACH_MEMBER(member, layout, parent)                                        \
    for (uint32_t member = (parent) + 1; (member) < layout_field(layout, parent)->end; \
         (member) = layout_field(layout, member)->end)

/* Building. Add a field, then its enumerators or its children, then close it if it has children.
 * name, end and the enumerator range in `field` are filled in. They fail only for lack of memory.
 */
bool layout_add(struct layout *layout, const char *name, struct field field);
bool layout_add_enumerator(struct layout *layout, const char *name, int64_t value);
void layout_close(struct layout *layout, uint32_t index);

/* Makes a layout of one array of bytes, the root's only member. */
bool layout_of_bytes(struct layout *layout, const char *name, uint32_t size);

/* Proves that a layout from outside is safe to walk: it is within the limits, and every field is
 * well formed and inside its parent. A fault is VERDICT_UNUSABLE. */
bool layout_validate(const struct layout *layout, struct problem *problem);

bool layout_equal(const struct layout *a, const struct layout *b);
bool layout_copy(struct layout *copy, const struct layout *layout);
void layout_free(struct layout *layout);

#endif
