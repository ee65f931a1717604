-- Finds the lines that change some fields or a variable, by looking at them after every line.
local glue, native = ...
local watch = {}

-- As probe.h numbers them.
local MISSING, DOUBLE, FLOAT, STRING, WORDS = 0, 1, 2, 3, 4
local OBJECT = 3
local METATABLE = {}

-- In fields looked at; and in what it costs to look at an object's contents.
local BUDGET, OBJECT_COST = 1e7, 100

local function unescape(text)
    return (text:gsub("\\(%d%d%d)", function(code) return string.char(tonumber(code)) end))
end

-- The keys of a path, as paths.c spells it.
local function keys_of(path)
    local keys, at = {}, 1
    while at <= #path do
        local quoted, after_quoted = path:match('^%.?%["([^"]*)"%]()', at)
        local inside, after_inside = path:match("^%.?%[([^]]*)%]()", at)
        local name, after_name = path:match("^%.?([^.[]+)()", at)
        if quoted then
            keys[#keys + 1], at = unescape(quoted), after_quoted
        elseif inside then
            keys[#keys + 1], at = tonumber(inside) or inside == "true", after_inside
        elseif name then
            keys[#keys + 1], at = name == "(metatable)" and METATABLE or name, after_name
        else
            break
        end
    end
    return keys
end

local function index(object, key)
    return object[key]
end

local function member(holder, key)
    local kind = type(holder)
    if kind == "table" then
        if key == METATABLE then return debug.getmetatable(holder) end
        return rawget(holder, key)
    elseif kind == "cdata" then
        local is_there, value = pcall(index, holder, key)
        if is_there then return value end
    elseif kind == "function" then
        for i = 1, debug.getinfo(holder, "u").nups do
            local name, value = debug.getupvalue(holder, i)
            if name == key then return {value = value} end
        end
    end
    return nil
end

local narrow = ffi.new "float[1]"

-- A kind, a number or a string, and what else tells it from other values.
local function shown(value, is_in_c)
    local kind = type(value)
    if kind == "nil" then return MISSING, 0 end
    if kind == "string" then return STRING, value end
    if kind == "boolean" then return DOUBLE, value and 1 or 0 end
    if kind == "number" then
        narrow[0] = value
        return is_in_c and narrow[0] == value and value % 1 ~= 0 and FLOAT or DOUBLE, value
    end
    local digits = kind == "cdata" and (ffi.istype("int64_t", value) or ffi.istype("uint64_t", value))
    if digits then return WORDS, (tostring(value):gsub("U?LL$", "")) end
    return WORDS, "present", kind ~= "cdata" and value or nil
end

local function field_reader(path)
    local keys = keys_of(path)
    return function()
        local value, holder = glue.state, nil
        for i = 1, #keys do holder, value = value, member(value, keys[i]) end
        return shown(value, type(holder) == "cdata")
    end
end

local function variable_reader(variable)
    local read = glue.variables.access(variable)
    return function()
        local value = read()
        local kind, text = shown(value)
        return kind, text, glue.variables.signature(value, variable.kind == OBJECT)
    end
end

local function is_same(a, b)
    return a == b and (a ~= 0 or 1 / a == 1 / b) or a ~= a and b ~= b
end

local targets, budget, was_compiling
local last_function, last_line

-- `level` is where the callers of the last line's function are, as native.stored sees the stack.
local function look(level)
    for i, target in ipairs(targets) do
        local kind, value, identity = target.read()
        budget = budget - (type(identity) == "string" and OBJECT_COST or 1)
        if kind ~= target.kind or not is_same(value, target.value)
            or not rawequal(identity, target.identity) then
            if last_function and not native.stored(i, target.kind, target.value, kind, value,
                                                   last_function, last_line, level) then
                budget = 0
            end
            target.kind, target.value, target.identity = kind, value, identity
        end
    end
end

local function on_line(_, line)
    local info = debug.getinfo(2, "fS")
    if info.source:find("^=simctl") then return end
    look(info.func == last_function and 4 or nil)
    last_function, last_line = info.func, line
    if budget <= 0 then debug.sethook() end
end

function watch.start()
    targets, budget, last_function = {}, BUDGET, nil
    for i, watched in ipairs(native.watched()) do
        local target = {read = (type(watched) == "string" and field_reader or variable_reader)(watched)}
        target.kind, target.value, target.identity = target.read()
        target.was_there, targets[i] = target.kind ~= MISSING, target
    end
    -- Compiled code calls no hook.
    was_compiling = jit.status()
    jit.off()
    jit.flush()
    debug.sethook(on_line, "l")
end

function watch.stop()
    debug.sethook()
    local is_incomplete = budget <= 0
    if not is_incomplete then look() end
    for i, target in ipairs(targets) do
        native.watch_ended(i, target.was_there, target.read() ~= MISSING, is_incomplete)
    end
    if was_compiling then jit.on() end
end

return watch
