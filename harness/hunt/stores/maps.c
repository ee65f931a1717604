/* Reads the text of /proc/self/maps. */
#include <stdlib.h>
#include <string.h>

#include "hunt/stores/trap.h"

bool mapping_next(const char **text, struct mapping *mapping)
{
    const char *line = *text;
    const char *end = strchr(line, '\n');
    if (!end) return false;
    *text = end + 1;
    char *rest = NULL;
    mapping->span.start = pointer_to(strtoull(line, &rest, 16));
    mapping->span.end = pointer_to(strtoull(rest + 1, &rest, 16));
    mapping->is_code = strncmp(rest, " r-x", 4) == 0;
    mapping->is_data = strncmp(rest, " rw-", 4) == 0;
    return true;
}

bool mapping_at(const char *text, const void *address, struct mapping *mapping)
{
    const uint8_t *byte = address;
    while (mapping_next(&text, mapping))
        if (mapping->span.start <= byte && byte < mapping->span.end) return true;
    return false;
}
