/* Recorded hashes are what docs/format.md says, worked out here from the page alone. Stored
 * recordings depend on every one of these bytes. */
#include <inttypes.h>
#include <xxhash.h>

#include "support/support.h"

SUITE(hash_definition);

static void assert_hash(const char *module, const void *image, size_t size)
{
    struct outcome outcome = simctl("record --sim %s --ticks 1 -o a.simrec", module);
    assert_member(outcome, "hash", format("%016" PRIx64, (uint64_t)XXH3_64bits(image, size)));
}

Test(hash_definition, a_struct_with_padding_a_pointer_and_a_nan)
{
    const uint32_t image[] = {7, 0x7fc00000, 2 + 4, 0, 1, 0, 0, 0};
    assert_hash(build_game("tests/games/tiny.c", ""), image, sizeof image);
}

Test(hash_definition, a_large_state_is_a_hash_of_block_hashes)
{
    static uint8_t state[(256 << 10) + 8] = {7};
    uint64_t blocks[65];
    for (size_t i = 0; i < 65; i++) blocks[i] = XXH3_64bits(state + i * 4096, i < 64 ? 4096 : 8);
    assert_hash(build_game("tests/games/tiny.c", "-DLARGE"), blocks, sizeof blocks);
}

Test(hash_definition, a_described_state_is_sorted_columns)
{
    /* clang-format off */
    const uint32_t image[] = {
        0, 65, 2, 16, 0, 8,  'm',  0, 0, 1, 1,  UINT32_MAX, UINT32_MAX,
        1, 0, 2, 16, 4, 2,   '*',  0, 0, 2, 1,  'a' | 'b' << 16,  2 | 1 << 8,
        0, 64, 2, 16, 0, 16, 'u',  0, 0, 2, 1,  5, 0, 3, 0,
        1, 6, 3, 16, 0, 8,   'h' | 'p' << 8,  0, 1, 2, 1,  (uint32_t)-5, (uint32_t)-3,
    };
    /* clang-format on */
    assert_hash(build_game("tests/games/tiny.c", "-DDESCRIBED"), image, sizeof image);
}

Test(hash_definition, sums_are_powers_of_each_words_position)
{
    const uint64_t prime = 4294967291;
    const uint32_t image[] = {7, 0x7fc00000, 2 + 4, 0, 1, 0, 0, 0};
    uint32_t sums[8] = {0};
    for (uint64_t i = 1; i <= 8; i++) {
        uint64_t term = (image[i - 1] ^ 0x5d3a96c7) % prime;
        for (int j = 0; j < 8; j++, term = term * i % prime)
            sums[j] = (uint32_t)((sums[j] + term) % prime);
    }
    simctl("record --sim %s --ticks 1 -o a.simrec", build_game("tests/games/tiny.c", ""));
    simctl("convert a.simrec --store -o b.simrec");
    struct buffer file = read_file("b.simrec");
    cr_assert(memmem(file.data, file.size, sums, sizeof sums));
}
