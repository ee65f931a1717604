#include "explore/trim.h"

#include <stdlib.h>

#include "explore/rows.h"

enum { MOST_TRIALS = 48 };

struct trimming {
    const struct search *search;
    const struct bug *bug;
    const char *pass;
    double deadline_s;
    uint32_t trials;
    struct buffer *rows;
    uint64_t ticks;
    struct testimony testimony;
};

static size_t offset_of_row(const struct trimming *trimming, uint64_t row)
{
    struct cursor cursor = {trimming->rows->data, trimming->rows->size, false};
    for (; row > 0 && cursor.left > 0; row--) row_skip(&cursor, &trimming->search->match);
    return trimming->rows->size - cursor.left;
}

static bool has_time(const struct trimming *trimming)
{
    return trimming->trials < MOST_TRIALS && clock_seconds() < trimming->deadline_s;
}

static bool still_shows(struct trimming *trimming, const struct buffer *rows)
{
    struct testimony *testimony = &trimming->testimony;
    struct output draft = {0};
    struct problem ignored;
    trimming->trials++;
    testimony->count = 0;
    if (!rows->failed && draft_write(trimming->search, rows, &draft, &ignored))
        witness_check(trimming->search, draft.path, trimming->bug->side, trimming->pass, testimony);
    output_close(&draft);
    for (uint32_t i = 0; i < testimony->count; i++)
        if (bugs_are_alike(&testimony->bugs[i], trimming->bug)) return true;
    return false;
}

static bool cut(struct trimming *trimming, uint64_t first, uint64_t count)
{
    struct buffer *rows = trimming->rows;
    struct buffer rest = {0};
    if (first >= trimming->ticks) return false;
    if (count > trimming->ticks - first) count = trimming->ticks - first;
    if (count == trimming->ticks) return false;
    size_t end = offset_of_row(trimming, first + count);
    buffer_append(&rest, rows->data, offset_of_row(trimming, first));
    buffer_append(&rest, rows->data + end, rows->size - end);
    bool shows = still_shows(trimming, &rest);
    buffer_free(shows ? rows : &rest);
    if (!shows) return false;
    *rows = rest;
    trimming->ticks -= count;
    return true;
}

void trim_rows(const struct search *search, const struct bug *bug, const char *pass,
               uint64_t last_tick, double time_s, struct buffer *rows)
{
    struct trimming *trimming = calloc(1, sizeof *trimming);
    if (!trimming) return;
    trimming->search = search;
    trimming->bug = bug;
    trimming->pass = pass;
    trimming->deadline_s = clock_seconds() + time_s;
    trimming->rows = rows;
    for (struct cursor cursor = {rows->data, rows->size, false}; cursor.left > 0; trimming->ticks++)
        row_skip(&cursor, &search->match);
    /* A rollback may need some ticks after the bad one to come back from. */
    for (uint64_t spare = 0; last_tick + spare < trimming->ticks && has_time(trimming);
         spare = 4 * spare + 1)
        cut(trimming, last_tick + spare, UINT64_MAX);
    for (uint64_t length = trimming->ticks / 2; length > 0; length /= 2)
        for (uint64_t first = 0; first < trimming->ticks && has_time(trimming);)
            if (!cut(trimming, first, length)) first += length;
    free(trimming);
}
