#include "explore/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/limits.h"
#include "explore/coverage.h"
#include "explore/post.h"
#include "explore/rows.h"
#include "explore/selection.h"
#include "explore/trait.h"
#include "format/header_codec.h"

static const char magic[8] = "SIMFUZZ\n";

enum { NODE_UNSEEN = 1, CHECKSUM_SIZE = 8, MOST_EXPONENT = 1100 };

static void put_real(struct buffer *out, double real)
{
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    buffer_put_u64(out, bits);
}

static double take_real(struct cursor *cursor)
{
    uint64_t bits = cursor_u64(cursor);
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static void put_nodes(struct buffer *out, const struct archive *archive,
                      const struct selection *selection)
{
    buffer_put_u32(out, selection->nodes_kept);
    for (uint32_t i = 1; i < selection->node_count; i++) {
        const struct node *node = &archive->nodes[i];
        if (!selection->numbers[i]) continue;
        buffer_put_u32(out, selection->numbers[node->parent]);
        buffer_put_u32(out, node->unseen ? NODE_UNSEEN : 0);
        buffer_put_u32(out, node->size);
        buffer_append(out, archive->tape + node->offset, node->size);
    }
}

static void put_cells(struct buffer *out, const struct archive *archive,
                      const struct selection *selection)
{
    uint32_t group_count = archive->groups.count;
    buffer_put_u32(out, group_count);
    for (uint32_t i = 0; i < group_count; i++) {
        const struct group *group = table_item(&archive->groups, i);
        buffer_put_u64(out, group->key);
        buffer_put_u32(out, group->dry_picks);
    }
    buffer_put_u32(out, selection->cell_count);
    for (uint32_t i = selection->cell_count; i-- > 0;) {
        const struct cell *cell = BUFFER_ITEMS(selection->cells, struct cell) + i;
        buffer_put_u64(out, cell->key);
        buffer_put_u32(out, selection->numbers[cell->node]);
        buffer_put_u32(out, cell->group);
        buffer_put_u32(out, cell->effort);
        buffer_put_u32(out, cell->visits);
        buffer_put_u32(out, cell->moves_tried);
    }
}

static void put_traits(struct buffer *out, const struct archive *archive)
{
    uint32_t count = archive->traits.count;
    buffer_put_u64(out, archive->studied_ticks);
    buffer_put_u64(out, archive->idle_ticks);
    buffer_put_u32(out, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct trait *trait = table_item(&archive->traits, i);
        const uint32_t words[] = {trait->flags,           trait->lively_changes,
                                  trait->changes,         trait->jumps,
                                  trait->stamps,          trait->ups,
                                  trait->downs,           (uint32_t)trait->step,
                                  (uint32_t)trait->grain, (uint32_t)trait->echo_score,
                                  trait->idle_changes};
        buffer_put_u64(out, trait->key);
        buffer_put_u64(out, trait->values_seen);
        put_real(out, trait->low);
        put_real(out, trait->high);
        for (size_t k = 0; k < sizeof words / sizeof *words; k++) buffer_put_u32(out, words[k]);
    }
}

static void put_moves(struct buffer *out, const struct repertoire *repertoire)
{
    uint32_t count = repertoire->count;
    buffer_put_u32(out, count);
    for (const struct move *move = repertoire->moves; move < repertoire->moves + count; move++) {
        buffer_put_u32(out, move->seat);
        buffer_put_u32(out, move->is_guess);
        buffer_put_u32(out, move->vain_tries[MESH_GRID]);
        buffer_put_u32(out, move->vain_tries[MESH_FINE]);
        buffer_put_u32(out, move->size);
        buffer_append(out, move->input, move->size);
    }
    for (uint32_t ticks = 1; ticks <= SLOWEST_MOVE_TICKS; ticks++)
        buffer_put_u32(out, repertoire->effects_after[ticks]);
}

static void put_code(struct buffer *out, const struct archive *archive)
{
    for (uint32_t point = 0; archive->coverage > 0 && point < CODE_POINTS; point++) {
        if (!archive->code_seen[point]) continue;
        buffer_put_u32(out, point);
        buffer_put_u32(out, archive->code_seen[point]);
    }
}

bool store_pack(struct archive *archive, const struct header *match, uint32_t cells_per_group,
                struct buffer *out, struct problem *problem)
{
    struct selection selection;
    struct buffer header = {0};
    bool ok = (selection_make(&selection, archive, cells_per_group) || FAIL_MEMORY(problem)) &&
              header_encode(match, &header, problem);
    if (ok) {
        buffer_append(out, magic, sizeof magic);
        buffer_put_u32(out, STORE_VERSION);
        buffer_put_u32(out, (uint32_t)header.size);
        buffer_append(out, header.data, header.size);
        buffer_put_u64(out, archive->earlier_ticks);
        buffer_put_u64(out, archive->states);
        put_nodes(out, archive, &selection);
        put_cells(out, archive, &selection);
        put_traits(out, archive);
        put_moves(out, &archive->repertoire);
        put_code(out, archive);
        buffer_put_u64(out, hash_bytes(out->data, out->size));
    }
    ok = ok && (!out->failed || FAIL_MEMORY(problem));
    buffer_free(&header);
    selection_free(&selection);
    return ok;
}

static bool is_damaged(struct problem *problem)
{
    return FAIL(problem, VERDICT_UNUSABLE, "it is damaged");
}

/* Returns a cursor at what follows the header. */
static struct cursor past_header(const struct buffer *bytes, struct buffer *header)
{
    struct cursor cursor = {bytes->data, bytes->size - CHECKSUM_SIZE, false};
    cursor_take(&cursor, sizeof magic + sizeof(uint32_t));
    header->size = cursor_u32(&cursor);
    header->data = (uint8_t *)cursor_take(&cursor, header->size);
    return cursor;
}

bool store_match(const struct buffer *bytes, struct header *match, struct problem *problem)
{
    memset(match, 0, sizeof *match);
    if (bytes->size < sizeof magic + sizeof(uint32_t) + CHECKSUM_SIZE ||
        memcmp(bytes->data, magic, sizeof magic) != 0)
        return FAIL(problem, VERDICT_UNUSABLE, "it is not the state of a search");
    uint32_t version = load_u32(bytes->data + sizeof magic);
    if (version != STORE_VERSION)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "it is of version %" PRIu32 ", and this simctl reads version %d", version,
                    STORE_VERSION);
    size_t size = bytes->size - CHECKSUM_SIZE;
    struct buffer header = {0};
    if (hash_bytes(bytes->data, size) != load_u64(bytes->data + size) ||
        past_header(bytes, &header).overrun)
        return is_damaged(problem);
    return header_decode(&header, match, problem);
}

