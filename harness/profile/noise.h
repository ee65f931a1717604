/* Whether one build is slower than another, given how much the same measurement varies. */
#ifndef PROFILE_NOISE_H
#define PROFILE_NOISE_H

#include <stdint.h>

enum {
    MOST_ROUNDS = 200,
    ROUNDS_TO_JUDGE = 8, /* the fewest that can give the confidence below */
    CONFIDENCE_PERCENT = 99,
    /* Where the linker happens to put code moves a time by about this much, the same way in every
     * round. */
    LEAST_DIFFERENCE_PERCENT = 2
};

enum outcome_of_rounds { TOO_FEW_ROUNDS, WITHIN_NOISE, SECOND_SLOWER, SECOND_FASTER };

/* Ratios are of the second build's time to the first's. */
struct comparison {
    enum outcome_of_rounds outcome;
    double ratio;     /* the median of the rounds */
    double low, high; /* hold the true median, with that confidence; of too few, the extremes */
};

/* Each round has a time of each build, taken one right after the other. */
struct comparison compare_rounds(const double *first, const double *second, uint32_t rounds);

#endif
