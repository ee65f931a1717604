/* What the parts of a search's supervisor share. */
#ifndef EXPLORE_SEARCH_H
#define EXPLORE_SEARCH_H

#include "explore/explore.h"
#include "explore/post.h"

struct search {
    const struct explore_def *def;
    struct exploration *exploration;
    struct result *result;
    struct progress progress; /* for whatever keeps the supervisor waiting */
    uint32_t side_count;
    struct stage stages[2];
    struct header match, shared; /* as in struct post */
    struct archive *archive;
    struct orders *orders;
    int folder; /* open and locked, or -1 */
};

#endif
