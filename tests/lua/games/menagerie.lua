-- A state with one of everything that Lua allows in it, all of which the ticks read and change.
-- `--param nudge=NAME` changes one thing at tick 5, as little as it can.
local ffi = require "ffi"

ffi.cdef [[
    typedef struct { float x, y; } point;
    struct link { struct link *next; int8_t small; int64_t large; unsigned flags : 3; int tilt : 4;
                  union { int32_t whole; float real; }; point corners[2]; };
    struct tail { int32_t count; double values[?]; };
]]
local Vector = ffi.metatype("struct { double x; }", {__index = {twice = function(v) return 2 * v.x end}})
local Lookalike = ffi.metatype("struct { double x; }", {__index = {twice = function() return 0 end}})

local Unit, Ghost = {}, {}
Unit.__index, Ghost.__index = Unit, Ghost
function Unit:power() return self.hp end
function Ghost:power() return self.hp end

local KINDS = {orc = {speed = 2}, elf = {speed = 3}}
local IDLE, BUSY = {}, {}
local function walk(unit) unit.x = unit.x + unit.kind.speed end
local function rest(unit) unit.hp = unit.hp + 1 end

local function make_counter(count)
    return function() count = count + 1 end,
        function() return count end
end

local game = {name = "menagerie", max_players = 2, ignore = "fx,units[*].blink",
              input = {push = "int8", fire = "bool", aim = "float", weapon = {"fist", "bow", "axe"}}}

function game.init()
    local state = {tick = 0, sum = 0, units = {}, fx = {}, zero = 0, nan = 0 / 0, text = "-> units[1]",
                   grid = {{1, 2}, {3, 4}}, flags = {true, false}, words = {"a", "b"}, empty = {}, mode = IDLE,
                   odd = {[0] = 1, [-1] = 2, [1.5] = 3, [true] = 4, ["a.b"] = 5, [""] = 6, ["1"] = 7},
                   by_name = {}, crowd = {}, partners = {}, holes = {1, 2, 3, 4, 5, 6, 7, 8}}
    for i = 1, 3 do
        state.units[i] = setmetatable({hp = 10 * i, x = 0, kind = KINDS.orc, act = walk}, Unit)
    end
    state.units[1].target, state.units[3].target, state.self = state.units[3], state.units[1], state
    state.fx.follows = {hp = 1}
    state.pet = {owner = {of = state.fx.follows}}
    state.chosen = {[state.units[2]] = "yes"}
    -- Members that are alike, and differ only in how they are linked.
    local members = {}
    for i = 1, 12 do
        members[i] = {hp = 1}
        state.crowd[members[i]] = true
    end
    for i = 1, 6 do members[i].friend, state.partners[members[i]] = members[i + 6], members[i % 3 + 7] end
    for _ = 1, 200 do state.chain = {next = state.chain, value = 1} end
    state.bump, state.count = make_counter(0)
    state.defaults = setmetatable({}, {__index = function(_, key) return #key + state.tick end})
    state.rule = loadstring("local bonus = ... return function(n) return n + bonus end")(2)
    state.cache = setmetatable({held = state.grid}, {__mode = "v"})
    state.links, state.tail = ffi.new "struct link[2]", ffi.new("struct tail", 3)
    state.links[0].next, state.second, state.big = state.links + 1, state.links[1], 1LL
    state.vector, state.lookalike, state.bytes = Vector(1), Lookalike(1), ffi.new("uint8_t[?]", 5)
    return state
end

local nudges = {}
function nudges.none() end
function nudges.hp(state) state.units[3].hp = state.units[3].hp + 1 end -- the nudge
function nudges.zero(state) state.zero = -state.zero end
function nudges.nan(state) state.nan = -state.nan end
function nudges.ignored(state) state.fx.spark, state.units[2].blink = 1, 1 end
function nudges.behind_ignored(state) state.fx.follows.hp = 2 end
function nudges.class(state) setmetatable(state.units[2], Ghost) end
function nudges.behaviour(state) state.units[2].act = rest end
function nudges.constant() KINDS.orc.colour = 1 end
function nudges.mode(state) state.mode = BUSY end
function nudges.weak(state) state.cache.held = state.pet end
function nudges.sharing(state) state.grid[2] = state.grid[1] end
function nudges.reference(state) state.text = state.units[1] end
function nudges.truth(state) state.flags[1] = 1 end
function nudges.empty(state) state.empty = nil end
function nudges.cell(state) state.grid[2][1] = 0 end
function nudges.word(state) state.words[2] = "c" end
function nudges.odd_key(state) state.odd["a.b"] = 0 end
function nudges.object_key(state) state.chosen = {[state.units[1]] = "yes"} end
function nudges.member(state) next(state.crowd).hp = 2 end
function nudges.chain(state)
    local last = state.chain
    while last.next do last = last.next end
    last.value = 2
end
function nudges.upvalue(state) state.bump() end
function nudges.bits(state) state.links[1].tilt = -3 end
function nudges.pointer(state) state.links[1].next = state.links end
function nudges.tail(state) state.tail.values[2] = 0.5 end
function nudges.big(state) state.big = state.big + 1 end

function game.tick(state, inputs, match)
    state.tick = state.tick + 1
    state.last = inputs[1]
    for _, unit in ipairs(state.units) do
        unit:act()
        assert(unit.kind == KINDS.orc and getmetatable(unit).power, "a load has copied the world")
    end
    assert(state.self == state and state.units[1].target == state.units[3])
    for member in pairs(state.crowd) do member.hp = member.hp + 1 end
    state.by_name["unit" .. state.tick], state.by_name["unit" .. state.tick - 3] = state.tick, nil
    state.holes[state.tick % 7 + 1] = state.tick % 3 == 0 and 1 or nil
    state.holes[8] = state.tick % 5 == 0 and 1 or nil
    state.cache[state.rule(state.tick)] = {garbage = true}
    state.bump()
    state.links[0].next.large = state.second.large + 3
    state.links[0].corners[1].y = state.tick / 3
    state.big, state.bytes[4] = state.big * 3, state.tick
    state.sum = state.count() + state.defaults.four + #state.holes + state.vector:twice()
        + state.lookalike:twice() + require("parts.late").new():value()
    state.late = state.tick > 3 and require("parts.late").new() or nil
    if state.tick == 5 then nudges[NUDGE or match.params.nudge or "none"](state) end
end

return game
