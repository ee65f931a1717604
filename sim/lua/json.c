/* JSON as Lua values, for a match's params and for the game's own scenes. A null is nil. */
#include <cjson/cJSON.h>
#include <string.h>

#include "lua/vm.h"

static void push_json(lua_State *L, const cJSON *item)
{
    if (!lua.checkstack(L, 4)) lua_raise(L, "the JSON is nested too deeply");
    if (cJSON_IsString(item)) {
        lua.pushstring(L, item->valuestring);
    } else if (cJSON_IsNumber(item)) {
        lua.pushnumber(L, item->valuedouble);
    } else if (cJSON_IsBool(item)) {
        lua.pushboolean(L, cJSON_IsTrue(item));
    } else if (cJSON_IsNull(item)) {
        lua.pushnil(L);
    } else {
        int index = 0;
        lua.createtable(L, cJSON_IsArray(item) ? cJSON_GetArraySize(item) : 0, 0);
        for (const cJSON *member = item->child; member; member = member->next) {
            push_json(L, member);
            if (cJSON_IsArray(item))
                lua.rawseti(L, -2, ++index);
            else
                lua.setfield(L, -2, member->string);
        }
    }
}

/* decode_json(text): the value; or nil, and the number of the line that is wrong. */
int native_decode_json(lua_State *L)
{
    size_t size = 0;
    const char *text = lua.tolstring(L, 1, &size);
    const char *end = text;
    cJSON *json = cJSON_ParseWithOpts(text, &end, true);
    if (json && end == text + size) {
        push_json(L, json);
        cJSON_Delete(json);
        return 1;
    }
    cJSON_Delete(json);
    int line = 1;
    for (; text < end; text++) line += *text == '\n';
    lua.pushnil(L);
    lua.pushnumber(L, line);
    return 2;
}
