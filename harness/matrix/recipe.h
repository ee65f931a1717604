/* What a game is built from. */
#ifndef MATRIX_RECIPE_H
#define MATRIX_RECIPE_H

#include "os/words.h"

/* Zeroed is empty. */
struct recipe {
    struct words sources, cflags;
    char *command; /* the game's own shell command, in place of sources; or NULL */
    char *folder;  /* where to build; NULL for the working folder */
    char *builtin; /* the built-in game whose sources simctl carries; or NULL */
    char *module;  /* the user's own build for this machine, if one is known; or NULL */
    bool has_cxx;
};

/* What a game with its own loop calls, and no other. */
#define RECORDER_CALL "simctl_recorder_open"

/* Fails for what is not a C or C++ file. A header, as a wildcard may bring, is passed over. */
bool recipe_add_source(struct recipe *recipe, const char *path, enum verdict verdict,
                       struct problem *problem);

/* Without sources of its own, it takes the game's from simctl.json, or a built-in game's. `game`
 * may come from a recording: it is only compared. `sim` is the user's --sim, or NULL. */
bool recipe_complete(struct recipe *recipe, const char *game, const char *sim,
                     struct problem *problem);

/* For a game that a command builds, whose objects cannot be asked. Its sources tell, or else what
 * its `sim` is; and if it has neither, `otherwise` holds. */
bool recipe_has_own_loop(const struct recipe *recipe, bool otherwise);

/* Does one of these files hold these bytes? */
bool files_hold(const struct words *paths, const char *bytes, size_t size);

bool is_cxx_source(const char *path);
void recipe_free(struct recipe *recipe);

#endif
