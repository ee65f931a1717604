/* A match that people play, and that is recorded as they do. A child runs it by its own clock, so
 * neither the frame rate nor the painting changes its step. */
#ifndef SHOW_LIVE_H
#define SHOW_LIVE_H

#include "run/session.h"
#include "show/booth.h"
#include "show/deck.h"

enum { KEYS_TEXT_SIZE = 4096, OVERLAY_SIZE = 1024 };

struct party_def;

/* What it points to must outlive the match. */
struct live_def {
    const struct stage *stage;
    const struct scenario *scenario; /* the match, and what the other seats do */
    const struct film *from;         /* or NULL; its inputs are played up to from_tick */
    uint64_t from_tick;
    uint64_t last_tick; /* UINT64_MAX for none */
    uint32_t first_seat, local_count;
    double timeout_s;
    struct output *out;
    const struct party_def *party; /* or NULL */
};

/* What the child tells the viewer. */
struct live_status {
    uint64_t tick;
    uint64_t seed;
    uint64_t hashes_compared; /* with peers */
    double tick_rate;
    uint32_t players, first_seat, marks;
    uint8_t has_begun, is_waiting, has_desync;
    char game[128];
    char keys[KEYS_TEXT_SIZE];  /* as bindings_describe gives them */
    char overlay[OVERLAY_SIZE]; /* lines about the network */
    char notice[MESSAGE_SIZE];  /* what the players should know, or "" */
};

/* Zeroed, it can be closed. It must not move. */
struct live {
    struct live_def def;
    struct booth booth;
    struct session session;
    struct live_status *shared;
    struct live_status status; /* a copy that is safe to read */
    struct picture picture;

    bool has_ended, has_recording; /* once it has ended, `run` says how */
    struct run run;
};

bool live_open(struct live *live, const struct live_def *def, const struct metrics *metrics,
               struct problem *problem);

/* Asks for a picture, if the match has moved on or the lenses have changed, and waits up to
 * `wait_s`. Returns whether there is a new one. */
bool live_poll(struct live *live, const struct request *request, double wait_s);

/* Ends the match, if it has not ended, and finishes its recording. */
void live_end(struct live *live);

void live_close(struct live *live);

#endif
