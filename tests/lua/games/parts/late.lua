-- A class that is first required in a tick.
local Late = {}
Late.__index = Late

function Late.new() return setmetatable({}, Late) end
function Late:value() return 7 end

return Late
