-- Loads the game's file, and checks the table that it returns.
local glue, native = ...
local game = {}

local HOOKS = {"init", "tick", "open", "close", "release", "describe", "save", "load", "invariant",
               "accepts", "bot", "draw"}
local TYPES = "bool int8 int16 int32 uint8 uint16 uint32 float double"
local MOST_BYTES, MOST_PLAYERS, MOST_CHOICES = 65536, 256, 256

local main_file

local function refuse(message, ...)
    error(string.format(message, ...), 0)
end

local function decode_json(text)
    if type(text) ~= "string" then error("decode_json takes a string", 2) end
    local value, line = native.decode_json(text)
    if line then error(text == "" and "the JSON is empty" or "the JSON is wrong at line " .. line, 2) end
    return value
end

function game.load(folder, file, is_steered, compiles, lua_path, c_path)
    main_file = file
    package.path = package.path .. ";" .. (lua_path or "")
    package.cpath = package.cpath .. ";" .. (c_path or "")
    if not compiles then
        jit.off()
        GLOBALS.jit.on = function() end
    end
    if is_steered then glue.steer.start() end
    package.loaded.simctl = {decode_json = decode_json}
    local chunk = glue.files.start(folder, file)
    -- The world notes the standard library as it is now, before the game can change it.
    assert(glue.world)
    local hooks = chunk()
    if type(hooks) ~= "table" then
        refuse("it must end with `return game`, a table with `init` and `tick`")
    end
    glue.hooks = hooks
end

local function optional(key, wanted, is_good)
    local value = glue.hooks[key]
    if value ~= nil and not is_good(value) then refuse("its `%s` must be %s", key, wanted) end
    return value
end

local function is_text(value)
    return type(value) == "string" and value ~= "" and #value <= 1024 and not value:find("%z")
end

local function is_rate(value)
    return type(value) == "number" and value > 0 and value < math.huge
end

local function is_count_to(most)
    return function(value)
        return type(value) == "number" and value >= 1 and value <= most and value % 1 == 0
    end
end

local function is_ignore_list(value)
    return type(value) == "string" and not value:gsub("%[%*%]", ""):find("[][*%z]")
end

-- A field is {name =, type =}, with the names of its values as a list.
local function field_of(name, declared)
    if not is_text(name) or not name:find("^[%a_][%w_]*$") or name == "absent" then
        refuse("`input` must map names to types, as in {dx = \"int8\"}, and %s cannot be a name",
               type(name) == "string" and string.format("%q", name) or "a " .. type(name))
    end
    if type(declared) == "string" and (" " .. TYPES .. " "):find(" " .. declared .. " ", 1, true)
        and not declared:find(" ") then
        return {name = name, type = declared}
    end
    local field, seen = {name = name, type = "uint8"}, {}
    for i, choice in ipairs(type(declared) == "table" and declared or {}) do
        if not is_text(choice) or seen[choice] or i > MOST_CHOICES then
            refuse("`input.%s` must list up to %d different strings", name, MOST_CHOICES)
        end
        field[i], seen[choice] = choice, true
    end
    if #field == 0 then
        refuse("`input.%s` must be a list of strings, or one of: %s", name, (TYPES:gsub(" ", ", ")))
    end
    return field
end

-- For adapter.c: the definition, and the input's fields.
function game.define()
    local hooks = glue.hooks
    local def = {
        name = optional("name", "a string", is_text) or main_file:gsub("%.[Ll][Uu][Aa]$", ""),
        version = optional("version", "a string", is_text),
        tick_rate = optional("tick_rate", "a positive number", is_rate) or 60,
        max_players = optional("max_players", "from 1 to " .. MOST_PLAYERS, is_count_to(MOST_PLAYERS)),
        ignore = optional("ignore", 'a string such as "fx,units[*].blink"', is_ignore_list),
        build = glue.files.build(),
        runtime = jit.version,
    }
    for _, name in ipairs(HOOKS) do
        def[name] = optional(name, "a function", function(f) return type(f) == "function" end) and 1
    end
    if not def.init then refuse("it has no `init`, the function that returns the first state") end
    if not def.tick then refuse("it has no `tick`") end
    if def.load and not def.save then refuse("it has `load` but no `save`") end
    def.has_snapshots = def.save == def.load and 1 or 0

    local fields = {}
    if type(hooks.input) == "table" then
        for name, declared in next, hooks.input do fields[#fields + 1] = field_of(name, declared) end
        table.sort(fields, function(a, b) return a.name < b.name end)
    else
        def.most_bytes = optional("input", "a table of fields, or a number of bytes from 1 to "
                                           .. MOST_BYTES, is_count_to(MOST_BYTES))
    end
    return def, fields
end

function game.begin(match, params)
    match.params = native.decode_json(params) or {}
    glue.match = match
end

function game.tick_rate()
    if not is_rate(glue.match.tick_rate) then refuse("`match.tick_rate` must be a positive number") end
    return glue.match.tick_rate
end

-- Turns a number from 0 to 1 into what math.random would return.
function game.scale(roll, low, high)
    if not low then return roll end
    if not high then low, high = 1, low end
    return math.floor(roll * (high - low + 1)) + low
end

local dice_high, dice_low

-- Two 32-bit xorshift steps, so that both halves of the seed count.
local function random(low, high)
    local x = bit.bxor(dice_high, bit.lshift(dice_high, 10))
    dice_high = dice_low
    dice_low = bit.bxor(dice_low, bit.rshift(dice_low, 10), x, bit.rshift(x, 13))
    return game.scale(dice_low % 2^32 / 2^32, low, high)
end

-- What `bot` gets in place of math.random.
function game.dice(high, low)
    dice_high, dice_low = high, bit.bor(low, 1)
    return random
end

return game
