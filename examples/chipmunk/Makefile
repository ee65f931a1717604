CFLAGS ?= -O2 -Wall -Wextra -ffp-contract=off
# From an installed simctl, or else from the checkout that this folder is in.
SIMCTL_CFLAGS := $(shell pkg-config --cflags simctl 2>/dev/null || \
	echo -I../../harness/include -g -fno-eliminate-unused-debug-types -fvisibility=hidden)

build/crates.so build/desync.so: game.c
	@mkdir -p build
	$(CC) $(SIMCTL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -shared -fPIC $< -lchipmunk -lm -o $@

build/desync.so: CPPFLAGS += -DDESYNC
