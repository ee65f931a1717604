#include "explore/rows.h"

#include <string.h>

size_t row_capacity(const struct header *match)
{
    return (size_t)match->players * (sizeof(uint32_t) + match->input_size);
}

uint32_t row_write(uint8_t *row, const simctl_input *inputs, uint32_t players)
{
    uint8_t *at = row;
    for (uint32_t seat = 0; seat < players; seat++) {
        const simctl_input *input = &inputs[seat];
        store_u32(at, input->absent ? ROW_ABSENT : input->size);
        at += sizeof(uint32_t);
        if (input->absent) continue;
        memcpy(at, input->data, input->size);
        at += input->size;
    }
    return (uint32_t)(at - row);
}

const uint8_t *row_read(const uint8_t *row, struct seats *seats, uint32_t players)
{
    for (uint32_t seat = 0; seat < players; seat++) {
        uint32_t size = load_u32(row);
        row += sizeof(uint32_t);
        if (size == ROW_ABSENT) {
            seats_vacate(seats, seat);
            continue;
        }
        seats_resize(seats, seat, size);
        memcpy(seats_slot(seats, seat), row, size);
        row += size;
    }
    return row;
}

bool row_skip(struct cursor *cursor, const struct header *match)
{
    for (uint32_t seat = 0; seat < match->players; seat++) {
        uint32_t size = cursor_u32(cursor);
        if (size == ROW_ABSENT) continue;
        if (match->variable_input ? size > match->input_size : size != match->input_size)
            return false;
        cursor_take(cursor, size);
    }
    return !cursor->overrun;
}
