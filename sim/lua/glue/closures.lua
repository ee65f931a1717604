-- A closure that is made during the match is state: which function it is, and its upvalues. A table
-- stands for it. In that, "function" is the function's label, and each upvalue is either {value =},
-- shared as the upvalue is, or the name of one of the world's.
--
-- A snapshot holds only the label. The code is cut out of the game's own compiled file.
local glue = ...
local closures = {}

local util = package.loaded["jit.util"] or package.preload["jit.util"]()
local by_key, by_label, indexed = {}, {}, {}

local function key_of(info)
    return table.concat({info.source, info.linedefined, info.lastlinedefined, info.bytecodes,
                         info.nconsts, info.gcconsts, info.params, info.upvalues}, ":")
end

local function read_count(dump, at)
    local count, scale = 0, 1
    repeat
        local byte = dump:byte(at)
        count, scale, at = count + byte % 128 * scale, scale * 128, at + 1
    until byte < 128
    return count, at
end

-- A dump is a header, and then each function after those inside it.
local function index_file(source)
    indexed[source] = true
    local text = glue.files.sources[source]
    local chunk = loadstring(text, source)
    if not chunk then return end
    local dump, lines = string.dump(chunk), {}
    for line in (text .. "\n"):gmatch("[ \t]*(.-)[ \t\r]*\n") do lines[#lines + 1] = line end
    local name_size, at = read_count(dump, select(2, read_count(dump, 5)))
    at = at + name_size
    local header, module = dump:sub(1, at - 1), glue.files.modules[source]

    local function index(prototype)
        local info, start = util.funcinfo(prototype), at
        for i = 1, info.gcconsts do
            local constant = util.funck(prototype, -i)
            if type(constant) == "proto" then index(constant) end
        end
        local size, body = read_count(dump, at)
        at = body + size
        -- Its first line names it, since a line's number changes with every edit above it.
        local first_line = (module and module .. ": " or "") .. (lines[info.linedefined] or "")
        local label, count = first_line, 1
        while by_label[label] do
            count = count + 1
            label = first_line .. " #" .. count
        end
        by_label[label] = header .. dump:sub(start, at - 1) .. "\0"
        local key = key_of(info)
        by_key[key] = by_key[key] == nil and label
    end
    index(chunk)
end

-- Returns the table; or, for a function that cannot be state, what it is.
function closures.open(closure, cells)
    local info = util.funcinfo(closure)
    if not info.source then return "a C function or a coroutine's, made in the match" end
    if not indexed[info.source] and glue.files.sources[info.source] then index_file(info.source) end
    local label = by_key[key_of(info)]
    if label == false then return "one of two like functions on one line (" .. info.loc .. ")" end
    if not label or glue.files.is_ambiguous[info.source] then
        return "a function whose source is not known"
    end
    local stand_in = {["function"] = label}
    for i = 1, info.upvalues do
        local id, name, value = debug.upvalueid(closure, i), debug.getupvalue(closure, i)
        cells[id] = cells[id] or glue.world.cell_names[id] or {value = value}
        stand_in[name] = cells[id]
    end
    if not rawequal(getfenv(closure), GLOBALS) then stand_in["in"] = getfenv(closure) end
    return stand_in
end

function closures.new(label)
    if not by_label[label] then
        local sources = {}
        for source in next, glue.files.sources do sources[#sources + 1] = source end
        table.sort(sources)
        for _, source in ipairs(sources) do
            if not indexed[source] then index_file(source) end
        end
    end
    return loadstring(by_label[label]
        or error("the snapshot holds a function that this game lacks: " .. label, 0))
end

-- From each new closure to the table that stands for it.
function closures.fill(stand_ins)
    local owners = {}
    for closure, stand_in in next, stand_ins do
        for i = 1, debug.getinfo(closure, "u").nups do
            local name = debug.getupvalue(closure, i)
            local cell = rawget(stand_in, name)
            local fits = type(cell) == "string" and cell:gsub("#%d+$", ""):match("[^:]*$") == name
            local first = owners[cell] or fits and glue.world.cells[cell]
            if first then
                debug.upvaluejoin(closure, i, first.owner, first.index)
            elseif type(cell) == "table" then
                owners[cell] = {owner = closure, index = i}
                debug.setupvalue(closure, i, rawget(cell, "value"))
            else
                error("the snapshot does not fit this game's upvalue `" .. name .. "`", 0)
            end
        end
        setfenv(closure, rawget(stand_in, "in") or GLOBALS)
    end
end

return closures
