/* Locating sums: 32 bytes a tick, from which up to four wrong words of an image can be put right.
 * They are the syndromes of a Reed-Solomon code; docs/format.md defines them. */
#ifndef STATE_SUMS_H
#define STATE_SUMS_H

#include "base/buffer.h"

enum { SUM_COUNT = 8, MOST_REPAIRS = SUM_COUNT / 2 };

/* The sums of the last image given. Zeroed, that is the empty image. */
struct sums {
    uint32_t values[SUM_COUNT];
    struct buffer image; /* padded to whole words */
};

/* Costs a comparison for each word, and arithmetic only for those that changed. Fails only for lack
 * of memory. */
bool sums_update(struct sums *sums, const uint8_t *image, size_t size);

void sums_store(const struct sums *sums, uint8_t out[SUM_COUNT * 4]);

/* Changes up to four words of sums->image, so that it has the wanted sums; false if that cannot be
 * done. It may also succeed by chance, so only the image's hash proves the repair. Afterwards the
 * sums are good for nothing but freeing. */
bool sums_repair(struct sums *sums, const uint8_t wanted[SUM_COUNT * 4]);

/* A word in which two images differ. Read as numbers, after an XOR with a constant, the first's is
 * `gap` more than the second's, or `other_gap` less. */
struct wrong_word {
    uint32_t offset;
    uint32_t gap, other_gap;
};

/* From the sums alone of two images of `size` bytes. Returns how many words differ, or -1 if that
 * is more than four. */
int sums_locate(const uint8_t a[SUM_COUNT * 4], const uint8_t b[SUM_COUNT * 4], size_t size,
                struct wrong_word words[MOST_REPAIRS]);

void sums_free(struct sums *sums);

#endif
