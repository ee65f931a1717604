# The tests: Criterion programs. The games that they build are in tests/zoo and tests/games.

PLATFORM_TEST_SOURCES := $(wildcard tests/platform/*.c)
TEST_SOURCES := $(filter-out tests/zoo/% tests/games/% tests/platform/%,$(wildcard tests/*/*.c))
ALL_TEST_SOURCES := $(TEST_SOURCES) $(PLATFORM_TEST_SOURCES)
$(eval $(call stamp,$(BUILD)/test-sources,ALL_TEST_SOURCES))

$(call objects,$(ALL_TEST_SOURCES)): OWN_FLAGS += -Itests

$(BUILD)/tests: $(call objects,$(TEST_SOURCES))
$(BUILD)/platform-tests: $(call objects,$(PLATFORM_TEST_SOURCES) $(wildcard tests/support/*.c))
$(BUILD)/tests $(BUILD)/platform-tests: $(RUNTIME) $(SIM_OBJECTS) $(BUILD)/test-sources
	@echo "  LINK  $@"
	@$(LINK) $(filter %.o,$^) $(filter %.a,$^) -lcriterion $(LIBRARIES) -o $@

.PHONY: run-tests run-platform-tests sanitize
run-tests run-platform-tests: run-%: all $(BUILD)/%
	@env -u MAKEFLAGS SIMCTL_TEST_ROOT='$(CURDIR)' SIMCTL_TEST_BUILD='$(abspath $(BUILD))' \
		$(BUILD)/$* $(if $(FILTER),--filter '$(FILTER)')

# A report fails a test only if it aborts. The test games are built plain, so both runs share them.
sanitize:
	@mkdir -p $(BUILD)/sanitize $(BUILD)/test-games && ln -sfn ../test-games $(BUILD)/sanitize/
	@ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 \
		$(MAKE) $(SUBMAKE) BUILD=$(BUILD)/sanitize run-tests \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'
