#include "hunt/check/carry.h"

#include <string.h>

#include "base/hash.h"
#include "hunt/check/heap.h"
#include "run/sanitizer.h"

enum { WORLD_CHANGE_SIZE = 64 };

/* Its bytes follow it. */
struct piece {
    size_t suspect, size;
    uint8_t *start; /* NULL for a variable, which another process may have elsewhere */
    bool is_block;
};

/* Where the survey's objects are in this process. */
struct places {
    const struct survey *survey;
    uintptr_t bases[OBJECTS_KEPT];
    uint8_t *thread_data[OBJECTS_KEPT];
    bool is_loaded[OBJECTS_KEPT];
};

static void place_object(void *context, const loaded_object *object)
{
    struct places *places = context;
    for (uint32_t i = 0; i < places->survey->object_count; i++) {
        const struct game_object *kept = &places->survey->objects[i];
        if (strcmp(kept->is_program ? "" : kept->path, object->dlpi_name) != 0) continue;
        if (places->is_loaded[i]) continue;
        places->is_loaded[i] = true;
        places->bases[i] = object->dlpi_addr;
        places->thread_data[i] = object_thread_data(object).start;
    }
}

static struct places find_places(const struct trial_def *def)
{
    struct places places = {.survey = def->plan->survey};
    objects_each(place_object, &places);
    return places;
}

static struct span variable_span(const struct places *places, const struct suspect *suspect)
{
    uint8_t *thread_data = places->thread_data[suspect->object];
    if (!places->is_loaded[suspect->object] || (suspect->is_thread_local && !thread_data))
        return (struct span){0};
    return (struct span){suspect->is_thread_local
                             ? thread_data + suspect->address
                             : (uint8_t *)(places->bases[suspect->object] + suspect->address),
                         suspect->size};
}

struct span variable_locate(const struct trial_def *def, const struct suspect *suspect)
{
    struct places places = find_places(def);
    return variable_span(&places, suspect);
}

/* ASan keeps gaps between a module's variables, and its memcpy and memcmp abort on touching one. */
__attribute__((no_sanitize_address)) static void copy_bytes(void *to, const void *from, size_t size)
{
    if (!sanitizer_has_asan()) {
        memcpy(to, from, size);
        return;
    }
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)to)[i] = ((const volatile uint8_t *)from)[i];
}

__attribute__((no_sanitize_address)) static bool same_bytes(const void *a, const uint8_t *b,
                                                            size_t size)
{
    if (!sanitizer_has_asan()) return memcmp(a, b, size) == 0;
    size_t same = 0;
    while (same < size && ((const volatile uint8_t *)a)[same] == b[same]) same++;
    return same == size;
}

static void add_piece(struct buffer *out, struct piece piece, const void *bytes)
{
    buffer_append(out, &piece, sizeof piece);
    void *room = buffer_extend(out, piece.size);
    if (room) copy_bytes(room, bytes, piece.size);
}

/* Marks what the roots lead to, and copies it if the suspect is carried. A block that is copied is
 * never freed again, so it can always be put back. */
static void add_blocks(const struct trial_def *def, size_t suspect, struct span roots,
                       struct buffer *marked, struct buffer *out)
{
    size_t first = BUFFER_COUNT(*marked, struct block *);
    heap_mark(roots, marked);
    if (!def->conditions.carried[suspect]) return;
    for (size_t i = first; i < BUFFER_COUNT(*marked, struct block *); i++) {
        struct block *block = BUFFER_ITEMS(*marked, struct block *)[i];
        block->is_pinned = true;
        block->is_marked = false;
        add_piece(out, (struct piece){suspect, block->offset + block->size, (uint8_t *)block, true},
                  block);
        block->is_marked = true;
    }
}

