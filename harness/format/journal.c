#include "format/journal.h"

#include <string.h>

#include "base/hash.h"

enum { MOST_THINNINGS = 31 };

/* A killed process has made its stores in program order, so only the compiler needs holding back.
 */
static void keep_store_order(void)
{
#ifdef __GNUC__
    __asm__ __volatile__("" ::: "memory");
#endif
}

/* The rows' check is a sum of parts, so that a part can be checked or dropped on its own. */
static uint64_t inputs_check(const struct journal *journal, const struct order *order,
                             struct row_mark row, uint32_t size)
{
    const uint32_t *shapes = &journal->shapes[row.ticks * order->players];
    return hash_bytes_seeded(journal->bytes + row.bytes, size,
                             hash_bytes(shapes, order->players * sizeof *shapes) + row.ticks);
}

static uint64_t hash_check(const struct journal *journal, const struct order *order, uint32_t row)
{
    uint64_t hash = load_u64(journal->hashes[row]);
    return order->has_sums ? hash_bytes_seeded(journal->sums[row], SUMS_SIZE, hash) : hash;
}

static uint64_t index_check(const struct journal *journal, const struct progress *progress)
{
    if (progress->index_count == 0) return 0;
    return hash_bytes(journal_index(journal, progress),
                      progress->index_count * sizeof(struct index_item));
}

void journal_add_inputs(struct journal *journal, struct progress *progress,
                        const simctl_input *inputs)
{
    struct row_mark row = progress->held;
    uint32_t *shapes = &journal->shapes[row.ticks * progress->order.players];
    uint32_t size = 0;
    for (uint32_t seat = 0; seat < progress->order.players; seat++) {
        const simctl_input *input = &inputs[seat];
        shapes[seat] = input->absent ? 0 : input->size + 1;
        if (input->absent || input->size == 0) continue;
        memcpy(journal->bytes + row.bytes + size, input->data, input->size);
        size += input->size;
    }
    progress->last = row;
    progress->held = (struct row_mark){row.ticks + 1, row.bytes + size};
    progress->last_check = inputs_check(journal, &progress->order, row, size);
    progress->rows_check += progress->last_check;
}

void journal_add_hash(struct journal *journal, struct progress *progress, uint64_t hash,
                      const uint8_t *sums)
{
    uint32_t row = progress->hashed_ticks++;
    store_u64(journal->hashes[row], hash);
    if (progress->order.has_sums) memcpy(journal->sums[row], sums, SUMS_SIZE);
    progress->rows_check += hash_check(journal, &progress->order, row);
}

void journal_add_keyframe(struct journal *journal, struct progress *progress,
                          struct index_item item)
{
    if (progress->keyframes++ % ((uint32_t)1 << progress->thinnings) != 0) return;
    if (progress->index_count == INDEX_CAPACITY) {
        const struct index_item *full = journal_index(journal, progress);
        progress->thinnings++;
        progress->index_count /= 2;
        for (size_t i = 0; i < progress->index_count; i++)
            journal->indexes[progress->thinnings % 2][i] = full[2 * i];
    }
    journal->indexes[progress->thinnings % 2][progress->index_count++] = item;
    progress->index_check = index_check(journal, progress);
}

void journal_drop_hashed(struct progress *progress)
{
    if (progress->hashed_ticks < progress->held.ticks) {
        progress->written = progress->last;
        progress->rows_check = progress->last_check;
        return;
    }
    progress->written = progress->held = progress->last = (struct row_mark){0, 0};
    progress->hashed_ticks = 0;
    progress->rows_check = 0;
}

void journal_publish(struct journal *journal, const struct progress *progress)
{
    uint32_t idle = (journal->current + 1) % 2;
    journal->copies[idle].progress = *progress;
    journal->copies[idle].check = hash_bytes(progress, sizeof *progress);
    keep_store_order();
    journal->current = idle;
    keep_store_order();
}

bool journal_load(const struct journal *journal, struct progress *progress)
{
    uint32_t current = journal->current;
    if (current > 1) return false;
    *progress = journal->copies[current].progress;
    return journal->copies[current].check == hash_bytes(progress, sizeof *progress);
}

static bool is_in_bounds(const struct progress *progress)
{
    const struct order *order = &progress->order;
    uint32_t unhashed = order->stage == STAGE_IN_TICK;
    return order->players >= 1 && order->players <= MAX_PLAYERS &&
           order->input_size <= MAX_INPUT_SIZE && progress->held.ticks <= BLOCK_TICKS &&
           progress->hashed_ticks <= progress->held.ticks &&
           progress->hashed_ticks + unhashed == progress->held.ticks &&
           progress->written.ticks <= progress->hashed_ticks &&
           progress->written.bytes < BLOCK_BYTES && progress->index_count <= INDEX_CAPACITY &&
           progress->thinnings <= MOST_THINNINGS;
}

bool journal_is_intact(const struct journal *journal, const struct progress *progress)
{
    if (!is_in_bounds(progress)) return false;
    const struct order *order = &progress->order;
    uint64_t check = 0;
    for (struct row_mark row = progress->written; row.ticks < progress->held.ticks; row.ticks++) {
        uint32_t size = 0;
        for (uint32_t seat = 0; seat < order->players; seat++) {
            uint32_t shape = journal->shapes[row.ticks * order->players + seat];
            if (!shape_is_valid(order, shape)) return false;
            size += shape_size(shape);
        }
        if (row.bytes >= BLOCK_BYTES) return false;
        check += inputs_check(journal, order, row, size);
        if (row.ticks < progress->hashed_ticks) check += hash_check(journal, order, row.ticks);
        row.bytes += size;
    }
    return check == progress->rows_check && index_check(journal, progress) == progress->index_check;
}
