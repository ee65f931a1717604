/* What the bytes of an FFI object mean. glue/ctypes.lua works that out. */
#ifndef LUA_SHAPE_H
#define LUA_SHAPE_H

#include <simctl/sim.h>

#include "lua/api.h"

struct vm;

enum shape_kind { SHAPE_NUMBER, SHAPE_BITS, SHAPE_POINTER, SHAPE_ARRAY, SHAPE_STRUCT };

/* In preorder: a struct's members follow it, and an array's one element. A union is bytes. */
struct shape_field {
    const char *name;
    enum shape_kind kind;
    uint32_t type; /* SIMCTL_U8..., of a number or of what holds a bit-field */
    uint32_t offset, size;
    uint32_t end; /* how many fields it takes up, itself included */
    uint8_t bit_offset, bit_size;
    bool is_variable; /* an array that goes on to the end of the object */
    bool has_pointers;
};

struct shape {
    const char *name;    /* the same in any universe */
    const char *refusal; /* why it cannot be state, or NULL */
    bool is_variable;
    struct shape_field fields[];
};

/* A number or a pointer is a value in a box, and which box means nothing. */
static inline bool shape_is_value(const struct shape *shape)
{
    return shape->fields[0].kind < SHAPE_ARRAY;
}

/* Of the cdata on top of the stack. Returns NULL if that is a type, not an object. */
const struct shape *shape_of_top(struct vm *vm, lua_State *L, size_t *size);

struct block {
    const struct shape *shape;
    uint8_t *bytes;
    size_t size;
};

struct block_visitor {
    simctl_visitor *visitor; /* may be NULL, to see only pointers */
    /* Returns the text that stands for it, or NULL for none. */
    const char *(*pointer)(void *context, uint8_t *slot, const char *name, size_t *size);
    void *context;
};

/* With a NULL name, a struct's members go into the open group. */
void block_visit(struct block block, const char *name, int64_t id,
                 const struct block_visitor *visitor);

/* Of its numbers, with no padding and no addresses. */
uint64_t block_digest(struct block block);

/* Reports values as name[id], name[id + 1]...; or as `name`, with SIMCTL_NO_ID. */
static inline void report_values(simctl_visitor *visitor, const char *name, int64_t id,
                                 uint32_t type, const void *values, size_t count)
{
    if (id == SIMCTL_NO_ID) {
        visitor->values(visitor, name, type, values, count);
        return;
    }
    visitor->enter(visitor, name, id);
    visitor->values(visitor, "[]", type, values, count);
    visitor->leave(visitor);
}

static inline uint64_t digest_mix(uint64_t a, uint64_t b)
{
    uint64_t x = (a ^ a >> 29) * 0xbf58476d1ce4e5b9 + b + 0x9e3779b97f4a7c15;
    x = (x ^ x >> 32) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

uint64_t digest_number(double number);
uint64_t digest_text(const char *text, size_t size);

#endif
