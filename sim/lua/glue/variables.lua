-- For `check`: what changes in the world while a match runs, and taking that along with a snapshot.
local glue, native = ...
local world, names = glue.world, glue.names
local variables = {}

-- As probe.h numbers them. A field is one of a table that has named members from the start.
local UPVALUE, GLOBAL, FIELD, OBJECT = 0, 1, 2, 3
local DEPTH = 4

-- Returns a function that reads a variable, and one that sets it. An object is read as itself, and
-- a snapshot fills it in place.
function variables.access(variable)
    local kind, name = variable.kind, variable.name
    if kind == UPVALUE and world.cells[name] then
        local cell = world.cells[name]
        return function() return (select(2, debug.getupvalue(cell.owner, cell.index))) end,
            function(value) debug.setupvalue(cell.owner, cell.index, value) end
    end
    local holder, key = name, nil
    if kind == FIELD then holder, key = name:match("^(.*)%.([^.]*)$") end
    if kind == GLOBAL then holder, key = "_G", name end
    local function object() return kind ~= UPVALUE and world.objects[holder] and world.find(holder) end
    if kind == OBJECT then return object, function() end end
    return function() return rawget(object() or {}, key or "") end,
        function(value) rawset(object() or {}, key or "", value) end
end

-- Changes when the value does, or what it holds.
function variables.signature(value, is_object)
    local kind = type(value)
    if kind == "number" and value ~= value then return "nan" end
    if kind ~= "table" and kind ~= "cdata" or names[value] and not is_object then return value end
    return (is_object and "" or string.format("%p", value)) .. " " .. native.digest(value, DEPTH)
end

local function note(kind, name, value)
    native.changed(kind, name, (pcall(native.save_nowhere, {value})))
end

local cells_seen, objects_seen = {}, {}

local function scan_table(holder, seen, is_first)
    local function compare(key)
        local value = rawget(holder, key)
        local signature = variables.signature(value)
        if rawequal(seen.members[key], signature) then return end
        seen.members[key] = signature
        local is_name = type(key) == "string" and key:find("^[%a_][%w_]*$")
        if is_first then
            seen.has_names = seen.has_names or is_name
        elseif is_name and rawequal(holder, GLOBALS) then
            note(GLOBAL, key, value)
        elseif is_name and seen.has_names then
            note(FIELD, names[holder] .. "." .. key, value)
        else
            note(OBJECT, names[holder], holder)
        end
    end
    for key in next, seen.members do compare(key) end
    for key in next, holder do
        if rawequal(seen.members[key], nil) then compare(key) end
    end
end

local function is_coroutine(object)
    return type(object) == "thread" or type(object) == "function"
        and debug.getinfo(object, "S").what == "C"
        and type((select(2, debug.getupvalue(object, 1)))) == "thread"
end

-- The first call only takes stock.
function variables.scan()
    for name, cell in next, world.cells do
        local _, value = debug.getupvalue(cell.owner, cell.index)
        local seen, signature = cells_seen[name], variables.signature(value)
        if seen and not rawequal(seen[1], signature) then note(UPVALUE, name, value) end
        cells_seen[name] = {signature}
    end
    for _, object in ipairs(world.list) do
        local is_first = not objects_seen[object]
        local seen = objects_seen[object] or {members = {}}
        objects_seen[object] = seen
        if type(object) == "table" and not rawequal(object, package) then
            scan_table(object, seen, is_first)
        elseif type(object) == "cdata" then
            local signature = variables.signature(object, true)
            if not is_first and seen.signature ~= signature then note(OBJECT, names[object], object) end
            seen.signature = signature
        elseif is_first and is_coroutine(object) then
            -- There is no telling whether it changes.
            native.changed(OBJECT, names[object], false)
        end
    end
end

function variables.gather()
    local values = {}
    for i, variable in ipairs(native.carried()) do values[i] = variables.access(variable)() end
    return values
end

function variables.scatter(values)
    for i, variable in ipairs(native.carried()) do
        select(2, variables.access(variable))(values[i])
    end
end

return variables
