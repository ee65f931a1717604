/* The games and adapters that are compiled into simctl. */
#ifndef RUN_BUILTIN_H
#define RUN_BUILTIN_H

#include <simctl/sim.h>

struct builtin {
    const char *name;
    const simctl_sim_def *(*sim)(void);
};

/* NULL past the last. */
const struct builtin *builtin_at(size_t index);
const struct builtin *builtin_named(const char *name);

/* A built-in type's layout, as format/layout_codec.h encodes it. The build takes these from the
 * debug info (tools/embed_layouts.c), so that a stripped simctl has them. */
struct builtin_layout {
    const char *type_name; /* NULL ends the table */
    const unsigned char *bytes;
    size_t size;
};

extern const struct builtin_layout builtin_layouts[];

#endif
