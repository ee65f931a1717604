/* simctl.json: where a project's games and their content are. */
#ifndef SCENARIO_PROJECT_H
#define SCENARIO_PROJECT_H

#include <stddef.h>

#include "base/problem.h"

/* Paths are ready to open. */
struct project_game {
    char *name;
    char *sim;      /* as --sim takes it; NULL for a built-in game or core of this name */
    char **content; /* files, and folders to search */
    size_t content_count;

    /* How `compare --matrix` builds it: from sources and flags, or with a shell command. Both run
     * in the project's folder. */
    char **sources; /* files and wildcard patterns */
    size_t source_count;
    char *cflags, *build; /* or NULL */
};

/* Zeroed, it is the lack of a project. */
struct project {
    char *file;
    struct project_game *games;
    size_t game_count;
    char **verify; /* what `simctl verify` takes when it is given no path */
    size_t verify_count;
};

/* Reads the simctl.json in the working folder, or the nearest above it. Finding none is success. A
 * fault in it is VERDICT_UNUSABLE. On failure nothing needs freeing. */
bool project_find(struct project *project, struct problem *problem);

/* NULL if it has no game of that name. */
const struct project_game *project_game(const struct project *project, const char *name);

void project_free(struct project *project);

/* A "sim" as written inside `file`, made ready for --sim: a path becomes relative to the file, and
 * a name stays as it is. The result is on the heap, or NULL when out of memory. */
char *project_sim_beside(const char *file, const char *sim);

#endif
