# What a game with its own loop embeds: one generated C file, and the library made of it.
# Since its sources become one file, no two of them may have a static of the same name.

# The platform comes last, so that the macros of windows.h reach nothing else.
RECORDER_SOURCES := $(filter-out %/platform.c,$(filter %.c,$(CARRIED_HARNESS))) \
	$(filter %/platform.c,$(EMBED_FILES))
$(eval $(call stamp,$(BUILD)/recorder/list,RECORDER_SOURCES))

all: $(BUILD)/lib/simctl_recorder.c $(BUILD)/lib/libsimctl-recorder.a

$(BUILD)/recorder/names.h: $(call objects,$(RECORDER_SOURCES)) $(BUILD)/recorder/list
	@$(call prefix_symbols,simctl_embedded_)

$(BUILD)/lib/simctl_recorder.c: tools/join_sources.awk harness/embed/preamble.h \
		$(BUILD)/recorder/names.h $(BUILD)/carried/xxhash.h $(CARRIED_HARNESS)
	@mkdir -p $(@D)
	@{ cat harness/embed/preamble.h && echo '#ifndef SIMCTL_LINKED_DRIVER' && \
		awk -v xxhash=$(BUILD)/carried/xxhash.h -f $< $(BUILD)/recorder/names.h $(RECORDER_SOURCES) && \
		echo '#endif'; } >$@

ifdef COVERING
# The objects that are counted stand in for the one file. Their gcov allocates past a test's wrappers.
$(BUILD)/recorder/simctl_recorder.o: $(call objects,$(filter-out %/hash.c,$(RECORDER_SOURCES)) \
		tools/coverage/embedded.c)
	@mkdir -p $(@D)
	@$(CC) -O2 -fPIC -Iharness -c harness/base/hash.c -o $(@D)/hash.o
	@$(OBJCOPY) $(foreach name,malloc calloc realloc free,--redefine-sym $(name)=__libc_$(name)) \
		"$$($(CC) -print-file-name=libgcov.a)" $(@D)/libgcov.a
	@$(LD) -r --wrap=__gcov_exit $^ $(@D)/hash.o $(@D)/libgcov.a -o $@
	@$(OBJCOPY) --wildcard -G 'simctl_recorder_*' -G simctl_wants_playback -W _exit -G _exit $@
# The poison of `check` needs its tail calls.
$(call objects,harness/embed/calls.c): OWN_FLAGS += -O2 \
	-DUNCOUNTED='__attribute__((no_profile_instrument_function))'
else
# It is linked into other people's programs, so it takes none of the flags of simctl's own build.
RECORDER_CFLAGS ?= -O2 -g
$(BUILD)/recorder/simctl_recorder.o: $(BUILD)/lib/simctl_recorder.c $(CARRIED_HEADERS) $(BUILD)/settings
	@echo "  CC    $<"
	@$(CC) -std=c99 -pedantic -fPIC -fno-semantic-interposition -ffunction-sections \
		-DSIMCTL_PREBUILT -Iharness/include $(CPPFLAGS) $(RECORDER_CFLAGS) -Wall -Wextra $(WERROR) -c $< -o $@
endif

$(BUILD)/lib/libsimctl-recorder.a: $(BUILD)/recorder/simctl_recorder.o
	@rm -f $@
	@$(AR) qcs $@ $<
