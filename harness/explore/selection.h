/* What of an archive is kept, when it is saved or thinned. */
#ifndef EXPLORE_SELECTION_H
#define EXPLORE_SELECTION_H

#include "explore/archive.h"

struct selection {
    uint32_t node_count, cell_count; /* of the archive, when it was looked at */
    uint32_t *numbers;               /* each node's new one; 0 if it is dropped */
    struct buffer cells;
    uint32_t nodes_kept;
    uint64_t tape_size;
};

/* Each group keeps its newest `cells_per_group`, and the nodes that lead to those. It fails only
 * for lack of memory, and needs freeing then too. */
bool selection_make(struct selection *selection, struct archive *archive, uint32_t cells_per_group);
void selection_free(struct selection *selection);

#endif
