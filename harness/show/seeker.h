/* The child that brings a game to any tick of a film, and paints it. */
#ifndef SHOW_SEEKER_H
#define SHOW_SEEKER_H

#include "show/booth.h"
#include "show/survey.h"

/* Which shortcuts it may take. Each level is given up once it has led to a wrong state. */
enum trust {
    TRUST_KEYFRAMES, /* the recording's, and all below */
    TRUST_SNAPSHOTS, /* of this build's own unbroken run */
    TRUST_NOTHING
};

struct seeker_def {
    const struct deck_def *deck;
    struct booth *booth;
    const struct survey *audit;
    enum trust trust;
};

/* A child's work, whose context is a struct seeker_def. */
void seeker_serve(void *context, struct watch *watch);

#endif
