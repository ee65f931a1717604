# The network profiles are compiled in, so that an installed simctl knows them by name.

NETWORKS := $(sort $(wildcard scenarios/networks/*.json))

$(BUILD)/network_profiles.c: $(NETWORKS) scenarios/networks mk/net.mk
	@mkdir -p $(@D)
	@{ echo '#include "netsim/network.h"'; echo 'const struct network_profile network_profiles[] = {'; \
	for file in $(NETWORKS); do \
		echo "{\"$$(basename $$file .json)\", (const unsigned char[]){"; \
		od -An -v -tu1 $$file | sed 's/[0-9][0-9]*/&,/g'; \
		echo "}, $$(wc -c <$$file)},"; \
	done; echo '{0}};'; } >$@

$(BUILD)/network_profiles.o: $(BUILD)/network_profiles.c harness/netsim/network.h $(BUILD)/settings
	@$(COMPILE) -c $< -o $@

$(BUILD)/libharness.a: $(BUILD)/network_profiles.o

# What a game ships must build as plain C99.
.PHONY: lint-net
run-lint: lint-net
lint-net:
	@$(CC) -std=c99 -pedantic -Iharness -Iharness/include $(WARNINGS) -Werror -fsyntax-only \
		$(wildcard harness/net/*.c)
