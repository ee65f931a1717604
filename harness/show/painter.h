/* The child's side of a booth. Each picture is painted in a fork that is then thrown away, so
 * nothing that `draw` does, from a stray store to a crash, reaches the match. */
#ifndef SHOW_PAINTER_H
#define SHOW_PAINTER_H

#include "recorder/imager.h"
#include "show/booth.h"

/* Set the first four members, and zero the rest. */
struct painter {
    struct booth *booth;
    struct instance *instance;
    struct imager *imager; /* NULL if pictures need no hash */
    double timeout_s;

    struct child fork;
    double looked_s;
    struct request request;
    uint64_t tick;
};

/* For the start of any child of a viewer: Ctrl-C is the viewer's to act on. */
void leave_signals_to_viewer(void);

/* Waits up to `wait_s` for a message from the viewer. */
bool painter_listen(const struct painter *painter, double wait_s, struct message *message);

void painter_answer(const struct painter *painter, enum answer answer);

/* Starts on a picture of the state as it is now. The match may go on meanwhile. */
void painter_start(struct painter *painter, const struct request *request, uint64_t tick,
                   bool took_shortcut);

/* Answers the viewer if the picture is ready. Returns whether it is still being painted. */
bool painter_is_busy(struct painter *painter);

void painter_wait(struct painter *painter);

#endif
