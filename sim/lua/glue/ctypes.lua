-- What an FFI type holds, from LuaJIT's table of C types; and a name for it that is the same in
-- every universe, which its number is not.
local _, native = ...
local ctypes = {size = ffi.sizeof}

local NUMBER, STRUCT, POINTER, ARRAY, VOID, ENUM, FUNCTION, TYPEDEF, ATTRIBUTE, FIELD, BITS =
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
local IS_BOOL, IS_FLOAT, IS_CONST, IS_UNSIGNED, IS_VARIABLE =
    0x08000000, 0x04000000, 0x02000000, 0x00800000, 0x00100000
local IS_UNION, IS_REFERENCE, IS_VECTOR_OR_COMPLEX = 0x00800000, 0x00800000, 0x0c000000
local QUALIFIER = 1

-- As shape.h and sim.h number them.
local SHAPE = {number = 0, bits = 1, pointer = 2, array = 3, struct = 4}
local UNSIGNED_TYPES, FLOAT_TYPES, SIGNED = {0, 1, [4] = 2, [8] = 3}, {[4] = 8, [8] = 9}, 4

local function look_up(id)
    local entry = ffi.typeinfo(id)
    if not entry then return nil end
    entry.kind, entry.child = bit.rshift(entry.info, 28), bit.band(entry.info, 0xffff)
    return entry
end

local function has(entry, flag)
    return bit.band(entry.info, flag) ~= 0
end

local function underlying(id)
    local entry = look_up(id)
    while entry.kind == TYPEDEF or entry.kind == ATTRIBUTE or entry.kind == ENUM do
        entry = look_up(entry.child)
    end
    return entry
end

local function members(entry)
    return function()
        entry = entry.sib and look_up(entry.sib)
        return entry
    end
end

local function integer_type(entry, size)
    return UNSIGNED_TYPES[size] + (has(entry, IS_UNSIGNED) and 0 or SIGNED)
end

local add_field

local function add_members(shape, struct, offset)
    for member in members(struct) do
        if member.kind == FIELD then
            add_field(shape, member.name or "", underlying(member.child), offset + member.size)
        elseif member.kind == BITS and member.name then
            local size = bit.band(bit.rshift(member.info, 16), 127)
            shape[#shape + 1] = {name = member.name, kind = SHAPE.bits, span = 1, size = size,
                type = integer_type(member, size), offset = offset + member.size,
                bit_offset = bit.band(member.info, 127),
                bit_size = bit.band(bit.rshift(member.info, 8), 127)}
        elseif member.kind == ATTRIBUTE and member.child ~= 0 then
            local inner = underlying(member.child)
            if has(inner, IS_UNION) then
                local first = members(inner)()
                add_field(shape, first and first.name or "(union)", inner, offset + member.size)
            else
                add_members(shape, inner, offset + member.size)
            end
        end
    end
end

function add_field(shape, name, entry, offset)
    local field, first = {name = name, offset = offset, size = entry.size or 0}, #shape + 1
    shape[first] = field
    local is_union = entry.kind == STRUCT and has(entry, IS_UNION)
    if entry.kind == NUMBER and entry.size <= 8 then
        field.kind = SHAPE.number
        field.type = has(entry, IS_FLOAT) and FLOAT_TYPES[entry.size] or integer_type(entry, entry.size)
    elseif entry.kind == NUMBER or is_union then
        -- Nothing says which member is the live one, so it is bytes.
        local inside = {}
        if is_union then add_members(inside, entry, 0) end
        for _, member in ipairs(inside) do
            if member.has_pointers then shape.refusal = "an FFI object with a pointer in a union" end
        end
        field.kind = SHAPE.array
        shape[first + 1] = {name = "", kind = SHAPE.number, type = 0, size = 1, span = 1}
    elseif entry.kind == POINTER and entry.size == ffi.sizeof "void *" then
        field.kind, field.has_pointers = SHAPE.pointer, true
    elseif entry.kind == ARRAY then
        field.kind, field.is_variable = SHAPE.array, has(entry, IS_VARIABLE) and not entry.size
        add_field(shape, "", underlying(entry.child), 0)
    elseif entry.kind == STRUCT then
        field.kind = SHAPE.struct
        add_members(shape, entry, 0)
    else
        field.kind, shape.refusal = SHAPE.struct, "a C function"
    end
    field.span = #shape - first + 1
    for i = first + 1, #shape do field.has_pointers = field.has_pointers or shape[i].has_pointers end
