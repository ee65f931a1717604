/* The search for a smaller tape: passes that each propose edits, in rounds.
 *
 * An edit that is kept has fewer ticks or players; or no more of those, and fewer changes; or no
 * more of those either, and plainer values. So the search ends.
 */
#ifndef HUNT_SHRINK_SEARCH_H
#define HUNT_SHRINK_SEARCH_H

#include "hunt/shrink/judge.h"

/* Set the first three members, and zero the rest. */
struct search {
    struct judge *judge;
    struct shrinking *shrinking;
    struct tape best;

    struct tape candidate; /* between edits, a copy of the best */
    struct tape confirmed; /* the smallest that has failed in a fresh process */
    bool is_careful;       /* snapshots have misled it, so every trial is such a run */
    double started_s, time_s;
    uint64_t *tried; /* a hash table of candidates that did not fail */
    uint64_t improvements;
    /* A pass gives way to the next after so many vain trials in a row. */
    uint64_t patience, vain_trials;
    bool was_cut_short;
    struct buffer lanes; /* of struct lane */
    struct buffer input; /* scratch */
};

/* Returns false for trouble of simctl's own, which the judge has. */
bool search_run(struct search *search);

/* Goes back to the confirmed tape, and trusts no snapshot from now on. */
void search_distrust(struct search *search);

void search_free(struct search *search);

/* For passes. Each judges the candidate, keeps it or undoes it, and returns which. */

/* The cells of rows `from` up to `end` were set anew. With `must_merge`, to fewer changes. */
bool search_try_cells(struct search *search, size_t from, size_t end, bool must_merge);
bool search_try_without_rows(struct search *search, size_t from, size_t end);
bool search_try_without_seat(struct search *search, uint32_t seat);

/* May this pass go on? */
bool search_goes_on(struct search *search);

#endif
