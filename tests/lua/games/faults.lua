-- Goes wrong at tick 3, in the way that `--param fault=NAME` picks.
local ffi = require "ffi"
ffi.cdef "void *malloc(size_t size); union either { int *address; int number; };"

local game = {name = "faults", input = {push = "int8", mode = {"idle", "busy"}}}
local faults = {}

local function hurt(unit)
    unit.hp = unit.hp - 1 -- the error
end

function faults.error(state)
    hurt(state.units[9]) -- its caller
    state.tick = 0
end

function faults.object() error({code = 7}) end
function faults.overflow() return 1 + faults.overflow() end
function faults.segfault() ffi.cast("int *", 8)[0] = 1 end -- a stray store
function faults.coroutine(state) state.units[1].script = coroutine.create(print) end
function faults.userdata(state) state.log = io.stderr end
function faults.malloc(state) state.units[1].memory = ffi.C.malloc(8) end
function faults.union(state) state.either = ffi.new "union either" end
function faults.loadstring(state) state.rule = loadstring(string.dump(hurt, true)) end
function faults.new_state(state) return {tick = state.tick} end
function faults.computed_require(state) require("parts." .. ("late"):rep(state.tick - 2)) end

function faults.hang()
    jit.off()
    while true do end -- a loop
end

function faults.compiled_hang()
    while true do end
end

function game.init() return {tick = 0, units = {{hp = 3}}} end

function game.tick(state, _, match)
    state.tick = state.tick + 1
    local fault = state.tick == 3 and faults[match.params.fault]
    return fault and fault(state) or nil
end

function game.bot(_, _, _, match) return match.params.bot end

return game
