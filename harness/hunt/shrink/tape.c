#include "hunt/shrink/tape.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "format/writer.h"

bool swatch_is_text(const struct swatch *swatch)
{
    for (uint32_t i = 0; i < swatch->size; i++)
        if (swatch->bytes[i] < ' ' || swatch->bytes[i] > '~') return false;
    return true;
}

static uint32_t *find_slot(const struct palette *palette, const void *bytes, uint32_t size)
{
    for (size_t at = hash_bytes(bytes, size);; at++) {
        uint32_t *slot = &palette->slots[at & (palette->slot_count - 1)];
        const struct swatch *swatch = palette_swatch(palette, *slot);
        if (*slot == CELL_ABSENT ||
            (swatch->size == size && memcmp(swatch->bytes, bytes, size) == 0))
            return slot;
    }
}

static bool grow_slots(struct palette *palette)
{
    uint32_t *old = palette->slots;
    size_t old_count = palette->slot_count;
    size_t count = old_count ? 2 * old_count : 256;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots) return false;
    palette->slots = slots;
    palette->slot_count = count;
    for (size_t i = 0; i < old_count; i++) {
        const struct swatch *swatch = palette_swatch(palette, old[i]);
        if (old[i] != CELL_ABSENT) *find_slot(palette, swatch->bytes, swatch->size) = old[i];
    }
    free(old);
    return true;
}

uint32_t palette_cell(struct palette *palette, const void *bytes, uint32_t size)
{
    if (2 * palette->count >= palette->slot_count && !grow_slots(palette)) return CELL_ABSENT;
    uint32_t *slot = find_slot(palette, bytes, size);
    size_t offset = palette->swatches.size;
    size_t room = sizeof(struct swatch) + (size + 3) / 4 * 4;
    if (*slot != CELL_ABSENT || offset + room > MOST_PALETTE_SIZE) return *slot;
    struct swatch *swatch = buffer_append_zeros(&palette->swatches, room);
    if (!swatch) return CELL_ABSENT;
    swatch->size = size;
    memcpy(swatch->bytes, bytes, size);
    palette->count++;
    return *slot = (uint32_t)offset;
}

void palette_free(struct palette *palette)
{
    header_free(&palette->header);
    buffer_free(&palette->keyframe);
    buffer_free(&palette->swatches);
    free(palette->slots);
    memset(palette, 0, sizeof *palette);
}

static bool open_palette(struct palette *palette, const struct header *header)
{
    uint32_t size = header->variable_input ? 0 : header->input_size;
    void *zeros = calloc(1, (size_t)size + 1);
    bool ok = zeros && header_copy(&palette->header, header) &&
              buffer_append_zeros(&palette->swatches, CELL_REST) &&
              palette_cell(palette, zeros, size) == CELL_REST;
    free(zeros);
    return ok;
}

static bool add_row(struct tape *tape, struct palette *palette, const simctl_input *inputs,
                    struct problem *problem)
{
    if ((tape->ticks + 1) * tape->players > MOST_CELLS)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "the recording is too long to shrink: ticks times players may be at most %d",
                    MOST_CELLS);
    uint32_t *row = buffer_append_zeros(&tape->cells, tape->players * sizeof *row);
    if (!row) return FAIL_MEMORY(problem);
    tape->ticks++;
    for (uint32_t seat = 0; inputs && seat < tape->players; seat++) {
        if (inputs[seat].absent) continue;
        row[seat] = palette_cell(palette, inputs[seat].data, inputs[seat].size);
        if (row[seat] == CELL_ABSENT)
            return FAIL(
                problem, VERDICT_UNUSABLE,
                "the recording is too large to shrink: its different inputs take over 1 GiB");
    }
    return true;
}

static bool read_entries(struct tape *tape, struct palette *palette, struct recording *recording,
                         struct problem *problem)
{
    struct problem trouble = {0};
    const struct entry *entry = NULL;
    while ((entry = recording_next(recording, &trouble)) != NULL && entry->kind != ENTRY_END) {
        if (entry->kind == ENTRY_START) palette->start_tick = entry->tick;
        if (entry->kind == ENTRY_TICK && !add_row(tape, palette, entry->inputs, problem))
            return false;
        if (entry->kind != ENTRY_KEYFRAME || tape->ticks > 0 || palette->start_tick == 0) continue;
        if (!recording_unpack(recording, &trouble)) break;
        palette->keyframe.size = 0;
        if (!buffer_append(&palette->keyframe, entry->data, entry->size))
            return FAIL_MEMORY(problem);
    }
    if (trouble.verdict != VERDICT_PASS && trouble.verdict != VERDICT_TRUNCATED) {
        *problem = trouble;
        return false;
    }
    /* A match that fails before its first tick still needs one, to be a recording. */
    return tape->ticks > 0 || add_row(tape, palette, NULL, problem);
}

