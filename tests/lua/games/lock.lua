-- For `fuzz` and `shrink`: it raises an error for a bow that is fired while the door is open.
local game = {name = "lock", max_players = 2,
              input = {door = {"shut", "ajar", "open"}, fire = "bool", power = "uint8"}}

function game.init() return {door = "shut", shots = 0} end

function game.tick(state, inputs)
    local input = inputs[1]
    if input.fire then state.shots = state.shots + 1 end
    if input.fire and state.door == "open" then error("shot through the door") end
    state.door = input.door
end

function game.accepts(input) return input.power <= 100 end

function game.invariant(state, match)
    if state.shots > (match.params.most_shots or math.huge) then return "too many shots" end
end

return game
