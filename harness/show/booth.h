/* A child that holds a game and shows it on request, as the viewer sees it. No game code runs on
 * this side, and nothing that comes from the other is trusted. */
#ifndef SHOW_BOOTH_H
#define SHOW_BOOTH_H

#include "run/capture.h"
#include "run/child.h"
#include "show/display.h"

enum { MAX_LENSES = 8, EASEL_BYTES = 96 << 20 };

struct request {
    uint64_t tick;     /* unused in live play */
    bool runs_through; /* every tick on the way forwards, as in playing */
    bool wants_state;  /* with its names */
    uint32_t lens_count;
    struct lens lenses[MAX_LENSES];
};

enum message_kind { MESSAGE_PAINT, MESSAGE_CONTROL, MESSAGE_MARK, MESSAGE_PAUSE, MESSAGE_QUIT };

struct message {
    enum message_kind kind;
    uint32_t player, control; /* for MESSAGE_CONTROL */
    float value;              /* for that and MESSAGE_PAUSE */
    struct request request;
};

enum answer {
    ANSWER_NONE,
    ANSWER_PAINTED,
    ANSWER_UNDER_WAY, /* ask again */
    ANSWER_TOO_FAR,   /* only a new child can go back to that tick */
    ANSWER_ENDED      /* the child has */
};

/* What is known of a picture besides what it shows. */
struct caption {
    uint64_t tick, hash;
    uint8_t has_hash, has_draw;
    uint8_t took_shortcut; /* it was reached through a snapshot */
    uint32_t sizes[MAX_LENSES];
    struct mapping cameras[MAX_LENSES];
    char trouble[MESSAGE_SIZE]; /* what went wrong with the painting, or "" */
};

/* Shared memory. The display lists lie one after the other. */
struct easel {
    struct caption caption;
    _Alignas(8) uint8_t lists[EASEL_BYTES];
};

/* Zeroed is empty. */
struct picture {
    bool exists;
    struct request request; /* that it answers */
    struct caption caption;
    struct buffer lists[MAX_LENSES];
    struct capture state; /* with no fields, if there is none */
};

/* Zeroed, it can be closed. */
struct booth {
    struct child child;
    double looked_s;
    int socket, child_socket;
    struct easel *easel;
    struct output scratch; /* for the state */
    const struct metrics *metrics;
    bool is_asked;
    struct request asked;
};

bool booth_open(struct booth *booth, const struct metrics *metrics, struct problem *problem);

/* Starts a child, where there is none. */
bool booth_start(struct booth *booth, const struct child_def *def, struct problem *problem);

/* Returns false if the child is not listening, or is far behind. */
bool booth_send(struct booth *booth, const struct message *message);
void booth_ask(struct booth *booth, const struct request *request);

/* Waits up to `wait_s` for an answer. ANSWER_PAINTED has filled in the picture. */
enum answer booth_poll(struct booth *booth, double wait_s, struct picture *picture);

/* Asks the child to close its game, and gives it up to `patience_s`. It must then be finished. */
void booth_dismiss(struct booth *booth, double patience_s);

void booth_close(struct booth *booth);

bool same_lenses(const struct request *first, const struct request *second);

void picture_free(struct picture *picture);

/* Supervises a child from a loop that does its waiting elsewhere. `looked_s` starts as 0. */
bool child_has_ended(struct child *child, double *looked_s);

/* Returns whether the file can be read. */
bool wait_to_read(int file, double wait_s);

#endif
