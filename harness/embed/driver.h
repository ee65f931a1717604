/* How a game's recorder hands its loop over to whoever plays a recording back.
 *
 * simctl starts a game with DRIVER_VARIABLE set to the path of a library. The recorder loads that,
 * and calls its DRIVER_SYMBOL. Games that have shipped meet later versions of simctl here, so these
 * structs only ever grow at their end, with a new SIMCTL_RECORDER_ABI.
 */
#ifndef EMBED_DRIVER_H
#define EMBED_DRIVER_H

#include <simctl/recorder.h>

#define DRIVER_VARIABLE "SIMCTL_DRIVER"
#define DRIVER_SYMBOL "simctl_driver"

/* What a game has opened. It lasts until close. */
struct driven_game {
    uint32_t abi;   /* the recorder's SIMCTL_RECORDER_ABI */
    uint32_t flags; /* of its def */
    /* With no open, close, init, tick or release. A checksum comes as a `describe`. */
    const simctl_sim_def *def;
    void (*state_fields)(simctl_table *table, const void *scratch);
    void (*input_fields)(simctl_table *table, const void *scratch);
    /* The very one that the hooks must be given. */
    simctl_match *match;
};

struct driver {
    void *context;
    /* Replaces what a playback replaces in the match. Returns false if there is nothing to play;
     * then only `status` and `close` are called. */
    bool (*open)(void *context, const struct driven_game *game);
    uint64_t (*start)(void *context, void *state);
    /* One for each player, or NULL at the end. `tick` is the game's own count. */
    const simctl_input *(*begin_tick)(void *context, uint64_t tick);
    void (*end_tick)(void *context);
    /* The game has used the recorder wrongly, or a hook has called `fail`. Only `status` and
     * `close` follow. For a wrong def it comes in place of `open`, and from a hook it comes within
     * the call that runs the hook. */
    void (*fail)(void *context, simctl_recorder_status status, const char *message);
    /* Something that the recorder has seen, and that changes no verdict. */
    void (*note)(void *context, const char *text);
    /* `message` is left alone while all is well. */
    simctl_recorder_status (*status)(void *context, char *message, size_t capacity);
    /* Returns the last status, as `status` does. */
    simctl_recorder_status (*close)(void *context, char *message, size_t capacity);
    /* May be NULL. It comes last before the game sets a match up or runs a tick, on the stack that
     * the game will use, and returns true. */
    bool (*enter_tick)(void *context);
};

/* The type of DRIVER_SYMBOL. */
typedef const struct driver *driver_entry(void);

#endif
