# local.mk may say where simctl is on this machine.
-include local.mk
SIMCTL ?= simctl

CFLAGS ?= -O2 -Wall -Wextra
# simctl reads field names and source lines from the debug info.
COMPILE = $(CC) -g -fno-eliminate-unused-debug-types -Ivendor -I. $(CPPFLAGS) $(CFLAGS)
LINK = $(COMPILE) $(LDFLAGS) $(filter %.c %.o,$^) -pthread -ldl -lm $(LDLIBS) -o $@
GAME := $(wildcard *.c *.h) build/recorder.o Makefile

.PHONY: check bless clean
build/game: $(GAME) build/fields.c
	$(LINK) -DHAS_FIELDS

# A game that records by itself needs its fields' names compiled in. A first build gives them.
build/fields.c: build/first
	$(SIMCTL) layout --sim $< --include game.h -o $@

build/first: $(GAME)
	$(LINK)

build/recorder.o: vendor/simctl_recorder.c
	@mkdir -p build
	$(COMPILE) -c $< -o $@

# Recorded once. Commit it: every later build has to play it out the same way.
replays/golden.simrec: | build/game
	@mkdir -p replays
	$(SIMCTL) record scenarios/match.json -o $@

check: build/game replays/golden.simrec
	$(SIMCTL) verify
	$(SIMCTL) check replays/golden.simrec

# After a change that is meant to alter how the game plays.
bless: build/game
	$(SIMCTL) verify replays --bless

clean:
	rm -rf build

# A recording of a run that failed must not become the golden one.
.DELETE_ON_ERROR:
