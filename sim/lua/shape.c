#include "lua/shape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "lua/vm.h"

static uint32_t number_in(lua_State *L, const char *key)
{
    lua.getfield(L, -1, key);
    uint32_t number =
        (uint32_t)lua.tonumber(L, -1) + (lua.type(L, -1) == LUA_BOOLEAN && lua.toboolean(L, -1));
    lua_drop(L, 1);
    return number;
}

/* The glue keeps the table, and so the text. */
static const char *text_in(lua_State *L, const char *key)
{
    lua.getfield(L, -1, key);
    const char *text = lua.tolstring(L, -1, NULL);
    lua_drop(L, 1);
    return text;
}

static struct shape *make_shape(lua_State *L, uint32_t type)
{
    vm_push_glue(L, "ctypes", "shape");
    lua.pushnumber(L, type);
    lua.call(L, 1, 1);
    size_t count = lua.objlen(L, -1);
    struct shape *shape = calloc(1, sizeof *shape + count * sizeof *shape->fields);
    if (!shape) lua_raise(L, "not enough memory");
    shape->name = text_in(L, "name");
    shape->refusal = text_in(L, "refusal");
    for (size_t i = 0; i < count; i++) {
        lua.rawgeti(L, -1, (int)i + 1);
        shape->fields[i] = (struct shape_field){.name = text_in(L, "name"),
                                                .kind = number_in(L, "kind"),
                                                .type = number_in(L, "type"),
                                                .offset = number_in(L, "offset"),
                                                .size = number_in(L, "size"),
                                                .end = number_in(L, "span"),
                                                .bit_offset = (uint8_t)number_in(L, "bit_offset"),
                                                .bit_size = (uint8_t)number_in(L, "bit_size"),
                                                .is_variable = number_in(L, "is_variable"),
                                                .has_pointers = number_in(L, "has_pointers")};
        shape->is_variable = shape->is_variable || shape->fields[i].is_variable;
        lua_drop(L, 1);
    }
    lua_drop(L, 1);
    return shape;
}

const struct shape *shape_of_top(struct vm *vm, lua_State *L, size_t *size)
{
    const struct internals *internals = &vm->script->internals;
    uint32_t type = internals_type_of(internals, L, lua.topointer(L, -1));
    if (type == internals->type_of_type) return NULL;
    while (vm->shapes.count <= type) *LIST_ADD(L, vm->shapes, void *) = NULL;
    struct shape *shape = LIST_ITEMS(vm->shapes, void *)[type];
    if (!shape) LIST_ITEMS(vm->shapes, void *)[type] = shape = make_shape(L, type);
    *size = shape->fields[0].size;
    if (!shape->is_variable) return shape;
    vm_push_glue(L, "ctypes", "size");
    lua.pushvalue(L, -2);
    lua.call(L, 1, 1);
    *size = (size_t)lua.tonumber(L, -1);
    lua_drop(L, 1);
    return shape;
}

struct tour {
    struct block_visitor to;
    const uint8_t *end;
};

static void visit(const struct tour *tour, const struct shape_field *field, uint8_t *bytes,
                  const char *name, int64_t id);

static void visit_bits(simctl_visitor *visitor, const struct shape_field *field,
                       const uint8_t *bytes, const char *name)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } holder = {.u64 = 0};
    memcpy(&holder, bytes, field->size);
    uint64_t bits = field->size == 1   ? holder.u8
                    : field->size == 2 ? holder.u16
                    : field->size == 4 ? holder.u32
                                       : holder.u64;
    uint64_t sign = (uint64_t)1 << (field->bit_size - 1);
    bits = bits >> field->bit_offset & (2 * sign - 1);
    bool is_signed = field->type >= SIMCTL_I8;
    if (is_signed) bits = (bits ^ sign) - sign;
    visitor->values(visitor, name, is_signed ? SIMCTL_I64 : SIMCTL_U64, &bits, 1);
}

