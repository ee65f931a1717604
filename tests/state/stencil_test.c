/* The quick way to a struct's image must give the very bytes that the plain way does. */
#include "state/stencil.h"

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/random.h"
#include "support/support.h"

SUITE(stencil);

static void add_members(struct layout *layout, uint64_t *seed, uint32_t size, bool is_packed)
{
    for (uint32_t at = 0, number = 0; at + 32 <= size; number++) {
        struct field field = {.kind = random_next(seed) % 2 ? FIELD_FLOAT : FIELD_INT};
        field.size = (field.kind == FIELD_FLOAT ? 4U : 1U) << random_next(seed) % 2;
        at += (uint32_t)(random_next(seed) % 3);
        field.offset = is_packed ? at : (at + field.size - 1) / field.size * field.size;
        at = field.offset + field.size;
        cr_assert(layout_add(layout, format("m%u", number), field));
    }
}

/* Some plain words, an array of structs, and a few bytes. */
static struct layout random_layout(uint64_t *seed)
{
    struct layout layout = {0};
    uint32_t words = (uint32_t)(random_next(seed) % 300) * 2 + 2;
    uint32_t stride = (uint32_t)(random_next(seed) % 12) * 8 + 32;
    uint32_t count = (uint32_t)(random_next(seed) % 200) + 1;
    uint32_t size = 4 * words + stride * count + (uint32_t)(random_next(seed) % 8);
    layout_add(&layout, "", (struct field){.kind = FIELD_STRUCT, .size = size});
    layout_add(&layout, "words",
               (struct field){.kind = FIELD_ARRAY, .size = 4 * words, .count = words});
    layout_add(&layout, "", (struct field){.kind = FIELD_INT, .size = 4});
    layout_close(&layout, 1);
    layout_add(
        &layout, "units",
        (struct field){
            .kind = FIELD_ARRAY, .offset = 4 * words, .size = stride * count, .count = count});
    layout_add(&layout, "", (struct field){.kind = FIELD_STRUCT, .size = stride});
    add_members(&layout, seed, stride, random_next(seed) % 5 == 0);
    layout_close(&layout, 4);
    layout_close(&layout, 3);
    layout_close(&layout, 0);
    return layout;
}

/* Words that, as a float or a double's top, are infinities, NaNs and their neighbours. */
static void fill(uint8_t *state, size_t size, uint64_t *seed)
{
    static const uint32_t edges[] = {0,          1,          0x7f7fffff, 0x7f800000, 0x7f800001,
                                     0x7fc00000, 0x7fefffff, 0x7ff00000, 0x7ff80000, 0x7fffffff};
    uint64_t rarity = 1U << random_next(seed) % 10;
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = (uint32_t)random_next(seed);
        bool is_edge = random_next(seed) % rarity == 0;
        store_u32(state + at, is_edge ? edges[word % 10] | (word & 0x80000000) : word);
    }
}

Test(stencil, it_gives_the_plain_image_for_any_layout)
{
    static uint8_t state[1 << 15];
    static uint8_t wanted[sizeof state];
    static uint8_t got[sizeof state];
    uint64_t stencilled = 0;
    uint64_t trials = soak_count(400, 40000);
    for (uint64_t trial = 0, seed = 1; trial < trials; trial++) {
        struct layout layout = random_layout(&seed);
        struct stencil stencil = {0};
        struct problem problem;
        struct flat flat;
        bool ignores = layout_count(&layout) > 6 && trial % 2;
        cr_assert(flat_init(&flat, &layout, ignores ? "units[*].m0,words[1]" : "", &problem));
        fill(state, flat.size, &seed);
        flat_image(&flat, state, wanted);
        stencil_image(&stencil, &flat, state, got);
        cr_assert(memcmp(got, wanted, flat.size) == 0 && !stencil.is_tried);
        stencil_image(&stencil, &flat, state, memset(got, 0, flat.size));
        cr_assert(memcmp(got, wanted, flat.size) == 0, "trial %d", (int)trial);
        stencil_image(&stencil, &flat, memcpy(got, state, flat.size), got);
        cr_assert(memcmp(got, wanted, flat.size) == 0, "trial %d, in place", (int)trial);

        uint64_t hash = hash_bytes(wanted, flat.size);
        stencilled += stencil_matches(&stencil, &flat, state, hash);
        state[random_next(&seed) % flat.size] ^= 1;
        flat_image(&flat, state, got);
        cr_assert(!stencil_matches(&stencil, &flat, state, hash) ||
                  memcmp(got, wanted, flat.size) == 0);
        stencil_free(&stencil);
        flat_free(&flat);
        layout_free(&layout);
    }
    /* Only packed structs do without. */
    cr_assert(stencilled > trials * 3 / 4 && stencilled < trials);
}
