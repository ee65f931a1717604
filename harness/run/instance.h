/* One live state of a game: its snapshots, and how the recorder and the feed see it. Child only.
 * Failure is as in run/game.h. */
#ifndef RUN_INSTANCE_H
#define RUN_INSTANCE_H

#include "recorder/subject.h"
#include "run/game.h"
#include "scenario/feed.h"

struct instance {
    struct game *game;
    void *state;
};

/* For this process only. Zeroed is empty, and one can be taken into again and again. */
struct snapshot {
    struct buffer bytes;
    uintptr_t address; /* of the struct that was copied */
};

/* Is the struct a snapshot, or does the game have both save and load? */
bool game_has_snapshots(const struct game *game);

bool instance_snapshot(const struct instance *instance, struct snapshot *snapshot);

/* Into the state that it was taken of, or into any other of that game. */
bool instance_restore(const struct instance *instance, const struct snapshot *snapshot);

/* The instance must outlive these. */
struct subject instance_subject(struct instance *instance);
struct feed *instance_feed(struct instance *instance, const struct scenario *scenario,
                           struct feed_def *def);

#endif
