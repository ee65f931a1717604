-- For `check`: replaces the functions whose answers can vary with ones whose answers are chosen.
local glue, native = ...
local steer = {}

-- As probe.h numbers them.
local PAIRS, NEXT, RANDOM, TIME, CLOCK, DATE, MEMORY, ADDRESS = 0, 1, 2, 3, 4, 5, 6, 7
local LOWEST, HIGHEST = 3, 4

-- A loop that draws until it likes the number must end.
local EXTREME_DRAWS = 4096
local DAYS = {[0] = 1500000000, 1712345679, 1934567896, 86400, 2100000003}

local order, answer, needs_sites, is_eager = native.steering()
local is_seeded = false

local function chosen(source, choice)
    return needs_sites and native.is_steady(source) and 0 or choice
end

local function steered_pairs(holder)
    local step, subject, first = pairs(holder)
    local keys = step == next and native.order(subject, chosen(PAIRS, order))
    if not keys then return step, subject, first end
    local at = 0
    -- It takes a key, as `next` does, since some call it by hand.
    return function(_, key)
        if not rawequal(keys[at], key) then
            at = 0
            while not rawequal(key, nil) and at < #keys and not rawequal(keys[at], key) do at = at + 1 end
        end
        while at < #keys do
            at = at + 1
            local value = rawget(subject, keys[at])
            if not rawequal(value, nil) then return keys[at], value end
        end
        return nil
    end, subject, nil
end

local function steered_foreach(holder, visit)
    for key, value in steered_pairs(holder) do
        local result = visit(key, value)
        if not rawequal(result, nil) then return result end
    end
end

local tours = setmetatable({}, {__mode = "k"})

-- Where each key of a table comes in the order. The key that `next` was given may have been cleared.
local function tour_of(holder, key)
    local value = rawget(holder, key)
    if rawequal(value, nil) then rawset(holder, key, true) end
    local keys = native.order(holder, chosen(NEXT, order))
    rawset(holder, key, value)
    local tour = {keys = keys, places = {}}
    for place, each in ipairs(keys or {}) do tour.places[each] = place end
    return tour
end

local function steered_next(holder, key)
    if type(holder) ~= "table" then return next(holder, key) end
    if rawequal(key, nil) then
        local keys = native.order(holder, chosen(NEXT, order), 1)
        local first = keys and keys[1]
        if not keys then first = next(holder) end
        -- This may begin a new tour, or only ask whether the table is empty in the middle of one.
        if tours[holder] then tours[holder].first = first end
        if rawequal(first, nil) then return nil end
        return first, rawget(holder, first)
    end
    local tour = tours[holder]
    if not tour or rawequal(tour.first, key) or tour.keys and not tour.places[key] then
        tour = tour_of(holder, key)
        tours[holder] = tour
    end
    if not tour.keys then return next(holder, key) end
    for place = tour.places[key] + 1, #tour.keys do
        local value = rawget(holder, tour.keys[place])
        if not rawequal(value, nil) then return tour.keys[place], value end
    end
    tours[holder] = nil
    return nil
end

-- After a seed in the same call of a hook, the generator is a pure function.
local function steered_random(...)
    if is_seeded then return math.random(...) end
    math.random(...)
    local choice = chosen(RANDOM, answer)
    local roll, count = native.roll(choice)
    if choice >= LOWEST and count < EXTREME_DRAWS then roll = choice == LOWEST and 0 or 1 - 2^-40 end
    return glue.game.scale(roll, ...)
end

local function steered_randomseed(...)
    math.randomseed(...)
    is_seeded = true
end

function steer.forget_seed()
    is_seeded = false
end

-- Seconds since the match began. Each reading is later than the last, and under the last answer
-- much later, so that a budget of time runs out.
local function elapsed(choice)
    local _, count, tick = native.roll(choice)
    return (tick / 60 + count * (choice == HIGHEST and 11 or 1e-3)) * (1 + 0.37 * choice)
end

local function now(source)
    local choice = chosen(source, answer)
    return DAYS[choice] + math.floor(elapsed(choice))
end

local function steered_clock()
    local choice = chosen(CLOCK, answer)
    return 0.01 + 3.137 * choice + elapsed(choice)
end

local function memory()
    return 100 + 50000 * native.roll(chosen(MEMORY, answer))
end

local serials, serial_count = setmetatable({}, {__mode = "k"}), 0
local HAS_ADDRESS = {table = true, ["function"] = true, thread = true, userdata = true}

local function address_of(value)
    if not serials[value] then
        serial_count = serial_count + 1
        serials[value] = serial_count
    end
    local choice = chosen(ADDRESS, answer)
    local place = choice % 2 == 0 and serials[value] or 2^28 - serials[value]
    return string.format("0x7f%010x", (choice * 0x3d1a7b35 + place) * 72)
end

local function steered_tostring(...)
    local text, value = tostring(...), ...
    if not HAS_ADDRESS[type(value)] or not text:find("^%l+: 0x%x+$") then return text end
    return type(value) .. ": " .. address_of(value)
end

-- `%s` and `%p` print an address without calling the global `tostring`.
local function steered_format(...)
    local text = string.format(...)
    for place = 2, select("#", ...) do
        local value = select(place, ...)
        local real = HAS_ADDRESS[type(value)] and string.format("%p", value)
        if real and text:find(real, 1, true) then text = text:gsub(real, address_of(value)) end
    end
    return text
end

function steer.start()
    local globals = GLOBALS
    if is_eager then jit.opt.start("hotloop=1", "hotexit=1") end
    globals.pairs, globals.next, globals.tostring = steered_pairs, steered_next, steered_tostring
    globals.math.random, globals.math.randomseed = steered_random, steered_randomseed
    globals.table.foreach, globals.string.format = steered_foreach, steered_format
    globals.os.clock = steered_clock
    function globals.os.time(date) return date and os.time(date) or now(TIME) end
    function globals.os.date(format, time) return os.date(format, time or now(DATE)) end
    function globals.gcinfo() return math.floor(memory()) end
    function globals.collectgarbage(option, ...)
        if option == "count" then return (memory()) end
        return collectgarbage(option, ...)
    end
end

return steer
