/* Fields by name: units[812].target. */
#ifndef STATE_PATH_H
#define STATE_PATH_H

#include "state/layout.h"

enum { PATH_SIZE = 256 };

/* One field at one spot: an array's element is a different place at each index. */
struct place {
    uint32_t field;
    uint32_t offset; /* bytes from the start of the root */
    char path[PATH_SIZE];
};

/* Returns false to stop. */
typedef bool place_visit(void *context, const struct place *place);

/* Visits each field that a pattern names, and returns how many. A pattern is a path, in which `*`
 * may stand for a name or an index. An index that is left out means all: units.hp is units[*].hp.
 */
uint64_t path_select(const struct layout *layout, const char *pattern, place_visit *visit,
                     void *context);

/* For a pattern that names nothing: sets a message that says so, with a suggestion. */
void path_explain(const struct layout *layout, const char *pattern, enum verdict verdict,
                  struct problem *problem);

/* Finds the one field that a path names. The problem gets the given verdict. */
bool path_find(const struct layout *layout, const char *path, struct place *place,
               enum verdict verdict, struct problem *problem);

/* Visits each scalar at or under a place, in order. Returns false if the visitor stopped it. */
bool path_each_scalar(const struct layout *layout, const struct place *from, place_visit *visit,
                      void *context);

/* The places of a struct's or union's member, and of an array's element. */
struct place place_member(const struct layout *layout, const struct place *parent, uint32_t member);
struct place place_element(const struct layout *layout, const struct place *array, uint32_t index);

/* The place of a field that starts at this offset. PLACE_ANYWHERE gives units[*].target. */
#define PLACE_ANYWHERE UINT32_MAX
struct place place_of(const struct layout *layout, uint32_t field, uint32_t offset);

/* Finds the outermost field that starts at this offset and has this size; with a size of 0, the
 * outermost that is not an array. */
bool place_at(const struct layout *layout, uint32_t offset, uint32_t size, struct place *place);

/* Copies the next pattern of a comma-separated list, without spaces around it, and moves past it.
 * Returns false at the end of the list. */
bool path_list_next(const char **list, char pattern[PATH_SIZE]);

#endif
