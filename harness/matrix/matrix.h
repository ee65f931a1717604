/* One recording on many targets: who agrees with it, and for those who do not, why. */
#ifndef MATRIX_MATRIX_H
#define MATRIX_MATRIX_H

#include "debuginfo/debuginfo.h"
#include "matrix/outcome.h"
#include "matrix/workshop.h"
#include "run/child.h"

enum { CAUSE_NAME_SIZE = 32, CAUSES_KEPT = 8, NO_TARGET = -1 };

/* Zeroed, nothing is known. */
struct cause {
    /* More than one only where no single change was enough. */
    char names[CAUSES_KEPT][CAUSE_NAME_SIZE];
    uint32_t count;
    bool is_suspicion; /* nothing proved it */
    char evidence[MESSAGE_SIZE], fix[MESSAGE_SIZE];
    struct frame site; /* its line is 0 if none is known */
};

struct row {
    const struct target *target;
    bool has_run;
    bool is_skipped; /* the outcome's message says why */
    struct outcome outcome;
    int reference; /* the row that follows the recording past this one's tick, or NO_TARGET */
    int group;     /* rows that did the same at every tick share a number, from 1 */
    struct cause cause;
    bool is_explained; /* by an experiment */
};

/* Rows are in the list's order, and hidden targets have them too. */
struct matrix {
    size_t count;
    struct row rows[MAX_TARGETS];
};

static inline bool row_is_shown(const struct row *row)
{
    return !row->target->is_hidden && !row->is_skipped;
}

struct matrix_def {
    const struct target_list *targets;
    struct recipe *recipe;
    struct recording *recording; /* just opened; it is read to its end */
    const struct content *content;
    double timeout_s;        /* 0 for the default */
    const char *keep_folder; /* where each target's recording goes, or NULL */
    struct progress progress;
};

/* Returns NULL if the matrix as a whole could not be run. */
struct matrix *matrix_run(const struct matrix_def *def, struct problem *problem);
void matrix_free(struct matrix *matrix);

#endif
