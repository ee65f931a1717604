/* Builds of commits, made once and kept.
 *
 * Each has a checkout of its own in the cache, and stays where it was built. So the paths in its
 * debug info, and those of libraries that it loads, stay true.
 */
#ifndef HUNT_COMMITS_BUILD_H
#define HUNT_COMMITS_BUILD_H

#include "hunt/commits/git.h"

struct builder {
    struct repository repository;
    const char *command;   /* for sh, in the checkout's counterpart of the working folder */
    char module[PATH_MAX]; /* what it makes, from the top of the checkout */
    char cache[PATH_MAX];
    uint32_t made, cached; /* failed builds too */
};

/* `module` is a path in the user's work tree, which need not exist. */
bool builder_open(struct builder *builder, const char *command, const char *module,
                  struct problem *problem);

struct build {
    bool is_built, was_cached;
    bool lacks_submodule;
    char tree[PATH_MAX], module[PATH_MAX];
    char log[PATH_MAX]; /* what the command printed */
};

/* A command that fails is no failure of this. With `insist`, one that failed before is run again.
 */
bool builder_get(struct builder *builder, const struct commit *commit, bool insist,
                 struct build *build, struct problem *problem);

#endif
