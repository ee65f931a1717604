# The adapter for Lua games carries its own Lua code. It needs nothing of LuaJIT's to be built.

$(call objects,sim/lua/glue.c): $(wildcard sim/lua/glue/*.lua)

# Whatever loads games or reports their deaths calls it.
$(BUILD)/libharness.a: $(call objects,$(wildcard sim/lua/*.c))
