#include "format/seats.h"

#include <stdlib.h>
#include <string.h>

enum { SEAT_ALIGNMENT = 64 };

bool seats_init(struct seats *seats, const struct header *header)
{
    seats->slot_size = (size_t)(header->input_size / SEAT_ALIGNMENT + 1) * SEAT_ALIGNMENT;
    seats->absent_size = header->variable_input ? 0 : header->input_size;
    seats->inputs = calloc(header->players, sizeof *seats->inputs);
    seats->allocation = calloc(header->players * seats->slot_size + SEAT_ALIGNMENT, 1);
    if (!seats->inputs || !seats->allocation) return false;
    seats->slots = (uint8_t *)seats->allocation + SEAT_ALIGNMENT -
                   (uintptr_t)seats->allocation % SEAT_ALIGNMENT;
    for (uint32_t seat = 0; seat < header->players; seat++)
        seats->inputs[seat] = (simctl_input){
            .data = seats_slot(seats, seat), .size = seats->absent_size, .absent = true};
    return true;
}

void seats_free(struct seats *seats)
{
    free(seats->inputs);
    free(seats->allocation);
    memset(seats, 0, sizeof *seats);
}

void seats_vacate(struct seats *seats, uint32_t seat)
{
    simctl_input *input = &seats->inputs[seat];
    if (input->absent) return;
    memset(seats_slot(seats, seat), 0, input->size);
    input->size = seats->absent_size;
    input->absent = true;
}

void seats_resize(struct seats *seats, uint32_t seat, uint32_t size)
{
    simctl_input *input = &seats->inputs[seat];
    if (size < input->size) memset(seats_slot(seats, seat) + size, 0, input->size - size);
    input->size = size;
    input->absent = false;
}
