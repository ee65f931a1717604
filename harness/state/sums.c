#include "state/sums.h"

#include <string.h>

#include "base/bytes.h"
#include "base/compiler.h"

#define PRIME 4294967291u

/* The five words from PRIME up have the residues of 0 to 4. This moves that overlap away from -1
 * and small counts, to values that states hardly ever hold. */
#define WHITENING 0x5d3a96c7u

/* A stride with at least MANY_WORDS that have changed is cheaper to take as a whole. */
enum { STRIDE = 64, LEAP = 16 * STRIDE, STRIDE_WORDS = STRIDE / 4, MANY_WORDS = 6 };

static uint32_t add(uint32_t a, uint32_t b)
{
    return (uint32_t)(((uint64_t)a + b) % PRIME);
}

static uint32_t subtract(uint32_t a, uint32_t b)
{
    return a >= b ? a - b : a + (PRIME - b);
}

static uint32_t multiply(uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b % PRIME);
}

static uint32_t divide(uint32_t a, uint32_t b)
{
    for (uint32_t power = PRIME - 2; power > 0; power >>= 1, b = multiply(b, b))
        if (power & 1) a = multiply(a, b);
    return a;
}

static uint32_t residue(const uint8_t *word)
{
    uint32_t value = load_u32(word) ^ WHITENING;
    return value >= PRIME ? value - PRIME : value;
}

/* Since 2^32 is 5 modulo the prime, this brings a term under 2^61 below 2^33 with no division. */
static uint64_t fold(uint64_t term)
{
    return (term & UINT32_MAX) + (term >> 32) * 5;
}

/* A position has at most 17 bits, so nothing overflows. Unrolled, the sums stay in registers. */
static void accumulate(uint64_t totals[SUM_COUNT], uint64_t term, size_t offset)
{
    uint64_t position = offset / 4 + 1;
    UNROLLED
    for (int j = 0; j < SUM_COUNT; j++) {
        totals[j] += term;
        term = fold(term * position);
    }
}

static void replace_word(uint64_t totals[SUM_COUNT], uint8_t *kept, const uint8_t *word,
                         size_t offset)
{
    if (memcmp(kept, word, 4) == 0) return;
    accumulate(totals, subtract(residue(word), residue(kept)), offset);
    memcpy(kept, word, 4);
}

#define POWERS(k)                                                                               \
    {                                                                                           \
        1, (k), (k) * (k), (k) * (k) * (k), (k) * (k) * (k) * (k), (k) * (k) * (k) * (k) * (k), \
            (k) * (k) * (k) * (k) * (k) * (k), (k) * (k) * (k) * (k) * (k) * (k) * (k)          \
    }

/* Counted from the stride's start, positions are so small that their sums need no folding. The
 * binomial theorem then moves those to where the stride is. */
static void accumulate_stride(uint64_t totals[SUM_COUNT], const uint32_t changes[STRIDE_WORDS],
                              size_t offset)
{
    static const uint32_t powers[STRIDE_WORDS][SUM_COUNT] = {
        POWERS(0),  POWERS(1),  POWERS(2),  POWERS(3), POWERS(4),  POWERS(5),
        POWERS(6),  POWERS(7),  POWERS(8),  POWERS(9), POWERS(10), POWERS(11),
        POWERS(12), POWERS(13), POWERS(14), POWERS(15)};
    uint64_t position = offset / 4 + 1;
    uint64_t own[SUM_COUNT] = {0};
    for (int k = 0; k < STRIDE_WORDS; k++) {
        UNROLLED
        for (int j = 0; j < SUM_COUNT; j++) own[j] += (uint64_t)changes[k] * powers[k][j];
    }
    for (int j = 0; j < SUM_COUNT; j++) own[j] = fold(own[j]);
    UNROLLED
    for (int first = 1; first < SUM_COUNT; first++) {
        UNROLLED
        for (int j = SUM_COUNT - 1; j >= first; j--) own[j] = fold(own[j] + own[j - 1] * position);
    }
    for (int j = 0; j < SUM_COUNT; j++) totals[j] += own[j];
}

static void replace_stride(uint64_t totals[SUM_COUNT], uint8_t *kept, const uint8_t *words,
                           size_t offset)
{
    uint32_t changes[STRIDE_WORDS];
    int count = 0;
    for (size_t at = 0; at < STRIDE; at += 4) count += load_u32(kept + at) != load_u32(words + at);
    if (count < MANY_WORDS) {
        for (size_t at = 0; at < STRIDE; at += 4)
            replace_word(totals, kept + at, words + at, offset + at);
        return;
    }
    for (size_t k = 0; k < STRIDE_WORDS; k++)
        changes[k] = subtract(residue(words + 4 * k), residue(kept + 4 * k));
    accumulate_stride(totals, changes, offset);
    memcpy(kept, words, STRIDE);
}

