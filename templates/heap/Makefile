# local.mk may say where simctl is on this machine.
-include local.mk
SIMCTL ?= simctl

CFLAGS ?= -O2 -Wall -Wextra
# simctl reads field names and source lines from the debug info.
MODULE_FLAGS := -g -fno-eliminate-unused-debug-types -fvisibility=hidden -shared -fPIC -Ivendor

.PHONY: check bless clean
build/game.so: $(wildcard *.c *.h) Makefile
	@mkdir -p build
	$(CC) $(MODULE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(filter %.c,$^) $(LDLIBS) -o $@

# Recorded once. Commit it: every later build has to play it out the same way.
replays/golden.simrec: | build/game.so
	@mkdir -p replays
	$(SIMCTL) record scenarios/match.json -o $@

check: build/game.so replays/golden.simrec
	$(SIMCTL) verify
	$(SIMCTL) check replays/golden.simrec

# After a change that is meant to alter how the game plays.
bless: build/game.so
	$(SIMCTL) verify replays --bless

clean:
	rm -rf build

# A recording of a run that failed must not become the golden one.
.DELETE_ON_ERROR:
