/* Recordings that a search starts from. */
#ifndef EXPLORE_CORPUS_H
#define EXPLORE_CORPUS_H

#include "explore/search.h"

/* Appends each file that is named, and the recordings in each folder, as paths that end in NUL. */
bool search_list_corpus(const char *const *names, struct buffer *paths, struct problem *problem);

/* Adds their inputs to the archive, as nodes that wait to be played. The first is already open,
 * since a pipe cannot be read twice. */
bool search_add_corpus(struct search *search, const struct buffer *paths, struct recording *first);

#endif
