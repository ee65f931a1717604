# Which lines the tests run. tools/coverage/share.c says how children are counted.

COUNTED_FOLDERS := harness cli agent sim/lua sim/libretro

ifdef COVERING
COUNTED := $(filter $(COUNTED_FOLDERS:%=%/%),$(SOURCES) $(wildcard cli/*/*.c agent/*.c))
# A counter would come after its tail call (mk/agent.mk).
COUNTED := $(filter-out harness/run/program/inside.c,$(COUNTED))
$(call objects,$(COUNTED)): OWN_FLAGS += -O0 --coverage -fprofile-update=atomic -fdata-sections \
	-fno-builtin-fork
LIBRARIES += --coverage -Wl,-T,tools/coverage/share.ld,--wrap=_exit,--wrap=execvp,--wrap=execv
$(addprefix $(BUILD)/,simctl simctl-view simctl-agent.so tests tools/embed_layouts): \
	$(call objects,tools/coverage/share.c)
endif

.PHONY: run-coverage report-coverage
run-coverage:
	@mkdir -p $(addprefix $(BUILD)/,coverage $(SHARED_BY_TESTS))
	@cd $(BUILD)/coverage && for name in $(SHARED_BY_TESTS); do [ -e $$name ] || ln -s ../$$name; done
	@$(MAKE) $(SUBMAKE) BUILD=$(BUILD)/coverage COVERING=1 all $(BUILD)/coverage/tests
	@find $(BUILD)/coverage/obj -name '*.gcda' -delete
	@$(MAKE) $(SUBMAKE) BUILD=$(BUILD)/coverage COVERING=1 run-tests; status=$$?; \
		$(MAKE) $(SUBMAKE) report-coverage && exit $$status

# A fork returns twice, which gcov shows as a branch with a negative count. gcovr must skip those.
report-coverage:
	@mkdir -p $(BUILD)/coverage/report
	@gcovr --root . $(COUNTED_FOLDERS:%=--filter %/) --csv $(BUILD)/coverage/report/files.csv \
		--txt $(BUILD)/coverage/report/missed.txt --gcov-ignore-parse-errors $(BUILD)/coverage/obj \
		2>$(BUILD)/coverage/report/log || { cat $(BUILD)/coverage/report/log; exit 1; }
	@awk -F, -f tools/coverage/by_folder.awk $(BUILD)/coverage/report/files.csv
	@echo 'The lines that no test ran are in $(BUILD)/coverage/report/missed.txt'
