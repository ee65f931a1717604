/* The passes over ticks and seats. Each works from front to back, so that a snapshot moves on. */
#include "hunt/shrink/passes.h"

#include <string.h>

enum { ALL_SEATS = -1 };
enum { LONG_MATCH_TICKS = 1024, MOST_SPLITS = 64, LONGEST_SLIDE = 12, MOST_TICKS_TO_SLIDE = 400 };

/* In how many ways to split `kept` ticks between a match's two ends. In a long match, where one
 * changed input changes all that follows, many short tries are worth more than one long one. */
static size_t count_splits(const struct search *search, size_t kept)
{
    size_t splits = 2;
    while (search->best.ticks >= LONG_MATCH_TICKS && splits < MOST_SPLITS &&
           splits < 4 * search->patience &&
           16 * splits * kept <= search->best.ticks * search->patience)
        splits *= 2;
    return splits;
}

/* What goes wrong mostly needs the last moments, and perhaps the first. A short match costs next to
 * nothing to try, so these come before all else, and use up no patience. */
static void keep_ends(struct search *search)
{
    for (size_t kept = 1; 2 * kept <= search->best.ticks; kept *= 2) {
        size_t splits = count_splits(search, kept);
        for (size_t i = 0; i < splits && search_goes_on(search); i++) {
            size_t head = kept * i / splits;
            if (search_try_without_rows(search, head, search->best.ticks - (kept - head))) return;
            search->vain_trials = 0;
        }
    }
}

static void drop_seats(struct search *search)
{
    for (uint32_t seat = search->best.players; seat-- > 0 && search_goes_on(search);)
        if (search->best.players > 1) search_try_without_seat(search, seat);
}

static size_t longest_stretch(const struct search *search)
{
    size_t length = 1;
    while (length < search->best.ticks) length *= 2;
    return length;
}

/* Without these rows, the tape is the same as without the ones just before. */
static bool repeats(const struct tape *tape, size_t from, size_t length, size_t step)
{
    return from >= step && memcmp(tape_row(tape, from - step), tape_row(tape, from - step + length),
                                  step * tape->players * sizeof(uint32_t)) == 0;
}

static void drop_stretches(struct search *search, size_t length, size_t step)
{
    bool follows_vain = false;
    for (size_t from = 0; from + length < search->best.ticks && search_goes_on(search);) {
        bool dropped = !(follows_vain && repeats(&search->best, from, length, step)) &&
                       search_try_without_rows(search, from, from + length);
        follows_vain = !dropped;
        if (!dropped) from += step;
    }
}

static void drop_ticks(struct search *search)
{
    for (size_t length = longest_stretch(search) / 2; length > 0; length /= 2)
        drop_stretches(search, length, length);
}

/* A game that acts on every nth tick lets only whole periods go. */
static void drop_odd_stretches(struct search *search)
{
    if (search->best.ticks > MOST_TICKS_TO_SLIDE) return;
    for (size_t length = LONGEST_SLIDE; length > 1; length--) drop_stretches(search, length, 1);
}

enum filling {
    FILL_REST,   /* whoever is there presses nothing */
    FILL_HELD,   /* the input before the stretch goes on */
    FILL_AHEAD,  /* the input after it comes early */
    FILL_ABSENT, /* the seat is empty */
    FILL_SEATED  /* the seat is taken */
};

static uint32_t filled_cell(const struct tape *tape, enum filling filling, size_t from, size_t end,
                            uint32_t seat, uint32_t cell)
{
    switch (filling) {
    case FILL_REST: return cell == CELL_ABSENT ? cell : CELL_REST;
    case FILL_HELD: return tape_row(tape, from ? from - 1 : 0)[seat];
    case FILL_AHEAD: return tape_row(tape, end < tape->ticks ? end : end - 1)[seat];
    case FILL_ABSENT: return CELL_ABSENT;
    default: return cell == CELL_ABSENT ? CELL_REST : cell;
    }
}

static void try_filling(struct search *search, enum filling filling, int only_seat, size_t from,
                        size_t end)
{
    const struct tape *best = &search->best;
    if (end > best->ticks) end = best->ticks;
    for (uint32_t seat = 0; seat < best->players; seat++) {
        if (only_seat != ALL_SEATS && (int)seat != only_seat) continue;
        for (size_t row = from; row < end; row++)
            tape_row(&search->candidate, row)[seat] =
                filled_cell(best, filling, from, end, seat, tape_row(best, row)[seat]);
    }
    search_try_cells(search, from, end, filling != FILL_REST && filling != FILL_ABSENT);
}

static void fill_stretches(struct search *search, enum filling filling)
{
    for (size_t length = longest_stretch(search); length > 0; length /= 2) {
        for (size_t from = 0; from < search->best.ticks; from += length) {
            for (int seat = ALL_SEATS; seat < (int)search->best.players; seat++) {
                if (!search_goes_on(search) || from >= search->best.ticks) break;
                try_filling(search, filling, seat, from, from + length);
            }
            if (!search_goes_on(search)) return;
        }
    }
}

static void release_presses(struct search *search)
{
    fill_stretches(search, FILL_REST);
}

static void hold_presses(struct search *search)
{
    fill_stretches(search, FILL_HELD);
}

static void advance_presses(struct search *search)
{
    fill_stretches(search, FILL_AHEAD);
}

/* A seat that cannot go may still stay empty; or else be taken throughout. */
static void settle_seats(struct search *search)
{
    for (int seat = 0; seat < (int)search->best.players && search_goes_on(search); seat++) {
        if (search->best.players > 1) try_filling(search, FILL_ABSENT, seat, 0, search->best.ticks);
        try_filling(search, FILL_SEATED, seat, 0, search->best.ticks);
    }
}

void (*const shrink_passes[])(struct search *search) = {
    keep_ends,    drop_seats,      release_presses,  drop_ticks,         clear_fields, settle_seats,
    hold_presses, advance_presses, simplify_presses, drop_odd_stretches, NULL};
