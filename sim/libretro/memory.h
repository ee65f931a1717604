/* The emulated machine's RAM, which is the state that is compared. Save states are not: many hold
 * the time of day, or bytes that were never set. */
#ifndef LIBRETRO_MEMORY_H
#define LIBRETRO_MEMORY_H

#include <simctl/sim.h>

#include "library.h"

/* The RAM in a core's memory map, without mirrors. */
struct core_memory {
    struct core_region *regions;
    size_t count;
};

bool core_memory_map(struct core_memory *memory, const struct retro_memory_map *map);
void core_memory_free(struct core_memory *memory);

bool core_memory_exists(const struct core_memory *memory, const struct core_library *library);
void core_memory_describe(const struct core_memory *memory, const struct core_library *library,
                          simctl_visitor *visitor);

#endif
