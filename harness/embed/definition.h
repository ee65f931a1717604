/* Checks what a game hands to simctl_recorder_open. What is wrong is VERDICT_USAGE. */
#ifndef EMBED_DEFINITION_H
#define EMBED_DEFINITION_H

#include <simctl/recorder.h>

#include "base/problem.h"

/* Fills in `game` with the defaults applied. */
bool definition_adopt(const simctl_recorder_def *def, simctl_sim_def *game,
                      struct problem *problem);

/* For a match that is played live. */
bool definition_allows(const simctl_sim_def *game, const simctl_match *match,
                       struct problem *problem);

bool definition_takes(const simctl_sim_def *game, const simctl_input *seats, uint32_t players,
                      struct problem *problem);

#endif
