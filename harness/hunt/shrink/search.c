#include "hunt/shrink/search.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "hunt/shrink/passes.h"

enum { TRIED_SLOTS = 1 << 18, FIRST_PATIENCE = 4 };

static bool is_over(struct search *search)
{
    if (clock_seconds() - search->started_s > search->time_s)
        search->shrinking->ran_out_of_time = true;
    return search->shrinking->ran_out_of_time || search->judge->trouble.verdict != VERDICT_PASS;
}

bool search_goes_on(struct search *search)
{
    if (search->vain_trials >= search->patience) search->was_cut_short = true;
    return search->vain_trials < search->patience && !is_over(search);
}

static void copy_tape(struct search *search, struct tape *to, const struct tape *from)
{
    /* No tape ever grows, so only the first copy can fail. */
    if (!tape_copy(to, from)) problem_set(&search->judge->trouble, VERDICT_ERROR, "out of memory");
}

static bool fails(struct search *search, size_t resume)
{
    struct judge *judge = search->judge;
    const struct tape *candidate = &search->candidate;
    uint64_t hash =
        hash_bytes_seeded(candidate->cells.data, candidate->cells.size, candidate->players);
    uint64_t *slot = &search->tried[hash % TRIED_SLOTS];
    if (*slot == hash || candidate->ticks == 0) return false;
    *slot = hash;
    if (judge->def->show_search)
        judge->def->show_search(judge->def->progress.context, search->shrinking);
    search->shrinking->trials++;
    search->vain_trials++;
    if (!search->is_careful) {
        search->shrinking->resumed += resume > 0;
        return judge_resumed(judge, candidate, resume);
    }
    /* What is at work here may be chance, so once is not enough. */
    for (int run = 0; run < 2; run++)
        if (!judge_afresh(judge, candidate)) return false;
    return true;
}

/* The candidate is the best up to row `resume`. */
static bool try_candidate(struct search *search, size_t resume)
{
    if (!fails(search, resume)) {
        copy_tape(search, &search->candidate, &search->best);
        return false;
    }
    tape_cut(&search->candidate, judge_rows_used(search->judge));
    copy_tape(search, &search->best, &search->candidate);
    search->shrinking->after = tape_size(&search->best, &search->judge->palette);
    search->improvements++;
    search->vain_trials = 0;
    return true;
}

bool search_try_cells(struct search *search, size_t from, size_t end, bool must_merge)
{
    const struct palette *palette = &search->judge->palette;
    const struct tape *best = &search->best;
    const uint32_t *old = tape_row(best, from);
    uint32_t *edited = tape_row(&search->candidate, from);
    size_t count = (end - from) * best->players;
    if (memcmp(old, edited, count * sizeof *old) == 0) return false;
    bool is_plainer = tape_changes(&search->candidate, palette, from, end + 1) + must_merge <=
                      tape_changes(best, palette, from, end + 1);
    for (size_t i = 0; is_plainer && i < count; i++)
        if (edited[i] != old[i])
            is_plainer = judge_accepts(search->judge, best->players, edited[i]);
    if (is_plainer) return try_candidate(search, from);
    memcpy(edited, old, count * sizeof *old);
    return false;
}

bool search_try_without_rows(struct search *search, size_t from, size_t end)
{
    struct tape *tape = &search->candidate;
    memmove(tape_row(tape, from), tape_row(tape, end),
            (tape->ticks - end) * tape->players * sizeof(uint32_t));
    tape_cut(tape, tape->ticks - (end - from));
    return try_candidate(search, from);
}

/* An input may name a seat, and so be one that no player could send in a smaller match. */
static bool stays_acceptable(struct search *search)
{
    struct judge *judge = search->judge;
    const struct tape *tape = &search->candidate;
    const uint32_t *cells = tape_row(tape, 0);
    struct buffer refused = {0};
    for (size_t i = 0; i < tape->ticks * tape->players; i++)
        if (!judge_accepts(judge, tape->players, cells[i]))
            buffer_append(&refused, &cells[i], sizeof *cells);
    /* One that was refused all along may be the very cause. */
    bool ok = !refused.failed;
    for (size_t i = 0; ok && i < BUFFER_COUNT(refused, uint32_t); i++)
        ok = !judge_accepts(judge, search->best.players, BUFFER_ITEMS(refused, uint32_t)[i]);
    buffer_free(&refused);
    return ok;
}

bool search_try_without_seat(struct search *search, uint32_t seat)
{
    struct tape *tape = &search->candidate;
    uint32_t *cells = tape_row(tape, 0);
    size_t kept = 0;
    for (size_t i = 0; i < tape->ticks * tape->players; i++)
        if (i % tape->players != seat) cells[kept++] = cells[i];
    tape->players--;
    tape_cut(tape, tape->ticks);
    if (stays_acceptable(search)) return try_candidate(search, 0);
    copy_tape(search, tape, &search->best);
    return false;
}

void search_distrust(struct search *search)
{
    copy_tape(search, &search->best, &search->confirmed);
    copy_tape(search, &search->candidate, &search->best);
    search->shrinking->after = tape_size(&search->best, &search->judge->palette);
    memset(search->tried, 0, TRIED_SLOTS * sizeof *search->tried);
    judge_forget(search->judge);
    search->is_careful = true;
    /* With trouble of simctl's own, it was never tried. */
    if (search->judge->trouble.verdict != VERDICT_PASS) return;
    result_note(&search->shrinking->result,
                "a failure that was found from a snapshot did not recur in a fresh process, so the "
                "search went on without snapshots");
}

/* A hang takes a whole timeout to confirm, so that is left to the end. */
static void confirm_round(struct search *search)
{
    if (search->is_careful || search->judge->wanted.is_hang) return;
    if (judge_afresh(search->judge, &search->best))
        copy_tape(search, &search->confirmed, &search->best);
    else
        search_distrust(search);
}

static bool begin(struct search *search)
{
    const struct shrink_def *def = search->judge->def;
    search->started_s = clock_seconds();
    search->time_s = def->time_s > 0 ? def->time_s : DEFAULT_SHRINK_S;
    search->shrinking->after = tape_size(&search->best, &search->judge->palette);
    search->tried = calloc(TRIED_SLOTS, sizeof *search->tried);
    return (search->tried && tape_copy(&search->candidate, &search->best) &&
            tape_copy(&search->confirmed, &search->best) && passes_prepare(search)) ||
           FAIL_MEMORY(&search->judge->trouble);
}

bool search_run(struct search *search)
{
    if (!search->tried && !begin(search)) return false;
    search->patience = FIRST_PATIENCE;
    for (bool more = true; more && !is_over(search);) {
        uint64_t before = search->improvements;
        search->was_cut_short = false;
        for (size_t i = 0; shrink_passes[i]; i++) {
            search->vain_trials = 0;
            shrink_passes[i](search);
        }
        if (search->improvements > before) confirm_round(search);
        more = search->improvements > before || search->was_cut_short;
        if (search->patience < UINT32_MAX) search->patience *= 2;
    }
    return search->judge->trouble.verdict == VERDICT_PASS;
}

void search_free(struct search *search)
{
    buffer_free(&search->best.cells);
    buffer_free(&search->candidate.cells);
    buffer_free(&search->confirmed.cells);
    buffer_free(&search->lanes);
    buffer_free(&search->input);
    free(search->tried);
}
