-- The adapter's Lua side. Each other file here is a part, which is loaded as glue.NAME when it is
-- first used. Parts see their own copy of the standard library, whatever the game does to its own.
local glue, native, names = ...

local library = {ffi = require "ffi", GLOBALS = _G}
for name, value in pairs(_G) do library[name] = value end
for name, value in pairs(library) do
    if type(value) == "table" and value ~= _G and value ~= package then
        library[name] = {}
        for key, member in pairs(value) do library[name][key] = member end
    end
end
setfenv(1, library)

-- The game's table, its match and its state.
glue.hooks, glue.match, glue.state = false, false, false
glue.names = names

setmetatable(glue, {__index = function(_, name)
    local part = setfenv(native.part(name), library)(glue, native)
    glue[name] = part
    return part
end})

-- For internals.c.
glue.sample_table = {7, -0.5, true, false, "text", {}, print, 1LL,
                     name = 1, [2.5] = "", [100] = {}, [true] = 2^40, [{}] = setfenv}

function glue.samples()
    local first, second = ffi.typeof "int[3]", ffi.typeof "double[5]"
    return first(), tonumber(first), second(), tonumber(second), second
end
