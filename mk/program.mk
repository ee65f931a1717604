# The program and its built-in games.

HARNESS_SOURCES := $(wildcard harness/*/*.c)
SIM_SOURCES := $(wildcard sim/*/*.c)
CLI_SOURCES := $(wildcard cli/*.c)
SOURCES := $(HARNESS_SOURCES) $(SIM_SOURCES) $(CLI_SOURCES)
$(eval $(call stamp,$(BUILD)/sources,SOURCES))

.PHONY: all
all: $(BUILD)/libharness.a $(BUILD)/libsims.a

$(call objects,sim/derelict/sim.c): OWN_FLAGS += -Dsimctl_sim=derelict_sim

$(BUILD)/libharness.a: $(call objects,$(HARNESS_SOURCES))
$(BUILD)/libsims.a: $(call objects,$(SIM_SOURCES))
$(BUILD)/%.a: $(BUILD)/sources
	@rm -f $@
	@$(AR) qcs $@ $(filter %.o,$^)
