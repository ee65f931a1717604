/* An array with something for each tick of a match, which costs no memory for its length.
 *
 * It is a scratch file, mapped. Whoever walks through it gives back the pages behind them, which
 * stay valid: they come from the file again if they are needed. A child started later shares it.
 */
#ifndef RUN_SCROLL_H
#define RUN_SCROLL_H

#include "os/output.h"

/* Zeroed is empty. */
struct scroll {
    uint8_t *bytes;
    size_t size;
    int file;
};

#define SCROLL_ITEMS(scroll, type) ((type *)(void *)(scroll).bytes)

enum { SCROLL_WINDOW = 64 << 10 };

/* Of zeros, and writable. `size` is not 0. */
bool scroll_open(struct scroll *scroll, size_t size, struct problem *problem);

/* The first bytes of a file that is open, to read. The scroll has a descriptor of its own. */
bool scroll_of_file(struct scroll *scroll, int file, size_t size, struct problem *problem);

/* For a program that this process starts: the one before, and the other in there, on its copy. */
void scroll_bequeath(const struct scroll *scroll);
bool scroll_inherit(struct scroll *scroll, bool is_writable, struct problem *problem);

void scroll_give_back(const struct scroll *scroll, size_t from, size_t to);

/* Says that a walk has gone from one offset to a later one. */
static inline void scroll_advance(const struct scroll *scroll, size_t from, size_t to)
{
    if (from / SCROLL_WINDOW < to / SCROLL_WINDOW) scroll_give_back(scroll, from, to);
}

void scroll_close(struct scroll *scroll);

#endif
