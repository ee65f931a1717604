# The tests: one Criterion program. The games that they build are in tests/zoo and tests/games.

TEST_SOURCES := $(filter-out tests/zoo/% tests/games/%,$(wildcard tests/*/*.c))
$(eval $(call stamp,$(BUILD)/test-sources,TEST_SOURCES))

$(call objects,$(TEST_SOURCES)): OWN_FLAGS += -Itests

$(BUILD)/tests: $(call objects,$(TEST_SOURCES)) $(RUNTIME) $(SIM_OBJECTS) \
		$(BUILD)/test-sources
	@echo "  LINK  $@"
	@$(LINK) $(filter %.o %.a,$^) -lcriterion $(LIBRARIES) -o $@

# FILTER='suite/*' picks tests.
.PHONY: run-tests
run-tests: all $(BUILD)/tests
	@SIMCTL_TEST_ROOT='$(CURDIR)' SIMCTL_TEST_BUILD='$(abspath $(BUILD))' \
		$(BUILD)/tests $(if $(FILTER),--filter '$(FILTER)')
