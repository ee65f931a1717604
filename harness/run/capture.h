/* A whole state with its names, taken in a child and read by its parent. */
#ifndef RUN_CAPTURE_H
#define RUN_CAPTURE_H

#include "os/output.h"
#include "run/instance.h"
#include "state/diff.h"

/* Zeroed is empty. */
struct capture {
    struct layout layout;
    struct buffer bytes;
};

static inline struct view capture_view(const struct capture *capture)
{
    return (struct view){&capture->layout, capture->bytes.data};
}

/* In the child: the state in this build's own layout. With `as_hashed` it is the image, with no
 * ignored fields and one NaN; otherwise only addresses are taken out. Failure is as in run/game.h.
 */
bool capture_take(struct capture *capture, struct instance *instance, bool as_hashed);

/* Through a scratch output that was opened before the child started. */
bool capture_send(const struct capture *capture, struct output *scratch, struct problem *problem);

/* Returns false if none was sent. */
bool capture_receive(struct capture *capture, const struct output *scratch);

void capture_free(struct capture *capture);

#endif
