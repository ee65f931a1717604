# simctl-view: the command line again, with cli/viewer in place of cli/launch.c. It is built only
# where its libraries are.

VIEWER_PACKAGES := sdl2 SDL2_ttf fontconfig libpng
VIEWER_SOURCES := $(wildcard cli/viewer/*.c)
VIEWER_LIBRARIES := $(shell pkg-config --libs $(VIEWER_PACKAGES) 2>/dev/null)

ifneq ($(VIEWER_LIBRARIES),)
$(eval $(call stamp,$(BUILD)/viewer-sources,VIEWER_SOURCES))
all: $(BUILD)/simctl-view

# From an archive, it takes only what its own commands use.
$(BUILD)/libcli.a: $(call objects,$(filter-out cli/launch.c,$(CLI_SOURCES))) $(BUILD)/sources
	@rm -f $@
	@$(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/simctl-view: $(call objects,cli/main.c $(wildcard cli/view.c cli/play.c) $(VIEWER_SOURCES)) \
		$(BUILD)/libcli.a $(RUNTIME) $(BUILT_IN) $(BUILD)/viewer-sources
	@echo "  LINK  $@"
	@$(LINK) $(filter %.o %.a,$^) $(VIEWER_LIBRARIES) $(LIBRARIES) -o $@
endif

# The tests read screenshots.
$(BUILD)/tests: private LIBRARIES += -lpng
