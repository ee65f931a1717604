-- Makes each call of the canvas, in a place of its own.
local game = {name = "painter", input = 8}

function game.init() return {said = ""} end
function game.tick(state, inputs) state.said = inputs[1].bytes end
function game.bot() return {bytes = "hello"} end

function game.draw(state, canvas)
    canvas:clear(0x000040ff)
    canvas:rect(0, 0, 40, 40, 0, bit.bor(0xff000000, canvas.tick * 256, 0xff))
    canvas:circle(60, 20, 15, 0, 0x00ff00ff)
    canvas:polygon({80, 0, 120, 0, 120, 40, 80, 40}, 0, 0x00ffffff)
    canvas:triangles({120, 0, 0xff00ffff, 200, 0, 0xff00ffff, 120, 80, 0xff00ffff})
    canvas:line(0, 60, 40, 60, 10, 0xffff00ff)
    canvas:pixels(0, 80, 80, 40, {width = 2, height = 1, 0x112233ff, 0x445566ff})
    canvas:glow(100, 100, 20, 0xffffffff)
    canvas:text(0, 160, 40, "left", 0xffffffff, state.said)
    assert(canvas:text_width(40, state.said) > 0)
    canvas:sound({tick = 1, wave = "saw", start_hz = 440, duration_s = 0.1})
    canvas:camera(0, 0, 20, 20)
    local left, _, right = canvas:visible()
    canvas:blend("add")
    canvas:rect(right - 2, 2, (right - left) / 10, 2, 0, 0x200000ff)
    canvas:screen()
end

return game
