/* The start of a search, and its folder: which match it is of, and what is known already. */
#ifndef EXPLORE_SETUP_H
#define EXPLORE_SETUP_H

#include "explore/search.h"

/* Fills in the stages, the match and the archive. The search needs closing on failure too. */
bool search_open(struct search *search);

/* Replaces the folder's state file in one step. `ticks` were explored by this run. */
bool search_save(struct search *search, uint64_t ticks, struct problem *problem);

void search_close(struct search *search);

#endif
