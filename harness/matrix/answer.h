/* Reads what a runner says, as runner/answer.h lays it out. Nothing in it is trusted. */
#ifndef MATRIX_ANSWER_H
#define MATRIX_ANSWER_H

#include "base/limits.h"
#include "matrix/outcome.h"
#include "runner/answer.h"

struct game_type {
    char name[MAX_NAME_SIZE + 1]; /* "" if it needs no layout */
    uint64_t size;
};

/* Set the first members, and zero the rest. */
struct answer {
    struct outcome *outcome;
    double timeout_s;
    FILE *hashes, *recording, *calls; /* each may be NULL */

    bool has_game, is_done;
    struct game_type types[2]; /* the state's and the input's */
    uint64_t fields_total;
    size_t length;
    char line[8 * ANSWER_DATA_SIZE];
};

/* A job's `take`, whose context is a struct answer. */
double answer_take(void *context, const uint8_t *data, size_t size);

#endif