bool tape_read(struct tape *tape, struct palette *palette, const struct kept_recording *file,
               struct problem *problem)
{
    struct recording recording;
    if (!recording_reopen(&recording, file, problem)) return false;
    tape->players = recording.header->players;
    bool ok = (open_palette(palette, recording.header) || FAIL_MEMORY(problem)) &&
              read_entries(tape, palette, &recording, problem);
    recording_close(&recording);
    return ok;
}

void seats_fill(struct seats *seats, const uint32_t *row, uint32_t players, const uint8_t *swatches)
{
    for (uint32_t seat = 0; seat < players; seat++) {
        const struct swatch *swatch = (const void *)(swatches + row[seat]);
        if (row[seat] == CELL_ABSENT) {
            seats_vacate(seats, seat);
            continue;
        }
        seats_resize(seats, seat, swatch->size);
        memcpy(seats_slot(seats, seat), swatch->bytes, swatch->size);
    }
}

static bool write_entries(const struct tape *tape, const struct palette *palette,
                          struct writer *writer, struct seats *seats, struct problem *problem)
{
    struct entry entry = {.kind = ENTRY_START, .tick = palette->start_tick, .hashed = true};
    struct entry keyframe = {.kind = ENTRY_KEYFRAME,
                             .tick = entry.tick,
                             .data = palette->keyframe.data,
                             .size = palette->keyframe.size};
    bool ok = writer_put(writer, &entry, problem) &&
              (entry.tick == 0 || writer_put(writer, &keyframe, problem));
    entry.kind = ENTRY_TICK;
    entry.inputs = seats->inputs;
    for (size_t row = 0; ok && row < tape->ticks; row++) {
        seats_fill(seats, tape_row(tape, row), tape->players, palette->swatches.data);
        entry.tick++;
        ok = writer_put(writer, &entry, problem);
    }
    return ok && writer_put(writer, &(struct entry){.kind = ENTRY_END}, problem);
}

bool tape_write(const struct tape *tape, const struct palette *palette,
                const struct buffer *content, struct sink sink, struct problem *problem)
{
    struct header header = palette->header;
    struct entry embedded = {.kind = ENTRY_CONTENT, .data = content->data, .size = content->size};
    struct seats seats;
    header.players = tape->players;
    header.has_sums = false;
    struct writer *writer = writer_open(&(struct writer_def){.sink = sink}, &header, problem);
    if (!writer) return false;
    bool ok = (seats_init(&seats, &header) || FAIL_MEMORY(problem)) &&
              (content->size == 0 || writer_put(writer, &embedded, problem)) &&
              write_entries(tape, palette, writer, &seats, problem);
    seats_free(&seats);
    writer_free(writer);
    return ok;
}

bool tape_copy(struct tape *copy, const struct tape *tape)
{
    copy->players = tape->players;
    copy->ticks = tape->ticks;
    copy->cells.size = 0;
    return buffer_append(&copy->cells, tape->cells.data, tape->cells.size);
}

void tape_cut(struct tape *tape, size_t ticks)
{
    if (ticks < tape->ticks) tape->ticks = ticks;
    tape->cells.size = tape->ticks * tape->players * sizeof(uint32_t);
}

size_t tape_press_length(const struct tape *tape, size_t row, uint32_t seat)
{
    uint32_t cell = tape_row(tape, row)[seat];
    size_t length = 0;
    if (cell <= CELL_REST || (row > 0 && tape_row(tape, row - 1)[seat] == cell)) return 0;
    while (row + length < tape->ticks && tape_row(tape, row + length)[seat] == cell) length++;
    return length;
}

uint64_t tape_changes(const struct tape *tape, const struct palette *palette, size_t from,
                      size_t end)
{
    uint64_t changes = 0;
    for (size_t row = from; row < end && row < tape->ticks; row++) {
        for (uint32_t seat = 0; seat < tape->players; seat++) {
            uint32_t cell = tape_row(tape, row)[seat];
            uint32_t before = row > 0               ? tape_row(tape, row - 1)[seat]
                              : cell == CELL_ABSENT ? CELL_ABSENT
                                                    : CELL_REST;
            if (palette->header.variable_input)
                changes += cell > CELL_REST || (cell == CELL_ABSENT) != (before == CELL_ABSENT);
            else
                changes += cell != before;
        }
    }
    return changes;
}

struct shrink_size tape_size(const struct tape *tape, const struct palette *palette)
{
    return (struct shrink_size){tape->ticks, tape->players,
                                tape_changes(tape, palette, 0, tape->ticks)};
}
