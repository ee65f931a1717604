-- Runs the systems that the scene lists, in its order, over component tables that C and Lua share.
local ffi = require "ffi"
local simctl = require "simctl"

local function read(path)
    local file = assert(io.open(path))
    local text = file:read("*a")
    file:close()
    return text
end

ffi.cdef(read("components.h"))
local native = ffi.load("./build/systems.so")

local game = {name = "bumpers", max_players = 4, input = {move_x = "int8", move_y = "int8"}}
local scene, systems

-- What is set here stays the same for the whole match, so it need not be in the state.
function game.open(match)
    scene = simctl.decode_json(match.content ~= "" and match.content or read("scene.json"))
    systems = {}
    for i, system in ipairs(scene.systems) do
        local run_in_c = system.c and native[system.c]
        systems[i] = run_in_c and function(state) run_in_c(state.components) end
            or require("systems." .. system.lua)
    end
end

function game.init(match)
    local components = ffi.new("struct components", {width = scene.width, height = scene.height})
    local state = {components = components, kinds = {}}
    local seed = match.seed % 2147483646 + 1
    local function roll(most)
        seed = seed * 48271 % 2147483647
        return seed % 1000 / 1000 * most
    end
    local function spawn(kind)
        assert(components.count < ffi.C.MOST_ENTITIES, "the scene has too many entities")
        components.bodies[components.count] =
            {roll(scene.width), roll(scene.height), roll(1) - 0.5, roll(1) - 0.5, kind.radius}
        components.healths[components.count].hp = kind.hp
        components.count = components.count + 1
        state.kinds[components.count] = kind
    end
    for _ = 1, match.players do spawn(scene.ships) end
    for _, kind in ipairs(scene.rocks) do
        for _ = 1, kind.count do spawn(kind) end
    end
    return state
end

function game.tick(state, inputs)
    for _, system in ipairs(systems) do system(state, inputs) end
end

function game.draw(state, canvas)
    canvas:clear(0x0b0e17ff)
    canvas:camera(scene.width / 2, scene.height / 2, scene.width, scene.height)
    canvas:rect(0, 0, scene.width, scene.height, 0.3, 0x404058ff)
    for entity = 0, state.components.count - 1 do
        local body, kind = state.components.bodies[entity], state.kinds[entity + 1]
        local color = kind == scene.ships and 0x4fc3f7ff or 0xb0a090ff
        local left = state.components.healths[entity].hp / kind.hp
        if entity == state.last_wreck then canvas:glow(body.x, body.y, 3 * body.radius, 0xff603080) end
        canvas:circle(body.x, body.y, body.radius, 0.3, color)
        canvas:circle(body.x, body.y, body.radius * left, 0, color)
    end
end

return game
