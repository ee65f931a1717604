/* Loads a game's code, and finds out all that can be known of it before a match. Child only. */
#ifndef RUN_MODULE_H
#define RUN_MODULE_H

#include <simctl/sim.h>

#include "format/header.h"
#include "run/stage.h"
#include "run/watch.h"

struct lua_game;

/* What a game with its own loop offers, besides its hooks. */
struct loop_facts {
    bool plays_once;  /* its process cannot go on to a second match */
    bool has_table;   /* it names the fields in the files that it writes itself */
    bool has_draw;    /* these two are only within its own process */
    bool allows_twin; /* its hooks can run a second state */
};

struct module {
    simctl_sim_def def;         /* with its defaults filled in */
    void *handle;               /* from dlopen; NULL for what is built in */
    const struct lua_game *lua; /* NULL, unless it is one */
    bool copies_state;          /* a copy of the struct is a snapshot */

    /* For a game with its own loop. */
    void *context;                                   /* for the hooks that stand in for it */
    void *(*own_state)(const struct module *module); /* once init has run, which gets NULL */
    struct loop_facts loop;
};

/* Fills in what `build` says of a build: names, form, sizes and layouts. It is the caller's to
 * free, on failure too. Code stays loaded until the process ends. */
bool module_load(struct module *module, const struct sim_ref *sim, struct header *build,
                 struct watch *watch);

#endif
