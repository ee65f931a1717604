/* Where in a live state's memory the fields with given paths are. Child only. */
#ifndef HUNT_BISECT_HOMES_H
#define HUNT_BISECT_HOMES_H

#include "hunt/stores.h"
#include "run/instance.h"

enum moment { MOMENT_BEFORE, MOMENT_AFTER, MOMENT_COUNT };

enum { HOMES_KEPT = 2 * DIFFERENCES_KEPT };

/* One field at the start or the end of a tick. */
struct sighting {
    bool exists;
    const uint8_t *address; /* NULL if `describe` passes a copy on its stack */
    uint32_t size;
    uint8_t bytes[STORE_BYTES];
};

/* A scalar or a string. */
struct home {
    char path[PATH_SIZE];
    struct field field;
    struct sighting at[MOMENT_COUNT];
};

struct homes {
    uint32_t count;
    struct home items[HOMES_KEPT];
};

/* Sets each home's sighting at that moment, and adds homes that are new. A path that names a struct
 * or an array stands for its first few scalars. Failure is as in run/game.h. */
bool homes_locate(struct homes *homes, enum moment moment, const struct differences *fields,
                  const struct instance *instance);

/* What the first STORE_BYTES bytes of a home mean. */
struct value home_value(const struct home *home, enum moment moment, const uint8_t *bytes,
                        const struct instance *instance);

#endif
