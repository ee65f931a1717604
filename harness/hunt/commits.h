/* Finds the first commit whose build no longer runs a recording as a good commit's does. */
#ifndef HUNT_COMMITS_H
#define HUNT_COMMITS_H

#include "hunt/bisect.h"
#include "hunt/commits/build.h"

enum standing { STANDING_BUILDING, STANDING_GOOD, STANDING_BAD, STANDING_UNTESTABLE };

struct commits_def {
    struct bisect_def run;  /* its sims and names are not used */
    const char *good, *bad; /* revisions; NULL for the recording's commit, and for HEAD */
    const char *command, *module;
    /* Told when work on a commit starts, and what came of it. `detail` may be "". */
    void (*tell)(void *context, const struct commit *commit, enum standing standing,
                 const char *detail);
    void *context;
};

/* A commit that was built. */
struct tested {
    struct commit commit;
    char name[SHORT_COMMIT + 1];
    struct build build;
};

/* Zeroed is empty. It must not move. */
struct commit_search {
    struct builder builder;
    bool found;
    struct tested good, bad; /* the nearest good commit, and the first that is known to be bad */
    struct buffer untested;  /* of struct commit: those between them, which cannot be tested */
    struct bisect_def pair;  /* of those two */
};

/* Leaves the outcome in `comparison`; if a commit was found, it is that of `pair`. */
void commits_search(const struct commits_def *def, struct commit_search *search,
                    struct comparison *comparison);
void commit_search_free(struct commit_search *search);

/* The first line of a commit's message. */
void commit_subject(const struct commit *commit, char *subject, size_t capacity);

#endif
