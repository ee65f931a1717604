/* How a game's recorder hands its loop over to whoever plays a recording back.
 *
 * simctl starts a game with DRIVER_VARIABLE set to the path of a library. The recorder loads that,
 * and calls its DRIVER_SYMBOL, for each match. Games that have shipped meet later versions of
 * simctl here, so these structs only ever grow at their end, with a new DRIVER_ABI. A driver serves
 * every version up to its own, reads no more than a game's version has, and passes over flags that
 * it does not know. tests/games/shipped.c holds it to the first version.
 */
#ifndef EMBED_DRIVER_H
#define EMBED_DRIVER_H

#include <simctl/recorder.h>

#define DRIVER_ABI 1
#define DRIVER_VARIABLE "SIMCTL_DRIVER"
#define DRIVER_SYMBOL "simctl_driver"

/* What a game has opened. It lasts until close. */
struct driven_game {
    uint32_t abi;   /* the recorder's DRIVER_ABI */
    uint32_t flags; /* of its def */
    /* Its own `abi` says how long it is. A checksum comes as a `describe`. */
    const simctl_sim_def *def;
    void (*state_fields)(simctl_table *table, const void *scratch);
    void (*input_fields)(simctl_table *table, const void *scratch);
    /* The very one that the hooks must be given. Its `world` may change until `start`. */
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

/* The type of DRIVER_SYMBOL. It gets the recorder's DRIVER_ABI. If it cannot serve that, it says
 * why itself, and returns NULL or ends the program. */
typedef const struct driver *driver_entry(uint32_t abi);

/* All that a playback replaces in a match. */
static inline void match_take_played(simctl_match *match, const simctl_match *played)
{
    match->seed = played->seed;
    match->players = played->players;
    match->seat = played->seat;
    match->params = played->params;
    match->content = played->content;
    match->content_size = played->content_size;
    match->content_path = played->content_path;
}

#endif
