#include "embed/backlog.h"

#include <stdlib.h>

struct slot *backlog_new_slot(struct backlog *backlog)
{
    struct slot *slot = backlog->spare;
    if (!slot) return calloc(1, sizeof *slot);
    backlog->spare = slot->older;
    return slot;
}

void backlog_recycle(struct backlog *backlog, struct slot *slot)
{
    slot->older = backlog->spare;
    backlog->spare = slot;
}

void backlog_rewind(struct backlog *backlog, uint64_t tick)
{
    while (backlog->newest->tick >= tick) {
        struct slot *dropped = backlog->newest;
        backlog->newest = dropped->older;
        backlog->newest->newer = NULL;
        backlog_recycle(backlog, dropped);
    }
}

void backlog_push(struct backlog *backlog, struct slot *slot)
{
    slot->older = backlog->newest;
    slot->newer = NULL;
    if (backlog->newest)
        backlog->newest->newer = slot;
    else
        backlog->written = backlog->confirmed = slot;
    backlog->newest = slot;
}

void backlog_advance(struct backlog *backlog)
{
    struct slot *oldest = backlog->written;
    backlog->written = oldest->newer;
    backlog->written->older = NULL;
    backlog_recycle(backlog, oldest);
}

static void free_slots(struct slot *slot)
{
    while (slot) {
        struct slot *older = slot->older;
        buffer_free(&slot->seats);
        buffer_free(&slot->bytes);
        buffer_free(&slot->image);
        buffer_free(&slot->columns);
        buffer_free(&slot->snapshot);
        free(slot);
        slot = older;
    }
}

void backlog_free(struct backlog *backlog)
{
    if (backlog->running) backlog_recycle(backlog, backlog->running);
    free_slots(backlog->newest);
    free_slots(backlog->spare);
}

bool slot_take_inputs(struct slot *slot, const simctl_input *seats, uint32_t players)
{
    slot->seats.size = slot->bytes.size = 0;
    if (!buffer_append(&slot->seats, seats, players * sizeof *seats)) return false;
    simctl_input *own = BUFFER_ITEMS(slot->seats, simctl_input);
    for (uint32_t seat = 0; seat < players; seat++) {
        if (own[seat].absent) own[seat].size = 0;
        if (!buffer_append(&slot->bytes, own[seat].data, own[seat].size)) return false;
    }
    const uint8_t *data = slot->bytes.data;
    for (uint32_t seat = 0; seat < players; data += own[seat++].size) own[seat].data = data;
    return true;
}

bool slot_take_image(struct slot *slot, const struct imager *imager)
{
    slot->hash = imager->hash;
    slot->image.size = slot->columns.size = 0;
    for (size_t i = 0; imager->described && i < described_count(imager->described); i++) {
        struct column *column = described_column(imager->described, i);
        /* Each file numbers its paths itself, by this. */
        if (column->number == 0) column->number = (uint32_t)i + 1;
        if (column->entries > 0) buffer_append(&slot->columns, &column, sizeof(void *));
    }
    return buffer_append(&slot->image, imager->image, imager->size) && !slot->columns.failed;
}
