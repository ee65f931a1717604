/* A driver that plays a recording within the game itself. */
#ifndef EMBED_PLAYBACK_H
#define EMBED_PLAYBACK_H

#include "embed/driver.h"
#include "embed/platform.h"
#include "recorder/rerun.h"

struct playback_driver {
    struct driver driver; /* its context is this struct, which its `close` frees */
    struct host host;
    struct rerun rerun;
    struct result result;

    const char *in_path, *out_path;
    FILE *in;
    struct platform_file out;
};

/* Plays the file at `in_path`, and writes this machine's hashes to `out_path`, which may be NULL.
 * Both must last until its `open`. Returns NULL when out of memory. */
struct playback_driver *playback_new(const char *in_path, const char *out_path);

/* The halves of its `open`, for a driver that builds on it and sets the rerun's def in between. */
bool playback_load(struct playback_driver *playback, const struct driven_game *game);
bool playback_open_match(struct playback_driver *playback);

#endif
