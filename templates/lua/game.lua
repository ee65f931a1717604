-- mygame: each player walks about and picks up coins.
local dice = require "dice"

local FIELD, REACH, COINS = 1000, 30, 8
local COLORS = {0x4fc3f7ff, 0xff8a65ff, 0xaed581ff, 0xba68c8ff}

local game = {
    name = "mygame",
    max_players = 4,
    -- Scenarios, `fuzz` and `play` know the input by these names.
    input = {move_x = "int8", move_y = "int8"},
}

local function place_coin(state, coin)
    coin.x = dice.roll(state.dice, FIELD)
    coin.y = dice.roll(state.dice, FIELD)
    return coin
end

-- All that changes during a match is in the table that this returns.
function game.init(match)
    local state = {dice = dice.new(match.seed), players = {}, coins = {}}
    for i = 1, match.players do state.players[i] = {x = 80 * i, y = FIELD / 2, score = 0} end
    for i = 1, COINS do state.coins[i] = place_coin(state, {}) end
    return state
end

local function walk(place, move)
    return math.max(0, math.min(FIELD, place + move / 32))
end

function game.tick(state, inputs)
    for i, player in ipairs(state.players) do
        player.x = walk(player.x, inputs[i].move_x)
        player.y = walk(player.y, inputs[i].move_y)
        for _, coin in ipairs(state.coins) do
            local dx, dy = coin.x - player.x, coin.y - player.y
            if dx * dx + dy * dy < REACH * REACH then
                player.score = player.score + 1
                place_coin(state, coin)
            end
        end
    end
end

function game.invariant(state)
    for _, player in ipairs(state.players) do
        if player.x < 0 or player.x > FIELD then return "a player has left the field" end
    end
end

-- Heads for a coin, a little unsteadily.
function game.bot(state, seat, random)
    local player, coin = state.players[seat], state.coins[seat]
    return {move_x = (coin.x < player.x and -1 or 1) * random(0, 127),
            move_y = (coin.y < player.y and -1 or 1) * random(0, 127)}
end

function game.draw(state, canvas)
    canvas:clear(0x101018ff)
    canvas:camera(FIELD / 2, FIELD / 2, FIELD, FIELD)
    canvas:rect(0, 0, FIELD, FIELD, 2, 0x404058ff)
    for _, coin in ipairs(state.coins) do canvas:circle(coin.x, coin.y, 10, 0, 0xffcc00ff) end
    for i, player in ipairs(state.players) do canvas:circle(player.x, player.y, 20, 0, COLORS[i]) end
    canvas:screen()
    for i, player in ipairs(state.players) do
        canvas:text(12, 24 * i - 12, 20, "left", COLORS[i], player.score)
    end
end

return game
