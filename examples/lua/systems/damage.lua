-- Each bump that the physics has counted in this tick costs a hit point.
return function(state)
    local components = state.components
    for entity = 0, components.count - 1 do
        local health = components.healths[entity]
        health.hp = health.hp - components.bodies[entity].bumps
        if health.hp <= 0 then
            health.hp, health.lives_lost = state.kinds[entity + 1].hp, health.lives_lost + 1
            state.last_wreck = entity
        end
    end
end