end

local names, outlines = {}, {}
local name_of

local function outline(id)
    if outlines[id] then return outlines[id] end
    local entry, parts = look_up(id), {}
    for member in members(entry) do
        parts[#parts + 1] = (member.name or "") .. ":" .. tostring(member.size)
            .. (member.kind == FIELD and ":" .. name_of(member.child) or "")
    end
    outlines[id] = entry.kind .. "{" .. table.concat(parts, ",") .. "}"
    return outlines[id]
end

-- Types with no tag may be alike, and still have different metatypes.
local function name_of_untagged(id, kind)
    local twins = 0
    for other = 1, id - 1 do
        local entry = look_up(other)
        if entry and entry.kind == kind and not entry.name and outline(other) == outline(id) then
            twins = twins + 1
        end
    end
    return "untagged " .. native.hash(outline(id)) .. "#" .. twins
end

local function spell(id)
    local entry = look_up(id)
    local const = has(entry, IS_CONST) and " const" or ""
    if entry.kind == NUMBER then
        return (has(entry, IS_BOOL) and "bool" or has(entry, IS_FLOAT) and "float"
            or has(entry, IS_UNSIGNED) and "uint" or "int") .. 8 * entry.size .. const
    elseif entry.kind == STRUCT or entry.kind == ENUM then
        return entry.name and "tag " .. entry.name or name_of_untagged(id, entry.kind)
    elseif entry.kind == POINTER then
        return name_of(entry.child) .. (has(entry, IS_REFERENCE) and "&" or "*") .. const
    elseif entry.kind == ARRAY then
        local each = underlying(entry.child).size or 0
        return name_of(entry.child) .. (has(entry, IS_VECTOR_OR_COMPLEX) and " packed" or "")
            .. "[" .. (entry.size and (each > 0 and entry.size / each or 0) or "?") .. "]"
    elseif entry.kind == ATTRIBUTE then
        local is_const = bit.band(bit.rshift(entry.info, 16), 255) == QUALIFIER
            and bit.band(entry.size, IS_CONST) ~= 0
        return name_of(entry.child) .. (is_const and " const" or "")
    end
    return entry.kind == TYPEDEF and name_of(entry.child) or entry.kind == VOID and "void" .. const
        or "function"
end

function name_of(id)
    names[id] = names[id] or spell(id)
    return names[id]
end

local shapes = {} -- shape.c keeps pointers to their strings

function ctypes.shape(id)
    local shape = {name = name_of(id)}
    add_field(shape, "", underlying(id), 0)
    shapes[id] = shape
    return shape
end

local found = {}

-- A pointer or an array may be of a type that this universe has not met yet.
local function find(name)
    if found[name] then return found[name] end
    local id, entry = 1, look_up(1)
    while entry or look_up(id + 1) or look_up(id + 2) do
        if entry and entry.kind < FUNCTION and name_of(id) == name then
            found[name] = native.ctype(ffi.typeof "int", id)
            return found[name]
        end
        id = id + 1
        entry = look_up(id)
    end
    local base, suffix = name:match("^(.+)([*&])$")
    if not base then base, suffix = name:match("^(.+)(%[[%d?]+%])$") end
    if not base then base, suffix = name:match("^(.+)( const)$") end
    if base then
        found[name] = ffi.typeof("$" .. suffix, find(base))
    elseif name:find("#[1-9]%d*$") then
        found[name] = find((name:gsub("#%d+$", "#0")))
    else
        error("the snapshot holds an FFI type that this game has not declared (" .. name
            .. "); declare each type while the game loads", 0)
    end
    return found[name]
end

function ctypes.new(name, size)
    local ctype = find(name)
    local empty, one = ffi.sizeof(ctype, 0), ffi.sizeof(ctype, 1)
    if empty == one then return ffi.new(ctype) end
    return ffi.new(ctype, (size - empty) / (one - empty))
end

return ctypes
