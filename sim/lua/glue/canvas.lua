-- simctl/canvas.h, as the object that a Lua game's `draw` gets.
local part = {}

local Point = ffi.typeof "struct { float x, y; }"
local Vertex = ffi.typeof "struct { float x, y; uint32_t color; }"
local Pixels = ffi.typeof [[struct {
    const void *data; uint32_t width, height, row_bytes, format; bool smooth; }]]
local Sound = ffi.typeof [[struct {
    uint64_t tick, id; float volume, pan; uint32_t wave; float start_hz, end_hz, duration_s;
    const int16_t *samples; uint32_t sample_count, sample_rate_hz; }]]
local Points, Vertices = ffi.typeof("$[?]", Point), ffi.typeof("$[?]", Vertex)
local Canvas = ffi.typeof("$ *", ffi.typeof [[struct {
    uint32_t size; int32_t seat; uint64_t tick; float width, height, pixel_scale;
    void (*clear)(void *, uint32_t);
    void (*camera)(void *, float, float, float, float);
    void (*screen)(void *);
    void (*visible)(void *, void *, void *);
    void (*blend)(void *, uint32_t);
    void (*rect)(void *, float, float, float, float, float, uint32_t);
    void (*circle)(void *, float, float, float, float, uint32_t);
    void (*polygon)(void *, const void *, size_t, float, uint32_t);
    void (*line)(void *, float, float, float, float, float, uint32_t);
    void (*glow)(void *, float, float, float, uint32_t);
    void (*triangles)(void *, const void *, size_t);
    void (*text)(void *, float, float, float, uint32_t, uint32_t, const char *);
    float (*text_width)(void *, float, const char *);
    void (*pixels)(void *, float, float, float, float, const void *);
    void (*sound)(void *, const void *);
}]])

local BLENDS = {normal = 0, add = 1, multiply = 2}
local ALIGNMENTS = {left = 0, center = 1, right = 2}
local WAVES = {sine = 0, square = 1, triangle = 2, saw = 3, noise = 4}

local canvas, current = {}, nil

local function target(self)
    if self ~= canvas then error("call it with a colon, as canvas:rect(...)", 3) end
    return current or error("the canvas is valid only until `draw` returns", 3)
end

local function choice(choices, name, what)
    return choices[name] or error("there is no " .. what .. " " .. tostring(name), 3)
end

-- bit.bor gives a colour from 0x80000000 up as a negative number.
local function rgba(color)
    if type(color) ~= "number" then error("a colour is a number, 0xRRGGBBAA", 3) end
    return color % 2^32
end

function canvas:clear(color) target(self):clear(rgba(color)) end
function canvas:camera(x, y, width, height) target(self):camera(x, y, width, height) end
function canvas:screen() target(self):screen() end
function canvas:blend(mode) target(self):blend(choice(BLENDS, mode, "blend mode")) end
function canvas:glow(x, y, radius, color) target(self):glow(x, y, radius, rgba(color)) end
function canvas:text_width(height, text) return target(self):text_width(height, tostring(text)) end

function canvas:visible()
    local first, last = Point(), Point()
    target(self):visible(first, last)
    return first.x, first.y, last.x, last.y
end

function canvas:rect(x, y, width, height, stroke, color)
    target(self):rect(x, y, width, height, stroke, rgba(color))
end

function canvas:circle(x, y, radius, stroke, color)
    target(self):circle(x, y, radius, stroke, rgba(color))
end

function canvas:line(x0, y0, x1, y1, stroke, color)
    target(self):line(x0, y0, x1, y1, stroke, rgba(color))
end

function canvas:text(x, y, height, align, color, text)
    target(self):text(x, y, height, choice(ALIGNMENTS, align, "alignment"), rgba(color), tostring(text))
end

function canvas:polygon(numbers, stroke, color)
    local count = math.floor(#numbers / 2)
    local points = Points(count)
    for i = 0, count - 1 do points[i].x, points[i].y = numbers[2 * i + 1], numbers[2 * i + 2] end
    target(self):polygon(points, count, stroke, rgba(color))
end

function canvas:triangles(numbers)
    local count = math.floor(#numbers / 3)
    local vertices = Vertices(count)
    for i = 0, count - 1 do
        local vertex = vertices[i]
        vertex.x, vertex.y, vertex.color = numbers[3 * i + 1], numbers[3 * i + 2], rgba(numbers[3 * i + 3])
    end
    target(self):triangles(vertices, count)
end

function canvas:pixels(x, y, width, height, picture)
    local count = picture.width * picture.height
    local colors = ffi.new("uint32_t[?]", count)
    for i = 1, count do colors[i - 1] = rgba(picture[i]) end
    local pixels = Pixels(colors, picture.width, picture.height, 0, 0, picture.smooth or false)
    target(self):pixels(x, y, width, height, pixels)
    part.kept = colors -- from the collector, until the call is over
end

function canvas:sound(sound)
    target(self):sound(Sound(sound.tick, sound.id or 0, sound.volume or 0, sound.pan or 0,
                             choice(WAVES, sound.wave or "sine", "wave"), sound.start_hz or 0,
                             sound.end_hz or 0, sound.duration_s or 0))
end

function part.open(pointer)
    current = ffi.cast(Canvas, pointer)
    canvas.seat = current.seat >= 0 and current.seat + 1 or nil
    canvas.tick, canvas.pixel_scale = tonumber(current.tick), current.pixel_scale
    canvas.width, canvas.height = current.width, current.height
    return canvas
end

function part.close()
    current = nil
end

return part
