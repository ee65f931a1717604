# local.mk may say where simctl is on this machine.
-include local.mk
SIMCTL ?= simctl

.PHONY: check bless
check: replays/golden.simrec
	$(SIMCTL) verify
	$(SIMCTL) check replays/golden.simrec

# Recorded once. Commit it: every later version has to play it out the same way.
replays/golden.simrec:
	@mkdir -p replays
	$(SIMCTL) record scenarios/match.json -o $@

# After a change that is meant to alter how the game plays, or any change to a required file.
bless:
	$(SIMCTL) verify replays --bless

# A recording of a run that failed must not become the golden one.
.DELETE_ON_ERROR:
