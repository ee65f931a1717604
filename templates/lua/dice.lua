-- A generator that lives in the state, so that a rollback takes it back too. math.random's does not.
local dice = {}

function dice.new(seed)
    return {value = seed % 2147483646 + 1}
end

-- From 0 to sides - 1. The product stays below 2^53, and so is exact.
function dice.roll(generator, sides)
    generator.value = generator.value * 48271 % 2147483647
    return generator.value % sides
end

return dice
