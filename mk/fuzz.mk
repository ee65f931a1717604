# Fuzzing: what modules built for `simctl fuzz` need of simctl, and libFuzzer on our own parsers.

# A module built with coverage calls the first two, and a sanitizer's runtime the others.
$(BUILD)/simctl $(BUILD)/simctl-view: private LINK += '-Wl,--export-dynamic-symbol=__sanitizer_cov_*' \
	-Wl,--export-dynamic-symbol=__sancov_lowest_stack -Wl,--export-dynamic-symbol=__asan_on_error \
	-Wl,--export-dynamic-symbol=__sanitizer_report_error_summary

FUZZ ?= $(filter-out target,$(basename $(notdir $(wildcard fuzz/*.c))))
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SOURCES := fuzz/target.c $(wildcard harness/base/*.c harness/state/*.c harness/format/*.c \
	harness/net/*.c harness/scenario/*.c) \
	harness/intake/http.c harness/os/output.c harness/os/paths.c \
	harness/recorder/imager.c harness/recorder/result.c
fuzz_objects = $(patsubst %.c,$(BUILD)/fuzz/obj/%.o,$1)

$(BUILD)/fuzz/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  FUZZ  $<"
	@$(FUZZ_CC) $(STANDARD) $(INCLUDES) $(DEFINES) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

-include $(shell find $(BUILD)/fuzz/obj -name '*.d' 2>/dev/null)

$(BUILD)/fuzz/parsers.a: $(call fuzz_objects,$(FUZZ_SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

.SECONDARY: $(call fuzz_objects,$(wildcard fuzz/*.c)) $(FUZZ:%=$(BUILD)/fuzz/bin/%)
$(BUILD)/fuzz/bin/packets: FUZZ_LINK := -Wl,--wrap=hash_bytes_seeded
$(BUILD)/fuzz/bin/%: $(BUILD)/fuzz/obj/fuzz/%.o $(BUILD)/fuzz/parsers.a
	@mkdir -p $(@D)
	@$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $(FUZZ_LINK) $^ -lcjson -lxxhash -lz -lm -o $@

$(BUILD)/fuzz/seeds/made: fuzz/seeds.sh $(BUILD)/simctl
	@rm -rf $(@D)
	@fuzz/seeds.sh $(BUILD)/simctl $(@D)
	@touch $@

# $(call run_fuzzer,TARGET,CORPUS,FLAGS). An input that fails is left in $(BUILD)/fuzz.
run_fuzzer = mkdir -p $2 && $(BUILD)/fuzz/bin/$1 -timeout=60 -artifact_prefix=$(BUILD)/fuzz/$1- $3 \
	$2 $(BUILD)/fuzz/seeds/$1 >$(BUILD)/fuzz/$1.log 2>&1 || { tail -n 60 $(BUILD)/fuzz/$1.log; exit 1; }; \
	echo "$1: $$(grep DONE $(BUILD)/fuzz/$1.log)"

BRIEF_RUNS := 6000
fuzz-brief-packets: BRIEF_RUNS := 1500
fuzz-brief-%: $(BUILD)/fuzz/bin/% $(BUILD)/fuzz/seeds/made
	@rm -rf $(BUILD)/fuzz/brief/$*
	@$(call run_fuzzer,$*,$(BUILD)/fuzz/brief/$*,-seed=1 -runs=$(BRIEF_RUNS) -reload=0)

# These keep their corpus from one run to the next.
fuzz-long-%: $(BUILD)/fuzz/bin/% $(BUILD)/fuzz/seeds/made
	@$(call run_fuzzer,$*,$(BUILD)/fuzz/corpus/$*,-max_total_time=$(FUZZ_SECONDS))

.PHONY: fuzz fuzz-brief
fuzz fuzz-brief:
	@ci/setup.sh build test
	@$(MAKE) $(SUBMAKE) $(FUZZ:%=fuzz-$(if $(filter fuzz,$@),long,brief)-%)
