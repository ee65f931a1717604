# The benchmarks: each other file in ci/bench is a program around measure.c.

BENCH_SOURCES := $(wildcard ci/bench/*.c)
BENCH ?= $(filter-out measure,$(basename $(notdir $(BENCH_SOURCES))))

.SECONDARY: $(call objects,$(BENCH_SOURCES))
$(BUILD)/bench/%: $(BUILD)/obj/ci/bench/%.o $(call objects,ci/bench/measure.c) $(RUNTIME) $(BUILT_IN)
	@mkdir -p $(@D)
	@$(LINK) $(filter %.o,$^) $(filter %.a,$^) $(LIBRARIES) -o $@

.PHONY: run-bench
run-bench: all $(BENCH:%=$(BUILD)/bench/%)
	@for name in $(BENCH); do \
		rm -rf $(BUILD)/bench/scratch && mkdir $(BUILD)/bench/scratch && \
		(cd $(BUILD)/bench/scratch && ROOT='$(CURDIR)' PATH='$(abspath $(BUILD))':"$$PATH" ../$$name) || exit 1; \
	done; rm -rf $(BUILD)/bench/scratch