/* A node is one trip at most. */
static bool measure_rows(struct node *node, const uint8_t *rows, const struct header *match)
{
    struct cursor cursor = {rows, node->size, false};
    for (uint32_t ticks = 0; cursor.left > 0; ticks++) {
        node->last_row = (uint32_t)(cursor.at - rows);
        if (ticks == LONGEST_TRIP || node->last_row >= TRAIL_SIZE || node->depth++ == MAX_TICKS ||
            !row_skip(&cursor, match))
            return false;
    }
    return node->size > 0;
}

/* Parents come first, so if memory is less than it was, the nodes that fit are a whole tree. */
static bool take_nodes(struct cursor *cursor, const struct header *match, bool another_build,
                       struct archive *archive)
{
    for (uint32_t number = 1, count = cursor_u32(cursor); number <= count; number++) {
        struct node node = {.parent = cursor_u32(cursor)};
        node.unseen = cursor_u32(cursor) & NODE_UNSEEN || another_build;
        node.size = cursor_u32(cursor);
        const uint8_t *rows = cursor_take(cursor, node.size);
        if (!rows || node.parent >= number) return false;
        if (archive->is_full) continue;
        node.depth = archive->nodes[node.parent].depth;
        if (!measure_rows(&node, rows, match)) return false;
        archive_add_node(archive, node, rows);
    }
    return true;
}

static bool take_cells(struct cursor *cursor, struct archive *archive)
{
    uint32_t group_count = cursor_u32(cursor);
    for (uint32_t i = 0; i < group_count && !cursor->overrun; i++) {
        struct group group = {.key = cursor_u64(cursor)};
        group.dry_picks = cursor_u32(cursor);
        table_add(&archive->groups, &group);
    }
    for (uint32_t left = cursor_u32(cursor); left > 0 && !cursor->overrun; left--) {
        struct cell cell = {.key = cursor_u64(cursor)};
        cell.node = cursor_u32(cursor);
        cell.group = cursor_u32(cursor);
        cell.effort = cursor_u32(cursor);
        cell.visits = cursor_u32(cursor);
        cell.moves_tried = cursor_u32(cursor);
        cell.renewal_effort = cell.effort;
        if (cell.group >= archive->groups.count) return false;
        if (cell.node < archive->node_count && table_add(&archive->cells, &cell))
            ((struct group *)table_item(&archive->groups, cell.group))->size++;
    }
    return archive->groups.count == group_count;
}

