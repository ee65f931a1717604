/* A stream of states from a child to its supervisor, through shared memory. What a child has put in
 * outlives it, so its last state before a crash is never lost. */
#ifndef HUNT_COMPARE_CHANNEL_H
#define HUNT_COMPARE_CHANNEL_H

#include "hunt/compare/pair.h"
#include "recorder/imager.h"

struct channel;

/* Before the child starts. Returns NULL when out of memory. */
struct channel *channel_new(void);
void channel_free(struct channel *channel);

/* Empties it, while no child writes. */
void channel_reset(struct channel *channel);

/* States before this tick may come without their images. */
void channel_want_images_from(struct channel *channel, uint64_t tick);

/* Tells the child to stop. */
void channel_close(struct channel *channel);

/* The child's end. Set `channel`, and zero the rest. */
struct sender {
    struct channel *channel;
    bool has_sent_header;
    size_t columns_sent;
};

/* A session's `observe`, for a struct sender. It waits while the channel is full. */
bool sender_send(void *sender, const struct imager *imager, uint64_t tick);

enum frame_kind { FRAME_HEADER, FRAME_PATH, FRAME_HASH, FRAME_IMAGE };

/* `size` bytes follow: an encoded header, a name with its NUL, or an image. */
struct channel_frame {
    uint64_t tick, hash;
    uint32_t kind, size;
    uint32_t parent, type; /* of a path, as in format/entry.h */
};

/* The supervisor's end. Set the first three members, and zero the rest. */
struct receiver {
    struct channel *channel;
    void *context;
    /* Is the child gone? If `patient`, it may take a moment to say, and looks out for a hang. */
    bool (*has_ended)(void *context, bool patient);
    uint64_t read, written;
};

/* Waits for the next frame, and leaves its bytes in `data`. Returns false at the stream's end. */
bool receiver_next(struct receiver *receiver, struct channel_frame *frame, struct buffer *data);

#endif
