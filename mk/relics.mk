# The games of the frozen recordings, which simctl.json names.

RELICS := $(patsubst %,$(BUILD)/relics/%.so,flat described saved)
all: $(RELICS)

$(BUILD)/relics/described.so: RELIC_FLAGS := -DDESCRIBED
$(BUILD)/relics/saved.so: RELIC_FLAGS := -DSAVED
$(RELICS): replays/v1/relic.c harness/include/simctl/sim.h
	@mkdir -p $(@D)
	@$(CC) -O2 -g -fno-eliminate-unused-debug-types -fvisibility=hidden -shared -fPIC \
		-Iharness/include $(RELIC_FLAGS) $< -o $@
