/* The flags of `simctl play` that are about the network. */
#ifndef VIEWER_PLAY_PARTY_H
#define VIEWER_PLAY_PARTY_H

#include "cli/command.h"
#include "show/live.h"
#include "show/party.h"

/* Refuses a flag that would have no effect. */
bool party_flags_fit(const struct arguments *arguments, struct problem *problem);

/* With --host or --join, opens the socket and hangs the party on the match. */
bool party_from_flags(struct party_def *party, struct live_def *live,
                      const struct arguments *arguments, struct problem *problem);

#endif
