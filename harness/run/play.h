/* The child's side of a session: the loop of ticks around the recorder. */
#ifndef RUN_PLAY_H
#define RUN_PLAY_H

#include "run/session.h"

/* A child's work, whose context is a struct session. */
void play_session(void *session, struct watch *watch);

/* Opens the match that a recording is of, once the game has proved to be that one. With `exact`,
 * another identity is VERDICT_UNUSABLE; otherwise it is a note. Failure is as in run/game.h. */
bool play_open_recorded(struct game *game, const struct header *recorded, const struct stage *stage,
                        int32_t seat, bool exact);

/* Lists as skipped the globals of a game that says it lives in them, unless they are hashed. */
void play_skip_globals(const struct game *game);

/* Makes a broken invariant the verdict, unless there is one. Returns false if it did so, or if
 * the hook failed. */
bool play_holds_invariant(const struct instance *instance, uint64_t tick);

#endif
