-- The world is all that exists once the game is loaded and opened: its functions, classes and
-- constants. Each such object gets a name that is the same in every universe, so that a state can
-- refer to it. Each upvalue gets one too.
local glue = ...
local names = glue.names

local world = {
    is_taken = false,
    objects = {}, -- by name, each in a list of one, since a null pointer equals nil
    list = {},    -- the same, in the order of naming
    cells = {},   -- upvalues by name: {owner =, index =}
    cell_names = {}, -- by debug.upvalueid
}

local HAS_IDENTITY = {table = true, ["function"] = true, cdata = true, thread = true, userdata = true}

-- A list's order may come from pairs(), so an index names only what nothing else does.
local by_name, by_index = {}, {}

local function unique(name, taken)
    local candidate, count = name, 1
    while taken[candidate] do
        count = count + 1
        candidate = name .. "#" .. count
    end
    return candidate
end

local function claim(object, name)
    if not HAS_IDENTITY[type(object)] or names[object] then return end
    name = unique(name, world.objects)
    names[object] = name
    world.objects[name] = {object}
    world.list[#world.list + 1] = object
    by_name[#by_name + 1] = object
end

local function sorted_keys(holder, wanted)
    local keys = {}
    for key, value in next, holder do
        if type(key) == wanted and HAS_IDENTITY[type(value)] then keys[#keys + 1] = key end
    end
    table.sort(keys)
    return keys
end

local function claim_fields(holder)
    local prefix = rawequal(holder, GLOBALS) and "" or names[holder] .. "."
    for _, key in ipairs(sorted_keys(holder, "string")) do
        claim(rawget(holder, key), prefix .. key:gsub("%z", "\\0"))
    end
    claim(debug.getmetatable(holder), prefix .. "(metatable)")
    by_index[#by_index + 1] = holder
end

local function claim_elements(holder)
    for _, key in ipairs(sorted_keys(holder, "number")) do
        claim(rawget(holder, key), names[holder] .. "[" .. key .. "]")
    end
end

local function claim_upvalues(owner)
    local info = debug.getinfo(owner, "Su")
    if info.what ~= "Lua" and info.what ~= "main" or info.source:find("^=simctl") then return end
    local module = glue.files.modules[info.source]
    for index = 1, info.nups do
        local id = debug.upvalueid(owner, index)
        if not world.cell_names[id] then
            local name, value = debug.getupvalue(owner, index)
            name = unique((module and module .. ":" or "") .. name, world.cells)
            world.cell_names[id], world.cells[name] = name, {owner = owner, index = index}
            claim(value, name)
        end
    end
    claim(getfenv(owner), names[owner] .. ".(environment)")
end

local function spread()
    local named, indexed = 0, 0
    while named < #by_name or indexed < #by_index do
        if named < #by_name then
            named = named + 1
            local object = by_name[named]
            if type(object) == "function" then claim_upvalues(object) end
            if type(object) == "table" and not rawequal(object, package) then claim_fields(object) end
        else
            indexed = indexed + 1
            claim_elements(by_index[indexed])
        end
    end
    by_name, by_index = {}, {}
end

function world.take()
    claim(GLOBALS, "_G")
    claim(glue.hooks, "game")
    claim(glue.match, "match")
    for _, module in ipairs(sorted_keys(package.loaded, "string")) do
        claim(package.loaded[module], module)
    end
    spread()
    world.is_taken = true
end

function world.list_globals()
    local known = {}
    for key in next, GLOBALS do known[key] = true end
    return known
end

-- A module that is first required during the match joins the world, with the globals that it made.
function world.take_late(module, known_globals)
    claim(package.loaded[module], module)
    for _, key in ipairs(sorted_keys(GLOBALS, "string")) do
        if not known_globals[key] then claim(rawget(GLOBALS, key), key) end
    end
    spread()
end

function world.find(name)
    return world.objects[name] and world.objects[name][1]
end

-- A snapshot may come from anyone, and a game calls the functions that its state holds.
local powerful = {[GLOBALS] = true}
for name in ("load loadstring loadfile dofile require module getfenv setfenv"):gmatch("%a+") do
    powerful[GLOBALS[name]] = true
end
for name in ("os io debug package ffi jit jit.util jit.opt jit.profile"):gmatch("%S+") do
    for _, member in next, package.loaded[name] or {} do powerful[member] = true end
    powerful[package.loaded[name] or GLOBALS] = true
end

function world.find_for_snapshot(name)
    local object = world.find(name)
    if not world.objects[name] then
        error("the snapshot refers to `" .. name .. "`, which this game lacks", 0)
    elseif powerful[object] or type(object) == "userdata" then
        error("a snapshot may not refer to `" .. name .. "`; keep a function of the game's own in "
            .. "the state instead", 0)
    end
    return object
end

return world
