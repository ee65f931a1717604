-- For the benchmark: 500 units that chase each other, as tables or, with `--param form=ffi`, as an
-- array of FFI structs. With `--param by_hand=true`, `invariant` hashes the tables as a game might.
local ffi = require "ffi"

local UNITS, FIELD = 500, 1000
local Units = ffi.typeof "struct { double x, y, dx, dy, hp, heat; int32_t target; bool alive; }[?]"

local game = {name = "swarm"}

function game.init(match)
    local units = match.params.form == "ffi" and Units(UNITS + 1) or {}
    for i = 1, UNITS do
        units[i] = {x = i * 37 % FIELD, y = i * 91 % FIELD, dx = 0, dy = 0, hp = 100, heat = 0,
                    target = i * 7 % UNITS + 1, alive = true}
    end
    return {tick = 0, units = units}
end

function game.tick(state)
    state.tick = state.tick + 1
    for i = 1, UNITS do
        local unit = state.units[i]
        local target = state.units[unit.target]
        local x, y = target.x - unit.x, target.y - unit.y
        local distance = math.sqrt(x * x + y * y) + 1
        unit.dx, unit.dy = unit.dx * 0.9 + x / distance, unit.dy * 0.9 + y / distance
        unit.x, unit.y = (unit.x + unit.dx) % FIELD, (unit.y + unit.dy) % FIELD
        unit.heat = unit.heat * 0.99 + 1 / distance
        if distance < 20 then target.hp, unit.target = target.hp - 1, (unit.target + i) % UNITS + 1 end
        unit.alive = unit.hp > 0
    end
end

local number = ffi.new "union { double real; int32_t words[2]; }"

local function mix(hash, word)
    return bit.tobit(bit.rol(bit.bxor(hash, word), 13) * 5 + 0x6b43a9b5)
end

-- The usual checksum of a table: its keys sorted, and no care for cycles or sharing.
local function checksum(hash, value)
    if type(value) == "table" then
        local keys = {}
        for key in pairs(value) do keys[#keys + 1] = key end
        table.sort(keys)
        for _, key in ipairs(keys) do hash = checksum(checksum(hash, key), value[key]) end
    elseif type(value) == "string" then
        for i = 1, #value do hash = mix(hash, value:byte(i)) end
    else
        number.real = value == true and 1 or value or 0
        hash = mix(mix(hash, number.words[0]), number.words[1])
    end
    return hash
end

function game.invariant(state, match)
    if match.params.by_hand and checksum(0, state) == 0.5 then return "a checksum is not whole" end
end

return game
