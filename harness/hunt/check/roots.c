/* A program's older allocations are the C library's, and cannot be listed. So all memory that no
 * file backs is taken to be in use, and a leak may be missed but none is made up. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hunt/check/heap.h"
#include "hunt/check/probes.h"
#include "run/program/inside.h"

enum { PAGES_AT_ONCE = 4096 };

/* Anything larger is only reserved, like a sanitizer's shadow. */
#define LARGEST_MAPPING ((uint64_t)64 << 30)

static void find_own_data(void *context, const loaded_object *object)
{
    static char own_variable;
    struct span data = object_data(object);
    if ((uintptr_t)&own_variable - (uintptr_t)data.start < data.size)
        *(struct span *)context = data;
}

/* Pages that were never touched are not made to exist. */
static void mark_from_pages(uint8_t *start, const uint8_t *end, struct span own_data,
                            struct buffer *marked)
{
    size_t page_size = (size_t)getpagesize();
    unsigned char is_present[PAGES_AT_ONCE];
    while (start < end) {
        size_t count = (size_t)(end - start) / page_size;
        if (count > PAGES_AT_ONCE) count = PAGES_AT_ONCE;
        if (mincore(start, count * page_size, is_present) != 0) return;
        for (size_t i = 0; i < count; i++, start += page_size) {
            bool is_own = (uintptr_t)start - (uintptr_t)own_data.start < own_data.size;
            if (is_present[i] & 1 && !is_own && !heap_owns(start))
                heap_mark((struct span){start, page_size}, marked);
        }
    }
}

void roots_mark(const struct inside *inside, struct buffer *marked)
{
    struct span own_data = {0};
    char line[PATH_MAX + 128];
    uintptr_t own_frame = (uintptr_t)__builtin_frame_address(0);
    uintptr_t game_frame = (uintptr_t)inside_game_frame(inside);
    uintptr_t own_stack_end = (uintptr_t)inside_end(inside);
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return;
    objects_each(find_own_data, &own_data);
    while (fgets(line, sizeof line, maps)) {
        char *rest = line;
        uintptr_t start = (uintptr_t)strtoumax(rest, &rest, 16);
        uintptr_t end = (uintptr_t)strtoumax(rest + 1, &rest, 16);
        if (strncmp(rest, " rw-p", strlen(" rw-p")) != 0 || strchr(rest, '/')) continue;
        if (game_frame - start < end - start) {
            heap_mark((struct span){(uint8_t *)game_frame, end - game_frame}, marked);
            continue;
        }
        /* The trial's own stack begins a mapping, which may go on into a neighbour's memory. */
        if (own_frame - start < end - start) start = own_stack_end;
        if (end - start <= LARGEST_MAPPING)
            mark_from_pages((uint8_t *)start, (uint8_t *)end, own_data, marked);
    }
    fclose(maps);
}
