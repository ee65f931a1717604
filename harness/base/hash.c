#include "base/hash.h"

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
