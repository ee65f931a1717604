/* Turns what a worker met into findings: confirmed, merged, shrunk and written to the folder.
 * These return false only if the search cannot go on. */
#ifndef EXPLORE_TRIAGE_H
#define EXPLORE_TRIAGE_H

#include "explore/witness.h"

struct suspicion {
    enum witness witness; /* that is likeliest to show it */
    uint32_t side;
    const char *what; /* for a note, if it is not confirmed; NULL for no note */
    struct buffer rows;
};

bool triage_suspicion(struct search *search, const struct suspicion *suspicion, bool *confirmed);

/* Tries the findings that earlier runs left in the folder. */
bool triage_folder(struct search *search);

/* Proves that two builds can be compared, and finds the fields that they share. */
bool triage_builds(struct search *search);

bool triage_knows(const struct search *search, const struct bug *bug);

#endif
