#include "gate/places.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "intake/delivery.h"

static int compare_places(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool places_is_repeat(struct places *places, const char *name)
{
    char file[PATH_MAX];
    char folder[PATH_MAX];
    char *place = NULL;
    delivery_split(name, file);
    char *slash = strrchr(file, '/');
    size_t base = slash ? (size_t)(slash + 1 - file) : 0;
    text_copy(file + base, sizeof file - base, ".");
    if (!realpath(file, folder)) text_copy(folder, sizeof folder, file);
    if (asprintf(&place, "%s/%s", folder, name + base) < 0) return false;
    char **known = tsearch(place, &places->tree, compare_places);
    if (known && *known == place) return false;
    free(place);
    return known != NULL;
}

void places_free(struct places *places)
{
    tdestroy(places->tree, free);
    places->tree = NULL;
}
