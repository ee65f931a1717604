-- Each tick builds sets of members that differ only in how they are linked. The tick decides the
-- links, and $TURN the members' addresses and the order in which they enter each set.
local ffi = require "ffi"
ffi.cdef [[struct knot { struct knot *to; }; struct across { float x; }; struct down { float y; };]]

local turn = tonumber(os.getenv "TURN")

local function shuffled(count)
  local order = {}
  for i = 1, count do table.insert(order, math.random(i), i) end
  return order
end

local kinds = {}

-- Links of several kinds, one of each to and from every member.
function kinds.interlocked(_, nodes)
  for _, link in ipairs {"left", "right"} do
    for from, to in ipairs(shuffled(#nodes)) do nodes[from][link] = nodes[to] end
  end
end

-- The same with neighbours in sets, where no link can be followed by its name.
function kinds.regular(_, nodes)
  for _, node in ipairs(nodes) do node.near = {} end
  for _ = 1, 2 do
    local ring = shuffled(#nodes)
    for i, at in ipairs(ring) do
      local a, b = nodes[at], nodes[ring[i % #ring + 1]]
      a.near[b], b.near[a] = true, true
    end
  end
end

-- A rook's moves on a board of 4 by 4 that wraps, or six of a king's: no count of neighbours, or of
-- neighbours in common, tells the two apart. All members of a board know one of the first two.
function kinds.boards(_, nodes)
  local steps = {{{1, 0}, {2, 0}, {0, 1}, {0, 2}}, {{1, 0}, {0, 1}, {1, 1}}}
  if #nodes < 34 then return end
  for board = 0, 1 do
    local function at(x, y) return nodes[3 + 16 * board + x % 4 * 4 + y % 4] end
    for cell = 0, 15 do at(math.floor(cell / 4), cell).near = {} end
    local moves = steps[math.random(2)]
    for cell = 0, 15 do
      local x = math.floor(cell / 4)
      for _, step in ipairs(moves) do
        local a, b = at(x, cell), at(x + step[1], cell + step[2])
        a.near[b], b.near[a], a.board = true, true, nodes[1 + board]
      end
    end
  end
  nodes[1].other, nodes[2].other = nodes[2], nodes[1]
end

-- What a member leads to shows only behind a set of its own.
function kinds.nested(_, nodes)
  for i = 1, #nodes - 1, 2 do nodes[i].set = {[{to = nodes[i + 1]}] = true} end
end

function kinds.pointers(state, nodes)
  local targets = shuffled(#nodes)
  for i, node in ipairs(nodes) do node.knot = ffi.new "struct knot" end
  for i, node in ipairs(nodes) do node.knot.to = nodes[targets[i]].knot end
  state.finger = ffi.cast("struct knot *", nodes[1].knot)
end

function kinds.types(_, nodes)
  for i, node in ipairs(nodes) do node.size = ffi.new(i % 2 == 0 and "struct across" or "struct down") end
end

-- Each use of a struct with no tag declares one more type, so their numbers follow a process's past.
function kinds.untagged(_, nodes)
  for _ = 1, turn do ffi.typeof "struct { int x; }" end
  for i, node in ipairs(nodes) do node.size = ffi.new("struct { int x; }", i) end
end

function kinds.sparse(state, nodes)
  state.some = {}
  for i, node in ipairs(nodes) do
    if i % 4 == 0 then state.all[node] = nil end
    if math.random(3) == 1 then node.to = nodes[math.random(#nodes)] end
    if math.random(5) == 1 then state.some[node] = nodes[math.random(#nodes)] end
  end
end

-- These have so many symmetries that trying every order would never end.
function kinds.allies(_, nodes)
  for _, node in ipairs(nodes) do
    node.allies = {}
    for _, other in ipairs(nodes) do node.allies[other] = true end
  end
end

function kinds.ring(_, nodes)
  for i, node in ipairs(nodes) do node.next = nodes[i % #nodes + 1] end
end

function kinds.couples(_, nodes)
  for i = 1, #nodes - 1, 2 do nodes[i].mate, nodes[i + 1].mate = nodes[i + 1], nodes[i] end
end

local game = {name = "tangles"}

function game.init() return {tick = 0} end

function game.tick(state, _, match)
  local nodes = {}
  state.tick, state.all = state.tick + 1, {}
  math.randomseed(turn)
  for _, at in ipairs(shuffled(match.params.count)) do
    nodes[at] = {}
    state.all[nodes[at]] = true
  end
  math.randomseed(state.tick)
  kinds[match.params.kind](state, nodes)
end

return game
