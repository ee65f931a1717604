#include "explore/selection.h"

#include <stdlib.h>

static void keep_node(struct selection *selection, const struct archive *archive, uint32_t node)
{
    for (; node != ROOT_NODE && !selection->numbers[node]; node = archive->nodes[node].parent)
        selection->numbers[node] = 1;
}

bool selection_make(struct selection *selection, struct archive *archive, uint32_t cells_per_group)
{
    uint32_t kept[MOST_GROUPS] = {0};
    *selection = (struct selection){0};
    archive_lock(archive);
    selection->node_count = archive->node_count;
    selection->numbers = calloc(selection->node_count, sizeof(uint32_t));
    for (uint32_t i = archive->cells.count; selection->numbers && i-- > 0;) {
        const struct cell *cell = table_item(&archive->cells, i);
        if (kept[cell->group]++ >= cells_per_group) continue;
        keep_node(selection, archive, cell->node);
        buffer_append(&selection->cells, cell, sizeof *cell);
    }
    archive_unlock(archive);
    if (!selection->numbers || selection->cells.failed) return false;
    for (uint32_t i = 1; i < selection->node_count && cells_per_group > 0; i++) {
        const struct node *node = &archive->nodes[i];
        if (node->unseen && !node->dead_end) keep_node(selection, archive, i);
    }
    for (uint32_t i = 1; i < selection->node_count; i++) {
        if (!selection->numbers[i]) continue;
        selection->numbers[i] = ++selection->nodes_kept;
        selection->tape_size += archive->nodes[i].size;
    }
    selection->cell_count = (uint32_t)BUFFER_COUNT(selection->cells, struct cell);
    return true;
}

void selection_free(struct selection *selection)
{
    free(selection->numbers);
    buffer_free(&selection->cells);
}
