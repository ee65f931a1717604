-- The game's files. A relative path starts from the game's folder, and what is read there counts as
-- its content.
local glue, native = ...
local files = {sources = {}, is_ambiguous = {}, late = ""}

local MOST_COMPILED = 4096

local folder, main_file
local counted = {}   -- from a path within the folder to its hash
local libraries = "" -- the hashes of those that the game brings
files.modules = {}   -- from a chunk's name to its module's, or another that is the same anywhere

-- The path to open; and the path from the game's folder, unless it is the system's.
local function resolve(path)
    if path:sub(1, #folder) == folder then path = path:sub(#folder + 1) end
    if path:sub(1, 1) == "/" then return path end
    path = ("/" .. path):gsub("/+", "/"):gsub("/%./", "/"):gsub("/%./", "/"):sub(2)
    return folder .. path, path
end

local function read(path)
    local file, problem = io.open(path, "rb")
    if not file then return nil, problem end
    local text, why = file:read("*a")
    file:close()
    return text, why and path .. ": " .. why
end

local function read_source(path)
    local bytes, problem = read(path)
    if not bytes then return nil, problem end
    local text, why = native.decode(bytes)
    return text or error(path .. ": " .. why .. "; save it as UTF-8", 0)
end

local function count(name, text)
    if name and name ~= main_file then counted[name] = native.hash(text) end
end

local function compile(text, name)
    if text:byte() == 27 then return nil, name .. " is bytecode; give simctl the source" end
    files.sources["@" .. name] = text
    return loadstring(text, "@" .. name)
end

local function search(module, paths)
    local tried = ""
    for template in paths:gmatch("[^;]+") do
        local path, name = resolve((template:gsub("%?", (module:gsub("%.", "/"):gsub("%%", "%%%%")))))
        local text = read_source(path)
        if text then return text, path, name end
        if name then tried = tried .. "\n\tno file '" .. name .. "'" end
    end
    return nil, tried
end

local function load_lua_module(module)
    local text, path, name = search(module, package.path)
    if not text then return path end
    local identity = native.identity()
    if identity and name and not ("; " .. identity):find("; " .. name .. "=", 1, true) then
        error(string.format("%s is first required in the middle of the match, by a computed name, "
            .. "so it was not counted as content; require it in `open` too", name), 0)
    end
    count(name, text)
    files.modules["@" .. (name or path)] = module
    local chunk, problem = compile(text, name or path)
    return chunk or error(problem, 0)
end

-- Machine code differs from one platform to the next, so it is part of the build and not content.
local function note_library(path)
    native.pin(path)
    libraries = libraries .. native.hash(read(path) or "")
end

local search_c_modules = package.loaders[3]

local function load_c_module(module)
    local given = package.cpath
    local resolved = given:gsub("[^;]+", function(template) return (resolve(template)) end)
    local path = package.searchpath(module, resolved)
    if path then native.admit(path) end
    package.cpath = resolved
    local is_loaded, opener = pcall(search_c_modules, module)
    package.cpath = given
    if not is_loaded then error(opener, 0) end
    if path then note_library(path) end
    return opener
end

local compiled_count = 0

-- A function that the game compiles from a string can be state too, since another universe may well
-- have compiled the same. One name for two texts is no use.
local function noting(compile_text)
    return function(text, name, ...)
        local chunk, problem = compile_text(text, name, ...)
        if chunk and type(text) == "string" and text:byte() ~= 27 then
            local source = debug.getinfo(chunk, "S").source
            if files.sources[source] == nil and compiled_count < MOST_COMPILED then
                files.sources[source], compiled_count = text, compiled_count + 1
                files.modules[source] = native.hash(source .. text)
            elseif files.sources[source] and files.sources[source] ~= text then
                files.is_ambiguous[source] = true
            end
        end
        if chunk then return chunk end
        return nil, problem
    end
end

local function take_over_loading()
    local globals, real_ffi = GLOBALS, package.loaded.ffi
    package.path = "./?.lua;./?/init.lua;" .. package.path:gsub("^%./%?%.lua;", "")
    package.loaders[2], package.loaders[3] = load_lua_module, load_c_module

    function globals.require(module)
        if not glue.world.is_taken or package.loaded[module] then return require(module) end
        local known = glue.world.list_globals()
        local value = require(module)
        glue.world.take_late(module, known)
        files.late = files.late .. module .. "\n"
        return value
    end

    local function load_file(given, ...)
        if type(given) ~= "string" then return loadfile(given, ...) end
        local path, name = resolve(given)
        local text, problem = read_source(path)
        if not text then return nil, "cannot open " .. problem end
        count(name, text)
        files.modules["@" .. (name or path)] = files.modules["@" .. (name or path)] or name or path
        local chunk, why = compile(text, name or path)
        local _, environment = ...
        return chunk and environment and setfenv(chunk, environment) or chunk, why
    end
    globals.loadfile = load_file
    globals.load, globals.loadstring = noting(load), noting(loadstring)

    function globals.dofile(given)
        local chunk, problem = load_file(given)
        return (chunk or error(problem, 2))()
    end

    local function locate(given, mode)
        if type(given) ~= "string" then return given end
        local path, name = resolve(given)
        local text = name and not native.identity() and mode:find("^rb?$") and read(path)
        if text then count(name, text) end
        return path
    end
    function globals.io.open(given, mode) return io.open(locate(given, mode or "r"), mode or "r") end
    function globals.io.lines(given, ...)
        if given == nil then return io.lines() end
        return io.lines(locate(given, "r"), ...)
    end

    function real_ffi.load(given, is_global)
        if type(given) ~= "string" or not given:find("/") then return ffi.load(given, is_global) end
        local path = resolve(given)
        native.admit(path)
        local is_loaded, library = pcall(ffi.load, path, is_global)
        if not is_loaded then error(library, 2) end
        note_library(path)
        return library
    end
end

-- Returns the game's own chunk.
function files.start(given_folder, file)
    folder, main_file = given_folder, file
    take_over_loading()
    local text, problem = read_source(folder .. file)
    local chunk
    if text then chunk, problem = compile(text, file) end
    return chunk or error(problem, 0)
end

local function listing()
    local entries = {}
    for name, hash in next, counted do entries[#entries + 1] = name .. "=" .. hash end
    table.sort(entries)
    return table.concat(entries, "; ")
end

function files.build()
    return native.hash(files.sources["@" .. main_file] .. listing() .. libraries)
end

-- Counts the modules that a source names, though it may require them only later. Returns whether it
-- also computes a name.
local function scan(text, scanned)
    local computes = false
    text = text:gsub("%-%-%[(=*)%[.-%]%1%]", ""):gsub("\n%s*%-%-[^\n]*", "\n")
    for at in text:gmatch("%f[%w_]require%f[^%w_]()") do
        local _, module, after = text:match("^%s*[(,]?%s*([\"'])([^\n]-)%1%s*(%.?%.?)", at)
        if module and after ~= ".." then
            local source, _, name = search(module, package.path)
            if source and name and not scanned[name] then
                scanned[name] = true
                count(name, source)
                computes = scan(source, scanned) or computes
            end
        else
            computes = true
        end
    end
    return computes
end

-- What counts as content; and whether running `init` could add to that.
function files.identity()
    local scanned, computes = {}, false
    for chunk, text in next, files.sources do
        if chunk:sub(2, 2) ~= "/" then computes = scan(text, scanned) or computes end
    end
    return listing(), computes
end

-- Requires what the universe that made a snapshot had required late. The list may be from a
-- recording, so only the game's own content is run.
function files.catch_up(late)
    if late == files.late then return end
    for module in late:gmatch("[^\n]+") do
        local text, _, name = search(module, package.path)
        if text and name and ("; " .. native.identity()):find("; " .. name .. "=", 1, true) then
            GLOBALS.require(module)
        end
    end
end

return files
