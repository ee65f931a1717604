/* The window of `simctl play`. */
#ifndef VIEWER_CABINET_H
#define VIEWER_CABINET_H

#include "cli/viewer/hands.h"
#include "cli/viewer/speaker.h"
#include "cli/viewer/widgets.h"
#include "show/live.h"

struct cabinet {
    struct window window;
    struct speaker speaker;
    struct hands hands;
    struct live live;

    /* Called once, as soon as the match has ended. It returns a line for the player. */
    const char *(*keep)(void *context);
    void *context;
    const char *farewell;

    bool is_done, is_paused, shows_help, hides_overlay;
    bool has_shown_game, lets_run; /* a local match starts paused */
    uint32_t marks;
    double started_s, marked_s;
};

/* Runs the window until it is closed, and ends the match. */
void cabinet_run(struct cabinet *cabinet);

#endif