bool sums_update(struct sums *sums, const uint8_t *image, size_t size)
{
    uint64_t totals[SUM_COUNT] = {0};
    size_t padded = (size + 3) / 4 * 4;
    size_t before = sums->image.size;
    if (!buffer_append_zeros(&sums->image, padded > before ? padded - before : 0)) return false;
    uint8_t *kept = sums->image.data;
    for (size_t at = before; at < padded; at += 4) accumulate(totals, residue(kept + at), at);
    for (size_t at = padded; at < before; at += 4)
        accumulate(totals, subtract(0, residue(kept + at)), at);
    sums->image.size = padded;

    size_t at = 0;
    for (; at + STRIDE <= size; at += STRIDE) {
        while (at % LEAP == 0 && at + LEAP + STRIDE <= size &&
               memcmp(kept + at, image + at, LEAP) == 0)
            at += LEAP;
        if (memcmp(kept + at, image + at, STRIDE) != 0)
            replace_stride(totals, kept + at, image + at, at);
    }
    for (; at < size; at += 4) {
        uint8_t word[4] = {0};
        memcpy(word, image + at, size - at < 4 ? size - at : 4);
        replace_word(totals, kept + at, word, at);
    }
    for (int j = 0; j < SUM_COUNT; j++)
        sums->values[j] = (uint32_t)((sums->values[j] + totals[j]) % PRIME);
    return true;
}

void sums_store(const struct sums *sums, uint8_t out[SUM_COUNT * 4])
{
    for (int j = 0; j < SUM_COUNT; j++) store_u32(out + 4 * j, sums->values[j]);
}

/* Berlekamp-Massey: the shortest recurrence that the gaps between the sums obey. Its polynomial
 * has the wrong words' positions as roots. Returns its degree. */
static int find_locator(const uint32_t gaps[SUM_COUNT], uint32_t locator[SUM_COUNT + 1])
{
    uint32_t previous[SUM_COUNT + 1] = {1};
    uint32_t previous_miss = 1;
    int degree = 0;
    int shift = 1;
    memcpy(locator, previous, sizeof previous);
    for (int n = 0; n < SUM_COUNT; n++, shift++) {
        uint32_t miss = 0;
        for (int i = 0; i <= degree; i++) miss = add(miss, multiply(locator[i], gaps[n - i]));
        if (miss == 0) continue;
        uint32_t before[SUM_COUNT + 1];
        uint32_t scale = divide(miss, previous_miss);
        memcpy(before, locator, sizeof before);
        for (int i = shift; i <= SUM_COUNT; i++)
            locator[i] = subtract(locator[i], multiply(scale, previous[i - shift]));
        if (2 * degree > n) continue;
        degree = n + 1 - degree;
        memcpy(previous, before, sizeof before);
        previous_miss = miss;
        shift = 0;
    }
    return degree;
}

/* How far the word at positions[which] is off: the others' shares are cancelled one by one. */
static uint32_t find_error(const uint32_t gaps[SUM_COUNT], const uint32_t *positions, int count,
                           int which)
{
    uint32_t series[SUM_COUNT];
    uint32_t scale = 1;
    memcpy(series, gaps, sizeof series);
    for (int other = 0; other < count; other++) {
        if (other == which) continue;
        for (int j = 0; j + 1 < SUM_COUNT; j++)
            series[j] = subtract(series[j + 1], multiply(series[j], positions[other]));
        scale = multiply(scale, subtract(positions[which], positions[other]));
    }
    return divide(series[0], scale);
}

int sums_locate(const uint8_t a[SUM_COUNT * 4], const uint8_t b[SUM_COUNT * 4], size_t size,
                struct wrong_word words[MOST_REPAIRS])
{
    uint32_t gaps[SUM_COUNT];
    uint32_t locator[SUM_COUNT + 1];
    for (int j = 0; j < SUM_COUNT; j++)
        gaps[j] = subtract(load_u32(a + 4 * j) % PRIME, load_u32(b + 4 * j) % PRIME);
    int degree = find_locator(gaps, locator);
    if (degree > MOST_REPAIRS) return -1;

    uint32_t positions[MOST_REPAIRS];
    int count = 0;
    for (uint32_t position = 1; position <= (size + 3) / 4 && count < degree; position++) {
        uint32_t value = 0;
        for (int i = 0; i <= degree; i++) value = add(multiply(value, position), locator[i]);
        if (value == 0) positions[count++] = position;
    }
    if (count != degree) return -1;
    for (int i = 0; i < count; i++) {
        uint32_t gap = find_error(gaps, positions, count, i);
        words[i] = (struct wrong_word){(positions[i] - 1) * 4, gap, PRIME - gap};
    }
    return count;
}

bool sums_repair(struct sums *sums, const uint8_t wanted[SUM_COUNT * 4])
{
    uint8_t own[SUM_COUNT * 4];
    struct wrong_word words[MOST_REPAIRS];
    sums_store(sums, own);
    int count = sums_locate(wanted, own, sums->image.size, words);
    for (int i = 0; i < count; i++) {
        uint8_t *word = sums->image.data + words[i].offset;
        store_u32(word, add(residue(word), words[i].gap) ^ WHITENING);
    }
    return count >= 0;
}

void sums_free(struct sums *sums)
{
    buffer_free(&sums->image);
    memset(sums, 0, sizeof *sums);
}
