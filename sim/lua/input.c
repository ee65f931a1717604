/* A seat's input: bytes for simctl, and a table for the game. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lua/vm.h"

union cell {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    float f32;
    double f64;
};

static const struct {
    const char *name;
    uint32_t type, size;
    double lowest, highest;
} types[] = {{"bool", SIMCTL_U8, 1, 0, 1},
             {"uint8", SIMCTL_U8, 1, 0, UINT8_MAX},
             {"uint16", SIMCTL_U16, 2, 0, UINT16_MAX},
             {"uint32", SIMCTL_U32, 4, 0, UINT32_MAX},
             {"int8", SIMCTL_I8, 1, INT8_MIN, INT8_MAX},
             {"int16", SIMCTL_I16, 2, INT16_MIN, INT16_MAX},
             {"int32", SIMCTL_I32, 4, INT32_MIN, INT32_MAX},
             {"float", SIMCTL_F32, 4, 0, 0},
             {"double", SIMCTL_F64, 8, 0, 0}};

enum { TYPE_COUNT = sizeof types / sizeof *types };

/* Pops a string. The copy lasts as long as the process, like the game's definition. */
static const char *pop_copy(lua_State *L)
{
    char *copy = strdup(lua.tolstring(L, -1, NULL));
    if (!copy) lua_raise(L, "not enough memory");
    lua_drop(L, 1);
    return copy;
}

static void declare_field(lua_State *L, struct lua_field *field)
{
    lua.getfield(L, -1, "name");
    field->name = pop_copy(L);
    lua.getfield(L, -1, "type");
    size_t type = 0;
    while (type + 1 < TYPE_COUNT && strcmp(types[type].name, lua.tolstring(L, -1, NULL)) != 0)
        type++;
    lua_drop(L, 1);
    field->type = types[type].type;
    field->size = types[type].size;
    field->is_bool = type == 0;
    field->choice_count = (uint32_t)lua.objlen(L, -1);
    field->choices = calloc(field->choice_count + 1, sizeof *field->choices);
    if (!field->choices) lua_raise(L, "not enough memory");
    for (uint32_t i = 0; i < field->choice_count; i++) {
        lua.rawgeti(L, -1, (int)i + 1);
        field->choices[i] = pop_copy(L);
    }
}

/* glue/game.lua has checked the list. Fields lie with no gaps between them. */
void input_declare(struct vm *vm, int fields)
{
    lua_State *L = vm->L;
    struct lua_game *game = &vm->script->game;
    uint32_t count = (uint32_t)lua.objlen(L, fields);
    struct lua_field *declared = calloc(count + 1, sizeof *declared);
    game->fields = declared;
    if (!declared) lua_raise(L, "not enough memory");
    for (; game->field_count < count; game->field_count++) {
        struct lua_field *field = &declared[game->field_count];
        lua.rawgeti(L, fields, (int)game->field_count + 1);
        declare_field(L, field);
        lua_drop(L, 1);
        field->offset = (uint32_t)game->def.input_size;
        game->def.input_size += field->size;
    }
}

static void push_field(lua_State *L, const struct lua_field *field, const uint8_t *data)
{
    union cell cell = {0};
    memcpy(&cell, data + field->offset, field->size);
    if (field->is_bool) {
        lua.pushboolean(L, cell.u8);
        return;
    }
    if (field->choice_count > 0) {
        lua.pushstring(L, field->choices[cell.u8 < field->choice_count ? cell.u8 : 0]);
        return;
    }
    switch (field->type) {
    case SIMCTL_U8: lua.pushnumber(L, cell.u8); break;
    case SIMCTL_U16: lua.pushnumber(L, cell.u16); break;
    case SIMCTL_U32: lua.pushnumber(L, cell.u32); break;
    case SIMCTL_I8: lua.pushnumber(L, cell.i8); break;
    case SIMCTL_I16: lua.pushnumber(L, cell.i16); break;
    case SIMCTL_I32: lua.pushnumber(L, cell.i32); break;
    case SIMCTL_F32: lua.pushnumber(L, cell.f32); break;
    default: lua.pushnumber(L, cell.f64);
    }
}

