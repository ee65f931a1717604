/* A state as the rows of a tree that can be opened and searched. */
#ifndef SHOW_OUTLINE_H
#define SHOW_OUTLINE_H

#include "show/key_set.h"
#include "state/diff.h"

enum { SEARCH_SIZE = 96 };

/* Zeroed, all is closed. */
struct outline {
    struct buffer open; /* of char[PATH_SIZE] */
    /* Unless it is empty, the roots are the fields whose paths hold it, in any case. Indices that
     * it leaves out, or gives as [*], match any. */
    char search[SEARCH_SIZE];
};

struct outline_row {
    struct place place;
    uint32_t depth;
    uint32_t label; /* where its own part of the path begins */
    bool is_group, is_open;
};

struct outline_page {
    size_t first, capacity; /* which rows are wanted */
    struct outline_row *rows;
    const char *sought; /* a path, or NULL */

    size_t count, total;
    size_t sought_row; /* SIZE_MAX if it has none */
    bool is_cut;       /* a search gave up */
};

void outline_list(const struct outline *outline, const struct layout *layout,
                  struct outline_page *page);

void outline_toggle(struct outline *outline, const char *path);

/* Opens all that a field lies in. */
void outline_reveal(struct outline *outline, const char *path);

/* A set of paths, each with all that it lies in. */
void path_set_add(struct key_set *set, const char *path);
bool path_set_has(const struct key_set *set, const char *path);

/* A value; or for a group, as many of its first values as fit. */
void place_summary(struct view view, const struct place *place, bool with_names, char *text,
                   size_t capacity);

#endif
