-- Each of Lua's traps, with a clean twin. `--param trap=NAME` picks one, and `--param clean=true`
-- its twin. Tests find the line to blame by the comment at its end.
local ffi = require "ffi"
local counter = require "parts.counter"

local game = {name = "traps", input = {push = "int8"}}
local traps = {}

local function sorted_keys(map)
    local keys = {}
    for key in pairs(map) do keys[#keys + 1] = key end
    table.sort(keys)
    return keys
end

local function fold(state, value)
    state.sum = (state.sum * 31 + value) % 1000003
end

function traps.pairs(state, clean)
    local total = 0
    for _, hp in pairs(state.squad) do total = total + hp end
    if state.tick < 5 then return end
    if clean then
        for _, name in ipairs(sorted_keys(state.squad)) do fold(state, state.squad[name] + total) end
        for _, hp in pairs(state.list) do fold(state, hp) end
    else
        for _, hp in pairs(state.squad) do fold(state, hp) end -- order of pairs
    end
end

function traps.next(state, clean)
    if state.tick < 4 or next(state.squad) == nil then return end
    if clean then
        local copy = {}
        for name, hp in next, state.squad do copy[name] = hp end
        for _, drained in ipairs {copy, {1, 2, 3, 4}} do
            for key in next, drained do
                drained[key] = nil
                fold(state, next(drained) and 1 or 2)
            end
        end
        state.leader = next(copy) or sorted_keys(state.squad)[1]
    else
        state.leader = next(state.squad) -- order of next
    end
end

function traps.set(state, clean)
    state.set = state.set or {[{hp = 1}] = true, [{hp = 2}] = true, [{hp = 3}] = true}
    for unit in pairs(state.set) do -- order of a set
        if clean then unit.hp = unit.hp + 1 else fold(state, unit.hp) end
    end
end

function traps.random(state, clean)
    if state.tick < 6 then return end
    if clean then math.randomseed(state.sum) end
    fold(state, math.random(100)) -- the generator
end

function traps.rare_random(state, clean)
    local roll = math.random() -- a rare roll
    if state.tick > 2 and roll < 1e-9 and not clean then state.jackpot = true end
end

function traps.time(state, clean)
    local now = os.time() -- the date
    if state.tick >= 7 then fold(state, clean and state.tick or now) end
end

function traps.budget(state, clean)
    local start = os.clock()
    for _ = 1, 3 do
        if os.clock() - start > 5 and not clean then break end -- a budget of time
        fold(state, 1)
    end
end

function traps.address(state, clean)
    local seen = {[tostring(state.list)] = true} -- an address
    state.label = clean and tostring(seen[tostring(state.list)]) or next(seen)
end

function traps.format(state, clean)
    local label = ("unit %s"):format(state.list) -- a formatted address
    state.label = clean and ("%s %d"):format(label == ("unit %s"):format(state.list), 7) or label
end

function traps.foreach(state, clean)
    local last, count = nil, 0
    table.foreach(state.squad, function(name) last, count = name, count + 1 end) -- order of foreach
    state.last = clean and count or last
end

local cooldown, scratch, squares = 0, {}, {}
local LIMITS = {most = 3}

function traps.upvalue(state, clean)
    -- A constant, a cache and a buffer that is always set before it is read are all harmless.
    squares[state.tick] = squares[state.tick] or state.tick * state.tick
    scratch[1] = squares[state.tick] + LIMITS.most
    fold(state, scratch[1])
    if clean or state.tick < 8 then return end
    cooldown = cooldown + 1 -- an upvalue
    fold(state, cooldown)
end

function traps.global(state, clean)
    if state.tick < 9 then return end
    if clean then spawned = state.tick end
    spawned = (spawned or 0) + 1 -- a global
    fold(state, spawned)
end

function traps.module(state, clean)
    if clean then counter.last = state.tick end
    fold(state, counter.next())
end

local queue = {}

function traps.queue(state, clean)
    local list = clean and state.list or queue
    list[#list + 1] = state.tick -- a list outside
    fold(state, #list)
end

local tally = ffi.new "int[1]"

function traps.cdata(state, clean)
    if clean then tally[0] = 0 end
    tally[0] = tally[0] + 1 -- an array outside
    fold(state, tally[0])
end

local script = coroutine.wrap(function()
    for step = 1, math.huge do coroutine.yield(step) end
end)

function traps.coroutine(state, clean)
    fold(state, (clean and coroutine.wrap(function() coroutine.yield(1) end) or script)())
end

function traps.jit(state, clean)
    local misses = 0
    for i = 1, 4000 do
        local x = (state.tick * 4000 + i) * 1.1 + 0.3
        if (clean and x * x or x ^ 2) ~= x * x then misses = misses + 1 end
    end
    state.misses = misses -- the compiler
end

function traps.weak(state, clean)
    state.recent = state.recent or setmetatable({}, {__mode = "v"})
    state.remembers = not clean and state.recent.unit ~= nil -- a weak table
    state.recent.unit = {hp = state.tick}
    collectgarbage("stop")
end

function traps.draw(state)
    fold(state, state.frames or 0)
end

function traps.getenv(state, clean)
    local level = os.getenv("TRAPS_LEVEL") -- the environment
    fold(state, not clean and tonumber(level) or 0)
end

function game.init(match)
    -- A generator that is seeded just before is a pure function.
    math.randomseed(match.seed)
    return {tick = 0, sum = math.random(1000), list = {4, 5, 6},
            squad = {ann = 3, bob = 5, cy = 8, di = 13}}
end

function game.tick(state, inputs, match)
    state.tick = state.tick + 1
    fold(state, inputs[1].push)
    for name in match.params.trap:gmatch("[%a_]+") do traps[name](state, match.params.clean) end
end

function game.draw(state, canvas, match)
    if match.params.trap == "draw" and not match.params.clean then state.frames = canvas.tick end
end

return game
