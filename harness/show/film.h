/* A whole recording, held so that any tick of it can be looked at. */
#ifndef SHOW_FILM_H
#define SHOW_FILM_H

#include "format/seats.h"
#include "run/stage.h"
#include "show/shelf.h"

enum mark_kind { MARK_JOIN, MARK_LEAVE, MARK_NOTE };

struct mark {
    enum mark_kind kind;
    uint64_t tick;
    char *text;
};

/* Zeroed, it can be freed. It must not move. */
struct film {
    struct kept_recording file;
    struct header header;
    uint64_t first_tick, last_tick;
    struct buffer hashes; /* of uint64_t, from first_tick; the last tick may have none */
    struct buffer rows;   /* of size_t: where each tick's inputs start */
    struct buffer inputs;
    struct buffer marks; /* of struct mark */
    size_t text_bytes;   /* of the marks */
    struct shelf keyframes;
};

/* Nothing is read yet. The path must outlive it. */
bool film_open(struct film *film, const char *path, struct problem *problem);

/* Finds a game for it, as stage_for_recording does. */
bool film_stage(const struct film *film, struct stage *stage, const char *sim, const char *content,
                struct problem *problem);

/* Reads as far as the file is intact. Running it is what reports a fault beyond that. */
bool film_read(struct film *film, struct problem *problem);

/* The inputs that made a tick after the first. The seats are of the film's header. */
const simctl_input *film_inputs(const struct film *film, uint64_t tick, struct seats *seats);

bool film_hash(const struct film *film, uint64_t tick, uint64_t *hash);

void film_free(struct film *film);

#endif
