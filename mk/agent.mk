# The library through which simctl drives a game that keeps its own loop.

all: $(BUILD)/simctl-agent.so

$(BUILD)/simctl-agent.so: $(call objects,agent/main.c) agent/exports.map $(RUNTIME) $(BUILT_IN)
	@echo "  LINK  $@"
	@$(LINK) -shared -Wl,--version-script=agent/exports.map,-z,now,-z,defs,--as-needed \
		$(filter %.o %.a,$^) $(LIBRARIES) -o $@

# check's poison reaches a tick's first variables only through a tail call, which takes -O2.
$(call objects,harness/run/program/inside.c): OWN_FLAGS += -O2

$(BUILD)/platform-tests: $(call objects,tests/program/programs.c tests/check/checking.c)