static bool take_traits(struct cursor *cursor, struct archive *archive)
{
    archive->studied_ticks = cursor_u64(cursor);
    archive->idle_ticks = cursor_u64(cursor);
    for (uint32_t left = cursor_u32(cursor); left > 0 && !cursor->overrun; left--) {
        struct trait trait = {.key = cursor_u64(cursor)};
        uint32_t *const words[] = {&trait.flags, &trait.lively_changes, &trait.changes,
                                   &trait.jumps, &trait.stamps,         &trait.ups,
                                   &trait.downs};
        trait.values_seen = cursor_u64(cursor);
        trait.low = take_real(cursor);
        trait.high = take_real(cursor);
        for (size_t k = 0; k < sizeof words / sizeof *words; k++) *words[k] = cursor_u32(cursor);
        trait.step = (int32_t)cursor_u32(cursor);
        trait.grain = (int32_t)cursor_u32(cursor);
        trait.echo_score = (int32_t)cursor_u32(cursor);
        trait.idle_changes = cursor_u32(cursor);
        if (llabs(trait.step) > MOST_EXPONENT || llabs(trait.grain) > MOST_EXPONENT) return false;
        table_add(&archive->traits, &trait);
    }
    return true;
}

static bool take_moves(struct cursor *cursor, const struct header *match,
                       struct repertoire *repertoire)
{
    uint32_t count = cursor_u32(cursor);
    if (count > MOST_MOVES) return false;
    for (struct move *move = repertoire->moves; move < repertoire->moves + count; move++) {
        move->seat = cursor_u32(cursor);
        move->is_guess = cursor_u32(cursor) != 0;
        move->vain_tries[MESH_GRID] = cursor_u32(cursor);
        move->vain_tries[MESH_FINE] = cursor_u32(cursor);
        move->size = cursor_u32(cursor);
        const uint8_t *input = cursor_take(cursor, move->size);
        bool fits = match->variable_input ? move->size <= match->input_size
                                          : move->size == match->input_size;
        if (!input || !fits || move->size > LONGEST_MOVE || move->seat >= match->players)
            return false;
        memcpy(move->input, input, move->size);
    }
    repertoire->count = count;
    for (uint32_t ticks = 1; ticks <= SLOWEST_MOVE_TICKS; ticks++)
        repertoire->effects_after[ticks] = cursor_u32(cursor);
    return true;
}

static bool take_code(struct cursor *cursor, struct archive *archive)
{
    while (cursor->left > 0 && !cursor->overrun) {
        uint32_t point = cursor_u32(cursor);
        if (point >= CODE_POINTS) return false;
        archive->code_seen[point] = (uint16_t)cursor_u32(cursor);
        archive->coverage++;
    }
    return true;
}

bool store_unpack(const struct buffer *bytes, const struct header *match, bool another_build,
                  struct archive *archive, struct problem *problem)
{
    struct buffer header = {0};
    struct cursor cursor = past_header(bytes, &header);
    archive->earlier_ticks = cursor_u64(&cursor);
    archive->states = cursor_u64(&cursor);
    if (another_build) archive->states = 0;
    bool ok = take_nodes(&cursor, match, another_build, archive) &&
              (another_build ||
               (take_cells(&cursor, archive) && take_traits(&cursor, archive) &&
                take_moves(&cursor, match, &archive->repertoire) && take_code(&cursor, archive)));
    return (ok && !cursor.overrun) || is_damaged(problem);
}

bool store_make_room(struct archive *archive, const struct header *match, struct problem *problem)
{
    uint32_t cells_per_group = archive->cells.count;
    for (bool fits = false; !fits && cells_per_group > 0;) {
        struct selection selection;
        bool selected = selection_make(&selection, archive, cells_per_group /= 2);
        fits = selection.nodes_kept < archive->node_capacity / 2 &&
               selection.tape_size < archive->tape_capacity / 2 &&
               selection.cell_count < archive->cells.capacity / 2;
        selection_free(&selection);
        if (!selected) return FAIL_MEMORY(problem);
    }
    struct buffer bytes = {0};
    bool ok = store_pack(archive, match, cells_per_group, &bytes, problem);
    if (ok) archive_clear(archive);
    ok = ok && store_unpack(&bytes, match, false, archive, problem);
    buffer_free(&bytes);
    return ok;
}
