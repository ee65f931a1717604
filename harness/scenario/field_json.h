/* Values that a file gives to fields: {"aim": {"x": 3}, "slots[1]": "ROCKET"}. */
#ifndef SCENARIO_FIELD_JSON_H
#define SCENARIO_FIELD_JSON_H

#include "format/json_check.h"
#include "state/path.h"

enum { LARGEST_SCALAR = 16 };

struct field_walk {
    const struct json_check *check;
    const struct layout *layout;
    /* Gets each field with the item that is meant for it: a scalar with any item, or an array of
     * chars with a string. Returns false, with the problem set, to stop. */
    bool (*visit)(struct field_walk *walk, const struct place *place, const cJSON *item);
    /* Where it is set, gets the paths that name nothing, which are otherwise a fault. */
    void (*missing)(struct field_walk *walk, const char *path, const cJSON *item);
    /* Where it is set, gets each list and its field, before the elements that both have are
     * visited. Otherwise a list may be shorter than its array, but not longer. */
    bool (*measure)(struct field_walk *walk, const struct place *place, const cJSON *list);
};

/* Pairs the values in an item with the fields of the layout's root. */
bool field_walk(struct field_walk *walk, const cJSON *item);

/* Stores an item in a scalar field that starts at `bytes`, if the field's type can hold it. */
bool field_from_json(const struct json_check *check, const struct layout *layout,
                     const struct field *field, const cJSON *item, uint8_t *bytes);

#endif
