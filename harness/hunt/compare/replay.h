/* Asks a build about recordings that have been compared with each other. */
#ifndef HUNT_COMPARE_REPLAY_H
#define HUNT_COMPARE_REPLAY_H

#include "hunt/compare/panel.h"

/* Replays each recording, where the states differ or some could not be compared. It sets the
 * opinions, and may find an earlier tick, or the fields and their values. */
void compare_by_replay(const struct compare_recordings_def *def, struct panel *panel);

#endif
