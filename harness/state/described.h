/* Gathers what a game's describe hook reports into an image.
 *
 * The image is by column: all values of one path lie together, and paths are sorted by name. So it
 * does not depend on the order of the game's calls, and a path can be left out. docs/format.md
 * gives its bytes.
 */
#ifndef STATE_DESCRIBED_H
#define STATE_DESCRIBED_H

#include <simctl/sim.h>

#include "state/column.h"
#include "state/layout.h"

struct described;

/* With `leave_out_new`, only paths given to described_expect get into the image. `ignore` is a list
 * of patterns, which must outlive it. */
struct described *described_new(bool leave_out_new, const char *ignore);
void described_free(struct described *described);

/* Pass the visitor to the game, then end. The image is valid until the next begin. */
simctl_visitor *described_begin(struct described *described, uint64_t tick);
const struct buffer *described_end(struct described *described, struct problem *problem);

/* Did the last state report each path once, in the image's order, and none that is left out? */
bool described_is_in_order(const struct described *described);

/* Has any value been reported, ever? */
bool described_has_values(const struct described *described);

/* Takes a recording's next path. Returns NULL if that is malformed. */
const struct column *described_expect(struct described *described, uint32_t parent, uint32_t type,
                                      const char *name, uint64_t tick, struct problem *problem);

/* Every path, parents first, in the order they became known. */
size_t described_count(const struct described *described);
struct column *described_column(const struct described *described, size_t index);

/* Gives an image its names, as a layout over the image's own bytes. The image is not trusted. */
bool described_layout(const uint8_t *image, size_t size, struct layout *layout,
                      struct problem *problem);

#endif
