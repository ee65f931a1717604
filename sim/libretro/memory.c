#include "memory.h"

#include <stdlib.h>

struct core_region {
    const uint8_t *bytes;
    size_t size;
};

static bool is_ram(const struct retro_memory_descriptor *area, uint64_t required_flags)
{
    return area->ptr && area->len > 0 && !(area->flags & RETRO_MEMDESC_CONST) &&
           (area->flags & required_flags) == required_flags;
}

static bool is_mirror(const struct core_memory *memory, struct core_region region)
{
    for (size_t i = 0; i < memory->count; i++) {
        uintptr_t start = (uintptr_t)memory->regions[i].bytes;
        if ((uintptr_t)region.bytes >= start &&
            (uintptr_t)region.bytes + region.size <= start + memory->regions[i].size)
            return true;
    }
    return false;
}

static void add_regions(struct core_memory *memory, const struct retro_memory_map *map,
                        uint64_t required_flags)
{
    for (unsigned i = 0; i < map->num_descriptors; i++) {
        const struct retro_memory_descriptor *area = &map->descriptors[i];
        if (!is_ram(area, required_flags)) continue;
        struct core_region region = {(const uint8_t *)area->ptr + area->offset, area->len};
        if (!is_mirror(memory, region)) memory->regions[memory->count++] = region;
    }
}

bool core_memory_map(struct core_memory *memory, const struct retro_memory_map *map)
{
    core_memory_free(memory);
    memory->regions = calloc((size_t)map->num_descriptors + 1, sizeof *memory->regions);
    if (!memory->regions) return false;
    add_regions(memory, map, RETRO_MEMDESC_SYSTEM_RAM);
    /* Many cores do not say which part is system RAM. */
    if (memory->count == 0) add_regions(memory, map, 0);
    return true;
}

void core_memory_free(struct core_memory *memory)
{
    free(memory->regions);
    *memory = (struct core_memory){0};
}

/* Asked for each time, since loading a save state may move it. */
static struct core_region system_ram(const struct core_library *library)
{
    const uint8_t *bytes = library->get_memory_data(RETRO_MEMORY_SYSTEM_RAM);
    size_t size = bytes ? library->get_memory_size(RETRO_MEMORY_SYSTEM_RAM) : 0;
    return (struct core_region){bytes, size};
}

bool core_memory_exists(const struct core_memory *memory, const struct core_library *library)
{
    return system_ram(library).size > 0 || memory->count > 0;
}

void core_memory_describe(const struct core_memory *memory, const struct core_library *library,
                          simctl_visitor *visitor)
{
    struct core_region ram = system_ram(library);
    if (ram.size > 0) {
        visitor->values(visitor, "ram", SIMCTL_U8, ram.bytes, ram.size);
        return;
    }
    for (size_t i = 0; i < memory->count; i++) {
        const struct core_region *region = &memory->regions[i];
        visitor->enter(visitor, "regions", (int64_t)i);
        visitor->values(visitor, "ram", SIMCTL_U8, region->bytes, region->size);
        visitor->leave(visitor);
    }
}