/* The table is new each time, so a game may keep it in its state. */
void input_push(struct vm *vm, const void *data, size_t size, bool absent)
{
    lua_State *L = vm->L;
    const struct lua_game *game = &vm->script->game;
    lua.createtable(L, 0, (int)game->field_count + 2);
    lua.pushboolean(L, absent);
    lua.setfield(L, -2, "absent");
    if (game->def.flags & SIMCTL_VARIABLE_INPUT) {
        lua.pushlstring(L, data, size);
        lua.setfield(L, -2, "bytes");
    }
    for (uint32_t i = 0; i < game->field_count; i++) {
        push_field(L, &game->fields[i], data);
        lua.setfield(L, -2, game->fields[i].name);
    }
}

/* The value on top of the stack, as the number that the field holds. */
static double number_for(lua_State *L, const struct lua_field *field)
{
    int wanted = field->is_bool ? LUA_BOOLEAN : field->choice_count ? LUA_STRING : LUA_NUMBER;
    if (lua.type(L, -1) != wanted)
        lua_raise(L, "it gave `%s` a %s, not a %s", field->name, lua.typename(L, lua.type(L, -1)),
                  lua.typename(L, wanted));
    if (field->is_bool) return lua.toboolean(L, -1);
    for (uint32_t i = 0; i < field->choice_count; i++)
        if (strcmp(field->choices[i], lua.tolstring(L, -1, NULL)) == 0) return i;
    if (field->choice_count > 0)
        lua_raise(L, "it gave `%s` the value \"%.100s\", which `input` does not list", field->name,
                  lua.tolstring(L, -1, NULL));
    double number = lua.tonumber(L, -1);
    if (field->type >= SIMCTL_F32) return number;
    size_t type = 1;
    while (types[type].type != field->type) type++;
    if (!(trunc(number) >= types[type].lowest && trunc(number) <= types[type].highest))
        lua_raise(L, "it gave `%s` the value %g, which no %s holds", field->name, number,
                  types[type].name);
    return number;
}

static void take_field(lua_State *L, const struct lua_field *field, uint8_t *data)
{
    double number = number_for(L, field);
    union cell cell = {.f64 = number};
    if (field->type == SIMCTL_F32)
        cell.f32 = (float)number;
    else if (field->size == 1)
        cell.u8 = (uint8_t)(int64_t)number;
    else if (field->size == 2)
        cell.u16 = (uint16_t)(int64_t)number;
    else if (field->size == 4)
        cell.u32 = (uint32_t)(int64_t)number;
    memcpy(data + field->offset, &cell, field->size);
}

static size_t take_bytes(lua_State *L, size_t capacity, void *data)
{
    size_t size = 0;
    if (lua.type(L, -1) != LUA_STRING) lua_raise(L, "it gave `bytes` something else than a string");
    const char *bytes = lua.tolstring(L, -1, &size);
    if (size > capacity) lua_raise(L, "it gave %zu bytes, and `input` allows %zu", size, capacity);
    memcpy(data, bytes, size);
    return size;
}

size_t input_take(struct vm *vm, int table, void *data)
{
    lua_State *L = vm->L;
    const struct lua_game *game = &vm->script->game;
    bool is_variable = game->def.flags & SIMCTL_VARIABLE_INPUT;
    size_t size = is_variable ? 0 : game->def.input_size;
    if (size > 0) memset(data, 0, size);
    if (lua.type(L, table) == LUA_NIL) return size;
    if (lua.type(L, table) != LUA_TABLE)
        lua_raise(L, "it returned a %s, not a table of the input's fields",
                  lua.typename(L, lua.type(L, table)));
    for (lua.pushnil(L); lua.next(L, table); lua_drop(L, 1)) {
        const char *name = lua.type(L, -2) == LUA_STRING ? lua.tolstring(L, -2, NULL) : "?";
        uint32_t i = 0;
        while (i < game->field_count && strcmp(game->fields[i].name, name) != 0) i++;
        if (i < game->field_count)
            take_field(L, &game->fields[i], data);
        else if (is_variable && strcmp(name, "bytes") == 0)
            size = take_bytes(L, game->def.input_size, data);
        else if (strcmp(name, "absent") != 0)
            lua_raise(L, "it set `%.100s`, which `input` does not declare", name);
    }
    return size;
}
