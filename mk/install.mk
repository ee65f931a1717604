# Installing and packaging: see docs/install.md. packaging/install.sh has the list of files.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*SIMCTL_VERSION "\(.*\)"/\1/p' harness/base/version.h)

# The peer protocols, as a game links them: position-independent, with no library besides libc, and
# with every symbol that is not the header's made local.
NET_LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/obj/shipped/%.o,$(wildcard harness/net/*.c) \
	harness/base/buffer.c harness/base/hash.c)

$(BUILD)/obj/shipped/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	@$(CC) -std=c99 -Iharness -Iharness/include $(CPPFLAGS) $(CFLAGS) -fPIC -fno-lto -MMD -MP -c $< -o $@

$(BUILD)/lib/libsimctl-net.a: $(NET_LIBRARY_OBJECTS) $(BUILD)/sources
	@mkdir -p $(@D) && rm -f $@
	@$(LD) -r $(filter %.o,$^) -o $(BUILD)/obj/shipped/simctl_net.o
	@$(OBJCOPY) --wildcard --keep-global-symbol='simctl_net_*' --keep-global-symbol='__x86.*' \
		$(BUILD)/obj/shipped/simctl_net.o
	@$(AR) qcs $@ $(BUILD)/obj/shipped/simctl_net.o

# All is built by plain `make`, so that `sudo make install` leaves nothing of root's in the tree.
all: $(if $(findstring -fsanitize,$(CFLAGS)),,$(BUILD)/lib/libsimctl-net.a)

# By way of the environment, so that a folder may have any name.
export PREFIX DESTDIR BINDIR INCLUDEDIR LIBDIR DATADIR

.PHONY: install uninstall deb
install: all $(BUILD)/lib/libsimctl-net.a
	@packaging/install.sh install '$(BUILD)' $(VERSION)

uninstall:
	@packaging/install.sh uninstall '$(BUILD)' $(VERSION)

deb: all $(BUILD)/lib/libsimctl-net.a
	@packaging/deb.sh '$(BUILD)' $(VERSION) "$${DEB_DIR:-$(BUILD)}"
