CFLAGS ?= -O2 -Wall -Wextra
# From an installed simctl, or else from the checkout that this folder is in.
RECORDER := $(shell pkg-config --cflags --libs simctl-recorder 2>/dev/null || \
	echo -I../../harness/include ../../build/lib/libsimctl-recorder.a -pthread -ldl -lm)
LINK = $(CC) -g -fno-eliminate-unused-debug-types -I. $(CPPFLAGS) $(CFLAGS) $(filter %.c,$^) \
	$(RECORDER) $(shell pkg-config --cflags --libs sdl2) -o $@

build/pong: main.c pong.c pong.h build/fields.c
	$(LINK) -DHAS_FIELDS

# A game that records by itself needs its fields' names compiled in. A first build gives them.
build/fields.c: build/first
	simctl layout --sim $< --include pong.h -o $@

build/first: main.c pong.c pong.h
	@mkdir -p build
	$(LINK)
