# simctl's build. `make help` lists the targets; mk/ has the rules.

BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy

ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

include mk/flags.mk mk/program.mk
include $(filter-out mk/flags.mk mk/program.mk,$(sort $(wildcard mk/*.mk)))

.PHONY: help demo test test-all test-platforms soak coverage bench lint clean

help:
	@echo 'make           build $(BUILD)/simctl; installs nothing'
	@echo 'make install   into PREFIX (/usr/local), under DESTDIR if that is set; also uninstall'
	@echo 'make deb       build a Debian package in $(BUILD)'
	@echo 'make demo      install what is missing, build, record a match and replay it'
	@echo "make test      install what is missing, build and run the tests; FILTER='suite/*' picks some"
	@echo 'make test-all  the same, and then the tests that need cross compilers and emulators'
	@echo 'make soak      the tests, with their full counts of seeds and ticks'
	@echo 'make coverage  the tests, and which lines they ran, by folder'
	@echo 'make bench     measure speed, as ratios to baselines; BENCH=replay picks one'
	@echo 'make fuzz      libFuzzer on our own parsers; fuzz-brief is the short, seeded run'
	@echo 'make lint      formatting, clang-tidy, shellcheck and strict warnings'
	@echo 'make sanitize  the tests under ASan and UBSan; sanitize-brief leaves out the long ones'
	@echo 'make clean     remove $(BUILD)'

# These run make again, since what has just been installed changes how the build is set up.
demo:
	@ci/setup.sh build
	@$(MAKE) $(SUBMAKE) all
	$(BUILD)/simctl record --sim derelict --players 4 --ticks 36000 -o $(BUILD)/demo.simrec
	$(BUILD)/simctl replay $(BUILD)/demo.simrec

test:
	@ci/setup.sh build test
	@$(MAKE) $(SUBMAKE) run-tests

test-all: test
	@$(MAKE) --no-print-directory test-platforms

test-platforms:
	@ci/setup.sh platforms
	@$(MAKE) $(SUBMAKE) run-platform-tests

soak:
	@SIMCTL_SOAK=1 $(MAKE) --no-print-directory test

coverage:
	@ci/setup.sh build test coverage
	@$(MAKE) $(SUBMAKE) run-coverage

bench:
	@ci/setup.sh build test bench
	@$(MAKE) $(SUBMAKE) run-bench

lint:
	@ci/setup.sh build test lint
	@$(MAKE) $(SUBMAKE) run-lint

clean:
	rm -rf $(BUILD)