static void visit_array(const struct tour *tour, const struct shape_field *array, uint8_t *bytes,
                        const char *name)
{
    const struct shape_field *element = array + 1;
    size_t size = array->is_variable ? (size_t)(tour->end - bytes) : array->size;
    size_t count = element->size ? size / element->size : 0;
    /* One value alone would be shown without its index. */
    if (element->kind == SHAPE_NUMBER && count != 1 && *name) {
        tour->to.visitor->values(tour->to.visitor, name, element->type, bytes, count);
    } else if (element->kind == SHAPE_NUMBER) {
        report_values(tour->to.visitor, name, 0, element->type, bytes, count);
    } else {
        for (size_t i = 0; i < count; i++)
            visit(tour, element, bytes + i * element->size, name, (int64_t)i);
    }
}

static void visit(const struct tour *tour, const struct shape_field *field, uint8_t *bytes,
                  const char *name, int64_t id)
{
    simctl_visitor *visitor = tour->to.visitor;
    if (!visitor && !field->has_pointers) return;
    bool is_group =
        visitor && name &&
        (field->kind == SHAPE_STRUCT || (field->kind == SHAPE_ARRAY && id != SIMCTL_NO_ID));
    if (is_group) visitor->enter(visitor, name, id);
    if (field->kind == SHAPE_STRUCT) {
        const struct shape_field *end = field + field->end;
        for (const struct shape_field *member = field + 1; member < end; member += member->end) {
            if (member->kind == SHAPE_NUMBER && visitor)
                visitor->values(visitor, member->name, member->type, bytes + member->offset, 1);
            else
                visit(tour, member, bytes + member->offset, member->name, SIMCTL_NO_ID);
        }
    } else if (field->kind == SHAPE_ARRAY) {
        visit_array(tour, field, bytes, is_group || !name ? "" : name);
    } else if (field->kind == SHAPE_POINTER) {
        size_t size = 0;
        const char *text = tour->to.pointer(tour->to.context, bytes, name ? name : "", &size);
        if (text && visitor) report_values(visitor, name, id, SIMCTL_TEXT, text, size);
    } else if (visitor && field->kind == SHAPE_BITS) {
        visit_bits(visitor, field, bytes, name);
    } else if (visitor) {
        report_values(visitor, name, id, field->type, bytes, 1);
    }
    if (is_group) visitor->leave(visitor);
}

void block_visit(struct block block, const char *name, int64_t id,
                 const struct block_visitor *visitor)
{
    visit(&(struct tour){*visitor, block.bytes + block.size}, block.shape->fields, block.bytes,
          name, id);
}

uint64_t digest_number(double number)
{
    uint64_t bits = UINT64_MAX;
    if (!isnan(number)) memcpy(&bits, &number, sizeof bits);
    return digest_mix(1, bits);
}

uint64_t digest_text(const char *text, size_t size)
{
    return XXH3_64bits(text, size);
}

struct digester {
    simctl_visitor visitor;
    uint64_t digest;
};

static void digest_enter(simctl_visitor *visitor, const char *name, int64_t id)
{
    (void)visitor, (void)name, (void)id;
}

static void digest_leave(simctl_visitor *visitor)
{
    (void)visitor;
}

static void digest_values(simctl_visitor *visitor, const char *name, uint32_t type,
                          const void *values, size_t count)
{
    (void)name;
    uint64_t *digest = &((struct digester *)visitor)->digest;
    if (type < SIMCTL_F32) *digest = digest_mix(*digest, digest_text(values, count << type % 4));
    for (size_t i = 0; type >= SIMCTL_F32 && i < count; i++) {
        float narrow = 0;
        double wide = 0;
        if (type == SIMCTL_F32)
            memcpy(&narrow, (const char *)values + i * sizeof narrow, sizeof narrow);
        else
            memcpy(&wide, (const char *)values + i * sizeof wide, sizeof wide);
        *digest = digest_mix(*digest, digest_number(type == SIMCTL_F32 ? narrow : wide));
    }
}

static const char *digest_pointer(void *context, uint8_t *slot, const char *name, size_t *size)
{
    (void)name, (void)size;
    struct digester *digester = context;
    void *address = NULL;
    memcpy(&address, slot, sizeof address);
    digester->digest = digest_mix(digester->digest, address != NULL);
    return NULL;
}

uint64_t block_digest(struct block block)
{
    struct digester digester = {{digest_enter, NULL, digest_leave, digest_values}, 0};
    block_visit(block, "", SIMCTL_NO_ID,
                &(struct block_visitor){&digester.visitor, digest_pointer, &digester});
    return digester.digest;
}
