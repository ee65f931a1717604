# belt's plain names would clash with the harness's, so the test programs get it as one object. The
# tests in tests/belt/inside, which call its parts, are sealed in with a copy of their own.

BELT_OBJECTS := $(filter $(BUILD)/obj/sim/belt/%,$(SIM_OBJECTS))
BELT_INSIDE_TESTS := $(call objects,$(wildcard tests/belt/inside/*.c))
SIM_OBJECTS := $(filter-out $(BELT_OBJECTS),$(SIM_OBJECTS)) $(BUILD)/games/belt.o

$(BELT_INSIDE_TESTS): OWN_FLAGS += -Itests -O0

$(BUILD)/belt-inside.o: $(BELT_OBJECTS) $(BELT_INSIDE_TESTS) $(BUILD)/sources
	@$(LD) -r $(filter %.o,$^) -o $@
	@$(OBJCOPY) --wildcard --keep-global-symbol='_*' $@

$(BUILD)/tests: $(BUILD)/belt-inside.o
