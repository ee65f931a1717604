#include "base/hash.h"

#define XXH_STATIC_LINKING_ONLY
#ifdef SIMCTL_X86_DISPATCH
/* Redirects the calls below to the library's, which pick SSE2, AVX2 or AVX-512 at run time. */
#include <xxh_x86dispatch.h>
#elif defined __clang_analyzer__
#include <xxhash.h>
#else
#define XXH_INLINE_ALL
#include <xxhash.h>
#endif

/* The library's AVX code leaves the registers' upper halves in use. The next SSE instruction, ours
 * or the game's, would pay for that: 2% of a small game's replay on AMD's processors. */
#ifdef SIMCTL_X86_DISPATCH
__attribute__((target("avx"))) static void clear_upper_halves(void)
{
    __builtin_ia32_vzeroupper();
}

static void leave_avx(void)
{
    if (__builtin_cpu_supports("avx")) clear_upper_halves();
}
#else
static void leave_avx(void)
{
}
#endif

uint64_t hash_bytes(const void *data, size_t size)
{
    uint64_t hash = XXH3_64bits(data, size);
    leave_avx();
    return hash;
}

uint64_t hash_bytes_seeded(const void *data, size_t size, uint64_t seed)
{
    uint64_t hash = XXH3_64bits_withSeed(data, size, seed);
    leave_avx();
    return hash;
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
    leave_avx();
}

uint64_t hasher_end(const struct hasher *hasher)
{
    return XXH3_64bits_digest((const XXH3_state_t *)hasher);
}
