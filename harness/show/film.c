#include "show/film.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"

#define EMPTY_SEAT UINT32_MAX
#define MAX_HELD_BYTES ((size_t)2040 << 20)

enum { MAX_MARKS = 1 << 16 };

bool film_open(struct film *film, const char *path, struct problem *problem)
{
    memset(film, 0, sizeof *film);
    return recording_keep(&film->file, path, problem);
}

bool film_stage(const struct film *film, struct stage *stage, const char *sim, const char *content,
                struct problem *problem)
{
    return stage_for_kept(stage, &film->file, sim, content, false, problem);
}

static void add_mark(struct film *film, enum mark_kind kind, uint64_t tick, const char *text)
{
    if (BUFFER_COUNT(film->marks, struct mark) >= MAX_MARKS) return;
    const struct mark mark = {kind, tick, text_clone(text)};
    if (!mark.text || !buffer_append(&film->marks, &mark, sizeof mark)) free(mark.text);
    film->text_bytes += strlen(text);
}

static void add_tick(struct film *film, const struct entry *entry, bool *absent)
{
    size_t row = film->inputs.size;
    buffer_append(&film->rows, &row, sizeof row);
    for (uint32_t seat = 0; seat < film->header.players; seat++) {
        const simctl_input *input = &entry->inputs[seat];
        uint32_t size = input->absent ? EMPTY_SEAT : input->size;
        buffer_append(&film->inputs, &size, sizeof size);
        if (!input->absent) buffer_append(&film->inputs, input->data, size);
        if (row > 0 && absent[seat] != input->absent) {
            char text[32];
            snprintf(text, sizeof text, "seat %" PRIu32 " %s", seat,
                     input->absent ? "leaves" : "joins");
            add_mark(film, input->absent ? MARK_LEAVE : MARK_JOIN, entry->tick, text);
        }
        absent[seat] = input->absent;
    }
    if (entry->hashed) buffer_append(&film->hashes, &entry->hash, sizeof entry->hash);
    film->last_tick = entry->tick;
}

static bool read_entries(struct film *film, struct recording *recording, struct problem *problem)
{
    bool absent[MAX_PLAYERS] = {false};
    struct problem unheard;
    const struct entry *entry = NULL;
    while ((entry = recording_next(recording, &unheard)) != NULL && entry->kind != ENTRY_END) {
        if (entry->kind == ENTRY_START) {
            film->first_tick = film->last_tick = entry->tick;
            buffer_append(&film->hashes, &entry->hash, sizeof entry->hash);
        }
        if (entry->kind == ENTRY_TICK) add_tick(film, entry, absent);
        if (entry->kind == ENTRY_NOTE) add_mark(film, MARK_NOTE, entry->tick, entry->text);
        if (entry->kind == ENTRY_KEYFRAME && recording_unpack(recording, &unheard))
            shelf_add(&film->keyframes, entry->tick, entry->data, entry->size);
        if (film->inputs.size + film->rows.size + film->hashes.size + film->text_bytes >
            MAX_HELD_BYTES)
            return FAIL(problem, VERDICT_UNUSABLE,
                        "%s has more inputs and notes than the 2 GiB that can be held for seeking",
                        kept_recording_name(&film->file));
    }
    return !(film->inputs.failed || film->rows.failed || film->hashes.failed) ||
           FAIL_MEMORY(problem);
}

bool film_read(struct film *film, struct problem *problem)
{
    struct recording recording = {0};
    bool ok = recording_reopen(&recording, &film->file, problem) &&
              (header_copy(&film->header, recording.header) || FAIL_MEMORY(problem)) &&
              shelf_open(&film->keyframes, problem) && read_entries(film, &recording, problem);
    recording_close(&recording);
    return ok;
}

const simctl_input *film_inputs(const struct film *film, uint64_t tick, struct seats *seats)
{
    const uint8_t *at =
        film->inputs.data + BUFFER_ITEMS(film->rows, size_t)[tick - film->first_tick - 1];
    for (uint32_t seat = 0; seat < film->header.players; seat++) {
        uint32_t size = 0;
        memcpy(&size, at, sizeof size);
        at += sizeof size;
        if (size == EMPTY_SEAT) {
            seats_vacate(seats, seat);
            continue;
        }
        seats_resize(seats, seat, size);
        memcpy(seats_slot(seats, seat), at, size);
        at += size;
    }
    return seats->inputs;
}

bool film_hash(const struct film *film, uint64_t tick, uint64_t *hash)
{
    if (tick - film->first_tick >= BUFFER_COUNT(film->hashes, uint64_t)) return false;
    *hash = BUFFER_ITEMS(film->hashes, uint64_t)[tick - film->first_tick];
    return true;
}

void film_free(struct film *film)
{
    recording_release(&film->file);
    header_free(&film->header);
    buffer_free(&film->hashes);
    buffer_free(&film->rows);
    buffer_free(&film->inputs);
    for (size_t i = 0; i < BUFFER_COUNT(film->marks, struct mark); i++)
        free(BUFFER_ITEMS(film->marks, struct mark)[i].text);
    buffer_free(&film->marks);
    shelf_close(&film->keyframes);
}
