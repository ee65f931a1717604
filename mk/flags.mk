# How everything is compiled.

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
INCLUDES := -Iharness -Iharness/include -Isim -I. -isystem /usr/include/libretro-common
DEFINES := -D_GNU_SOURCE
LIBRARIES := -ldw -lelf -lcjson -lxxhash -lminizip -lz -ldl -lm

# On x86, xxHash's own dispatcher picks the widest vectors at run time, and so do we.
ifeq ($(shell printf '\043include <xxh_x86dispatch.h>\nint main(void) { return !XXH3_64bits("", 0); }' \
	| $(CC) -x c - -lxxhash -o /dev/null 2>/dev/null && echo yes),yes)
DEFINES += -DSIMCTL_X86_DISPATCH
endif

STANDARD := -std=c11
# The same objects make the program, and the library that a game with its own loop loads.
RELOCATABLE := -fPIC -fno-semantic-interposition -ftls-model=initial-exec
COMPILE = $(CC) $(STANDARD) $(RELOCATABLE) $(INCLUDES) $(DEFINES) $(CPPFLAGS) $(CFLAGS) $(OWN_FLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)

# $(call stamp,FILE,VARIABLE) keeps a variable's text in a file that changes only when the text
# does, so that new flags, or a source file that is gone, rebuild what they should. make 4.3 at
# times leaves the last newline on what it reads, hence the strip.
define stamp
ifneq ($$(strip $$(file <$1)),$$(strip $$($2)))
$1: FORCE
endif
$1:
	@mkdir -p $$(@D) && printf '%s\n' '$$(subst ','\'',$$($2))' >$$@
endef

.PHONY: FORCE

SETTINGS := $(strip $(COMPILE) $(LINK) $(WERROR))
$(eval $(call stamp,$(BUILD)/settings,SETTINGS))

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

$(BUILD)/obj/%.o: %.c $(BUILD)/settings mk/flags.mk mk/program.mk
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(COMPILE) $(if $(filter tests/%,$<),-Wall,$(WARNINGS) $(WERROR)) -c $< -o $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

# A make that we start uses every core, unless the user chose a number.
SUBMAKE = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc 2>/dev/null || echo 2))
