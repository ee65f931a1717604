#include "base/hash.h"

#define XXH_STATIC_LINKING_ONLY
#ifdef SIMCTL_XXH_DISPATCH
/* Redirects the calls below to the library's, which pick SSE2, AVX2 or AVX-512 at run time. */
#include <xxh_x86dispatch.h>
#elif defined __clang_analyzer__
#include <xxhash.h>
#else
#define XXH_INLINE_ALL
#include <xxhash.h>
#endif

uint64_t hash_bytes(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

uint64_t hash_bytes_seeded(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t hash_pieces(const struct hash_piece *pieces, size_t count)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    for (size_t i = 0; i < count; i++) XXH3_64bits_update(&state, pieces[i].data, pieces[i].size);
    return XXH3_64bits_digest(&state);
}

struct hasher *hasher_new(void)
{
    return (struct hasher *)XXH3_createState();
}

void hasher_free(struct hasher *hasher)
{
    XXH3_freeState((XXH3_state_t *)hasher);
}

void hasher_begin(struct hasher *hasher)
{
    XXH3_64bits_reset((XXH3_state_t *)hasher);
}

void hasher_add(struct hasher *hasher, const void *data, size_t size)
{
    XXH3_64bits_update((XXH3_state_t *)hasher, data, size);
}

uint64_t hasher_end(const struct hasher *hasher)
{
    return XXH3_64bits_digest((const XXH3_state_t *)hasher);
}