void carry_take(const struct trial_def *def, const void *world, struct span state,
                struct buffer *out)
{
    const struct plan *plan = def->plan;
    const bool *carried = def->conditions.carried;
    out->size = 0;
    if (!carried) return;
    struct places places = find_places(def);
    struct buffer marked = {0};
    add_blocks(def, SUSPECT_WORLD, (struct span){(uint8_t *)&world, sizeof world}, &marked, out);
    add_blocks(def, SUSPECT_INSTANCE, state, &marked, out);
    if (state.start && carried[SUSPECT_INSTANCE])
        add_piece(out, (struct piece){SUSPECT_INSTANCE, state.size, state.start, false},
                  state.start);
    for (size_t i = FIRST_VARIABLE; i < plan->suspect_count; i++) {
        struct span bytes =
            carried[i] ? variable_span(&places, &plan->suspects[i]) : (struct span){0};
        if (!bytes.start) continue;
        add_piece(out, (struct piece){.suspect = i, .size = bytes.size}, bytes.start);
        add_blocks(def, i, bytes, &marked, out);
    }
    heap_unmark(&marked);
    buffer_free(&marked);
}

/* Returns the piece's bytes, or NULL past the last. */
static const uint8_t *next_piece(const struct buffer *taken, size_t *at, struct piece *piece)
{
    if (taken->failed || *at >= taken->size) return NULL;
    memcpy(piece, taken->data + *at, sizeof *piece);
    *at += sizeof *piece + piece->size;
    return taken->data + *at - piece->size;
}

static uint8_t *home_of(const struct trial_def *def, const struct places *places,
                        const struct piece *piece)
{
    return piece->start ? piece->start
                        : variable_span(places, &def->plan->suspects[piece->suspect]).start;
}

static void note_world_change(struct outcome *outcome, const uint8_t *now, const uint8_t *before,
                              size_t size)
{
    size_t first = 0;
    size_t count = 0;
    while (now[first] == before[first]) first++;
    while (first + count < size && count < WORLD_CHANGE_SIZE &&
           now[first + count] != before[first + count])
        count++;
    outcome->world_change = (struct store_range){.start = now + first, .size = count};
}

static void compare_pieces(const struct trial_def *def, const struct buffer *taken)
{
    if (!def->questions.changed) return;
    struct places places = find_places(def);
    struct piece piece;
    const uint8_t *bytes = NULL;
    for (size_t at = 0; (bytes = next_piece(taken, &at, &piece)) != NULL;) {
        const uint8_t *home = home_of(def, &places, &piece);
        size_t skip = piece.is_block ? sizeof(struct block) : 0;
        if (!home || same_bytes(home + skip, bytes + skip, piece.size - skip)) continue;
        def->questions.changed[piece.suspect] = true;
        if (def->plan->suspects[piece.suspect].is_world)
            note_world_change(def->outcome, home + skip, bytes + skip, piece.size - skip);
    }
}

void carry_put(const struct trial_def *def, const struct buffer *taken)
{
    const bool *put_back = def->conditions.put_back;
    if (!def->conditions.carried) return;
    compare_pieces(def, taken);
    struct places places = find_places(def);
    struct piece piece;
    const uint8_t *bytes = NULL;
    for (size_t at = 0; (bytes = next_piece(taken, &at, &piece)) != NULL;) {
        uint8_t *home = home_of(def, &places, &piece);
        if (home && (!put_back || put_back[piece.suspect])) copy_bytes(home, bytes, piece.size);
    }
}

uint64_t carry_hash(const struct buffer *taken)
{
    uint64_t hash = 0;
    struct piece piece;
    const uint8_t *bytes = NULL;
    for (size_t at = 0; (bytes = next_piece(taken, &at, &piece)) != NULL;)
        hash = hash_bytes_seeded(bytes, piece.size, hash);
    return hash;
}

uint64_t world_hash(const void *world)
{
    struct buffer marked = {0};
    uint64_t hash = 0;
    heap_mark((struct span){(uint8_t *)&world, sizeof world}, &marked);
    for (size_t i = 0; i < BUFFER_COUNT(marked, struct block *); i++) {
        struct span bytes = block_bytes(BUFFER_ITEMS(marked, struct block *)[i]);
        hash = hash_bytes_seeded(bytes.start, bytes.size, hash);
    }
    heap_unmark(&marked);
    buffer_free(&marked);
    return hash;
}

bool state_owns_heap(const void *world, struct span state)
{
    struct buffer marked = {0};
    heap_mark((struct span){(uint8_t *)&world, sizeof world}, &marked);
    size_t worlds = marked.size;
    heap_mark(state, &marked);
    bool owns = marked.size > worlds;
    heap_unmark(&marked);
    buffer_free(&marked);
    return owns;
}
