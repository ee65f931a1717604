-- The first entities are the players' ships.
local THRUST, DRAG = 0.05 / 127, 0.97

return function(state, inputs)
    for seat, input in ipairs(inputs) do
        local body = state.components.bodies[seat - 1]
        body.dx = body.dx * DRAG + input.move_x * THRUST
        body.dy = body.dy * DRAG + input.move_y * THRUST
    end
end
