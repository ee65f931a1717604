/* The sign test. It assumes nothing about the shape of the noise, and a wild round counts as one.
 */
#include "profile/noise.h"

#include <math.h>

/* How many ratios may be left off each end. Each lies below the true median as a coin falls heads.
 */
static uint32_t rounds_to_spare(uint32_t rounds)
{
    double allowed = (100 - CONFIDENCE_PERCENT) / 100.0 / 2;
    double exactly = ldexp(1, -(int)rounds);
    double at_most = exactly;
    for (uint32_t spare = 0;; spare++) {
        exactly *= (double)(rounds - spare) / (spare + 1);
        at_most += exactly;
        if (at_most > allowed) return spare;
    }
}

struct comparison compare_rounds(const double *first, const double *second, uint32_t rounds)
{
    double ratios[MOST_ROUNDS] = {0};
    for (uint32_t i = 0; i < rounds; i++) {
        double ratio = fmax(second[i], 1) / fmax(first[i], 1);
        uint32_t at = i;
        for (; at > 0 && ratios[at - 1] > ratio; at--) ratios[at] = ratios[at - 1];
        ratios[at] = ratio;
    }
    uint32_t spare = rounds_to_spare(rounds);
    double least = 1 + LEAST_DIFFERENCE_PERCENT / 100.0;
    struct comparison comparison = {.ratio = sqrt(ratios[(rounds - 1) / 2] * ratios[rounds / 2]),
                                    .low = ratios[spare],
                                    .high = ratios[rounds - 1 - spare]};
    comparison.outcome = rounds < ROUNDS_TO_JUDGE      ? TOO_FEW_ROUNDS
                         : comparison.low > least      ? SECOND_SLOWER
                         : comparison.high < 1 / least ? SECOND_FASTER
                                                       : WITHIN_NOISE;
    return comparison;
}
