/* The user's repository, which is only ever read, and checkouts of it that are simctl's own. */
#ifndef HUNT_COMMITS_GIT_H
#define HUNT_COMMITS_GIT_H

#include <limits.h>

#include "base/problem.h"
#include "os/process.h"

enum { COMMIT_SIZE = 65, SHORT_COMMIT = 12, FIRST_SIGNAL_STATUS = 128 };

struct commit {
    char id[COMMIT_SIZE]; /* in full */
};

struct repository {
    char top[PATH_MAX];    /* of the work tree */
    char prefix[PATH_MAX]; /* the working folder within it: "" or "a/b/" */
    char store[PATH_MAX];  /* the folder with the objects and refs */
};

/* The one around the working folder. */
bool repository_find(struct repository *repository, struct problem *problem);

/* Runs git in the working folder. `arguments` follow "git", and end with NULL. `output` is emptied
 * first. Returns whether git succeeded. */
bool git_ask(const char *const *arguments, struct buffer *output);

/* Appends the commit that starts each line of git's answer to `commits`. */
bool git_list(const char *const *arguments, struct buffer *commits);

/* Returns false if `revision` names no commit. */
bool git_resolve(const char *revision, struct commit *commit);

/* Makes `folder` a checkout of a commit, with the submodules that the user's repository has. It
 * never fetches. `whole` is cleared if a submodule is left out. What git prints goes to `log`. */
bool git_check_out(const struct repository *repository, const struct commit *commit,
                   const char *folder, int log, bool *whole);

/* Runs a job that is to know nothing of the user's repository. Returns its status as sh would. */
int run_in_checkout(int log, const char *folder, const char *const *arguments);

#endif
