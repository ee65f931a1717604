/* Turns the calls that a game makes to its recorder into hooks that simctl calls. Agent only.
 *
 * Both want to own the loop, so simctl's work runs on a stack of its own, in the game's thread, and
 * the two take turns. The game waits in a recorder call while the work runs; a hook lets it go on:
 *
 *     init      from simctl_recorder_open to simctl_recorder_start
 *     tick      from there, or from the last simctl_recorder_end_tick, to the next
 *     release   with SIMCTL_RECORDER_REMATCH, on to the next simctl_recorder_open
 */
#ifndef RUN_PROGRAM_INSIDE_H
#define RUN_PROGRAM_INSIDE_H

#include "embed/driver.h"
#include "run/module.h"
#include "run/program/errand.h"

struct inside;

/* `work` starts when the game first opens a match, and the program ends with it. Returns NULL when
 * out of memory. */
const struct driver *inside_open(struct parcel *parcel,
                                 void (*work)(struct parcel *parcel, struct inside *inside));

/* For module_load: the game as a module would give it. */
const simctl_sim_def *inside_def(struct inside *inside, struct module *module);

/* The program or library that has the game's types. */
const char *inside_file(const struct inside *inside);

/* Where the game's stack ends, while it waits in simctl_recorder_open. */
const void *inside_game_frame(const struct inside *inside);

/* The first page after the work's stack and all else that is kept here. */
const void *inside_end(const struct inside *inside);

const struct driven_game *inside_game(const struct inside *inside);

#endif
