CFLAGS ?= -O2 -g -Wall -Wextra -ffp-contract=off

build/systems.so: physics.c components.h
	@mkdir -p build
	$(CC) $(CPPFLAGS) $(CFLAGS) -shared -fPIC $< -o $@
