/* simctl's peer protocols, for a game to ship: lockstep, rollback and snapshot, for 2 to 8 players.
 *
 * The library has no clock, socket, thread or global. The game tells it the time, and gives it two
 * tables: a transport that moves datagrams, and the calls that run the simulation. To ship it, link
 * libsimctl-net.a, or compile the C99 files in harness/net with harness/base/buffer.c and hash.c.
 *
 *     simctl_net *net = simctl_net_open(&def, &error);
 *     simctl_net_host(net, seats, setup, setup_size);     or  simctl_net_join(net, &address);
 *     while (simctl_net_status_of(net)->state != SIMCTL_NET_ENDED) {
 *         simctl_net_advance(net, now_ms());              once for each tick of the wall clock
 *         draw();                                         the live state is the one to show
 *     }
 *     simctl_net_close(net);
 *
 * Every match starts with a SIMCTL_NET_MATCH event, on the host too: load what its bytes describe,
 * make state 0, and call simctl_net_ready. Loading may block, or take many frames.
 *
 * Under lockstep and rollback each peer talks to every other, so the address at which one peer sees
 * another must work for all. The host is an ordinary peer once the match has begun: it may leave,
 * and any peer lets a late joiner in, whose inputs are blank until it has the state and has caught
 * up. Under snapshot, clients talk to the host alone, and the match ends when it goes. Packets
 * have a checksum, but are neither signed nor encrypted.
 *
 * Callbacks run only inside simctl_net_advance and simctl_net_poll. They may call any function here
 * but those two and simctl_net_close. One simctl_net is for one thread at a time.
 *
 * simctl_net_address never changes. The other structs grow only at their end, with a new
 * SIMCTL_NET_ABI, and the enumerations gain values: ignore events that you do not know. C99 and
 * C++.
 */
#ifndef SIMCTL_NET_H
#define SIMCTL_NET_H

#include <simctl/sim.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIMCTL_NET_ABI 1

#define SIMCTL_NET_MAX_PLAYERS 8
#define SIMCTL_NET_MAX_DELAY 120     /* ticks */
#define SIMCTL_NET_MAX_SETUP 256     /* bytes */
#define SIMCTL_NET_MAX_MESSAGE 65536 /* bytes */

/* In a definition zero means the default, so this stands for no delay, window or smoothing. */
#define SIMCTL_NET_NONE 0xffffffffu
/* In place of a seat: every other peer. */
#define SIMCTL_NET_ALL 0xffffffffu

typedef struct simctl_net simctl_net;

/* Whatever the transport makes of it. Peers pass addresses on to each other as bytes. */
typedef struct simctl_net_address {
    uint8_t bytes[32];
} simctl_net_address;

/* Datagrams may be lost, repeated, reordered or damaged. No call may block. */
typedef struct simctl_net_transport {
    void *context;
    void (*send)(void *context, const simctl_net_address *to, const void *data, size_t size);
    /* Returns false if nothing waits. `size` comes in as the room, and goes out as what was used.
     */
    bool (*receive)(void *context, simctl_net_address *from, void *data, size_t *size);
    /* Optional: sends to wherever a host might be, for a join with no address. */
    void (*broadcast)(void *context, const void *data, size_t size);
} simctl_net_transport;

/* Protocols. */
enum {
    /* A tick runs once every input for it is there. Local input is delayed to hide the latency. */
    SIMCTL_NET_LOCKSTEP,
    /* Missing inputs are guessed, and ticks run again when a guess was wrong. */
    SIMCTL_NET_ROLLBACK,
    /* The host runs the match and sends its state. Clients run ahead of that on their own input. */
    SIMCTL_NET_SNAPSHOT
};

/* How rollback peers with unequal clocks stay in step. */
enum {
    SIMCTL_NET_BALANCE, /* the one ahead waits a little */
    SIMCTL_NET_LEADER   /* all predict up to the furthest tick that any packet reports */
};

/* Why a peer left, or why the session ended here. */
enum {
    SIMCTL_NET_NO_REASON,
    SIMCTL_NET_QUIT,
    SIMCTL_NET_TIMED_OUT,
    SIMCTL_NET_DROPPED,    /* another peer saw it go */
    SIMCTL_NET_MISBEHAVED, /* it sent what no peer would */
    SIMCTL_NET_HOST_GONE,
    SIMCTL_NET_OTHER_GAME,
    SIMCTL_NET_OTHER_VERSION,
    SIMCTL_NET_OTHER_CONTENT,
    SIMCTL_NET_FULL,
    SIMCTL_NET_NO_SNAPSHOTS, /* `save` or `load` is missing, or failed */
    SIMCTL_NET_NO_MEMORY
};

/* Kinds of event. */
enum {
    /* Load match number `value` from `data`, to play it in `seat`; then call simctl_net_ready. */
    SIMCTL_NET_MATCH,
    /* `seat` is taken from `tick` on. It comes for those who were there first, and for oneself. */
    SIMCTL_NET_JOINED,
    /* `seat` is empty after `tick`, which is the same for all who stay. `value` is the reason. */
    SIMCTL_NET_LEFT,
    /* `data` from `seat`. `value` is the type that the sender gave it. */
    SIMCTL_NET_MESSAGE,
    /* `seat` has another hash for the confirmed state `tick`. It comes once for each peer. */
    SIMCTL_NET_DESYNC,
    /* The session is over here, or never began. `value` is the reason. */
    SIMCTL_NET_CLOSED
};

/* Valid during the callback. */
typedef struct simctl_net_event {
    uint32_t kind;
    uint32_t seat;
    uint32_t value;
    uint64_t tick;
    const void *data;
    size_t size;
} simctl_net_event;

/* The game has one live state. Ticks count from 1 in each match. */
typedef struct simctl_net_game {
    void *context;
    /* Writes the local input for a tick into input_size zeroed bytes, and returns its size. It is
     * asked only for input that will be sent, so nothing is lost in a stall. */
    size_t (*input)(void *context, uint64_t tick, void *input);
    /* Runs a tick. Each comes once as `confirmed`, in order, and before that any number of times
     * as a guess. A snapshot client only ever guesses. */
    void (*tick)(void *context, uint64_t tick, const simctl_input *inputs, bool confirmed);
    void (*event)(void *context, const simctl_net_event *event);

    /* Optional. Called whenever the live state is a new confirmed one: the first, one that a tick
     * made, or one that was sent. Returns its hash, for peers to compare. */
    uint64_t (*confirm)(void *context, uint64_t tick);

    /* Without these two there is only lockstep, and nobody can join late. `save` returns the size
     * needed, or 0 for failure, and writes only if that fits. With `travels`, the bytes go to or
     * come from another machine, so they hold no addresses and must be checked. */
    size_t (*save)(void *context, void *buffer, size_t capacity, bool travels);
    bool (*load)(void *context, const void *data, size_t size, bool travels);

    /* Optional, for snapshot clients: writes the def's `tracked_count` numbers that the player sees
     * move, such as positions. See simctl_net_offsets. */
    void (*track)(void *context, double *values);
} simctl_net_game;

typedef struct simctl_net_def {
    uint32_t abi; /* SIMCTL_NET_ABI */
    const simctl_net_transport *transport;
    const simctl_net_game *game;
    uint64_t nonce; /* differs between peers, and each time that one joins: a random number */

    /* A peer that differs in any of these is refused. */
    const char *name;
    const char *version;
    uint64_t content; /* a hash of the level and whatever else must be equal */
    uint32_t input_size;
    bool variable_input; /* as SIMCTL_VARIABLE_INPUT */
    double tick_rate;    /* 0 means 60 */

    /* The host's choice holds for all. */
    uint32_t protocol;
    uint32_t players;    /* seats, taken or not; 0 means 2 */
    uint32_t timeout_ms; /* of silence, before a peer is dropped; 0 means 5,000 */

    /* Each peer's own. */
    uint32_t seats;           /* a bit for each seat that it would take; 0 means any */
    uint32_t delay_ticks;     /* 0 means 4 under lockstep and none under rollback */
    uint32_t window_ticks;    /* the most to predict; 0 means 8 under rollback, else no limit */
    uint32_t sync;            /* under rollback */
    uint32_t load_timeout_ms; /* as timeout_ms, for a peer that is loading; 0 means 120,000 */
    uint32_t mtu;             /* the largest datagram to send, 576 to 1,472; 0 means 1,200 */
    uint32_t snapshot_ticks;  /* between the host's snapshots; 0 means 3 */
    uint32_t smooth_ticks;    /* over which a correction is spread; 0 means 6 */
    uint32_t tracked_count;
} simctl_net_def;

/* States. */
enum {
    SIMCTL_NET_CONNECTING,
    SIMCTL_NET_LOADING, /* from SIMCTL_NET_MATCH until simctl_net_ready */
    SIMCTL_NET_WAITING, /* for other peers, or for a first state */
    SIMCTL_NET_PLAYING,
    SIMCTL_NET_LEAVING,
    SIMCTL_NET_ENDED
};

typedef struct simctl_net_status {
    uint32_t state;
    uint32_t reason; /* once it has ended */
    uint32_t protocol, players;
    uint32_t seat;
    uint32_t seats;                     /* a bit for each that is connected, this one included */
    uint32_t match;                     /* from 1 */
    uint32_t delay_ticks, window_ticks; /* in force; 0 is none */
    uint64_t tick;                      /* of the live state */
    uint64_t confirmed_tick;

    /* Of the last simctl_net_advance. */
    uint32_t rollback_depth; /* the ticks that a wrong guess had spoilt; 0 if there was none */
    uint64_t wrong_bytes;    /* under snapshot: how much of the state a correction changed */
    double wrong_by;         /* and the most that it moved a tracked value */

    /* Since simctl_net_open. */
    uint64_t hashes_compared, snapshots;
    uint64_t packets_sent, packets_received, bytes_sent, bytes_received;
    uint64_t garbage_packets, short_packets, duplicate_packets, stale_packets; /* all dropped */
} simctl_net_status;

/* The connection to one other peer. */
typedef struct simctl_net_link {
    double round_trip_ms; /* smoothed; it includes what a packet waits for a poll */
    double lead_ticks;    /* how far this peer runs ahead of that one */
    uint64_t packets_received, packets_missed;
} simctl_net_link;

/* What came of a frame. */
enum {
    SIMCTL_NET_IDLE,    /* no match is being played */
    SIMCTL_NET_RAN,     /* the live state moved on */
    SIMCTL_NET_STALLED, /* an input is late */
    SIMCTL_NET_YIELDED  /* it waited, so that a slower peer can catch up */
};

/* Copies all that it keeps. On failure it returns NULL, and points `error`, unless that is NULL, at
 * a sentence that says why. */
simctl_net *simctl_net_open(const simctl_net_def *def, const char **error);

/* Takes NULL. Others find out only by the silence; simctl_net_leave tells them. */
void simctl_net_close(simctl_net *net);

/* Call one of these two, once. They return false if they cannot do as asked.
 *
 * The match starts when `founders` peers have loaded it, the host included; 0 means all seats.
 * `setup` tells them what to load: a seed, a level's name. With no address, a join takes the first
 * host that answers a broadcast and would let it in. */
bool simctl_net_host(simctl_net *net, uint32_t founders, const void *setup, size_t size);
bool simctl_net_join(simctl_net *net, const simctl_net_address *address);

/* On the host: stops waiting for founders, and starts with those who have loaded. */
void simctl_net_start(simctl_net *net);

/* State 0 is live. With other `content` than the match's, this peer leaves instead. */
void simctl_net_ready(simctl_net *net, uint64_t content);

/* One frame: receives, runs ticks, and sends. `now_ms` is any clock that does not go back. */
uint32_t simctl_net_advance(simctl_net *net, uint64_t now_ms);

/* Receives and keeps the connections alive, and runs no tick. It is optional between frames. */
void simctl_net_poll(simctl_net *net, uint64_t now_ms);

/* A message arrives once, and in order with its sender's others, unless either end goes first.
 * Returns false if it is too large, nobody is in that seat, or a megabyte is waiting already. */
bool simctl_net_send(simctl_net *net, uint32_t seat, uint32_t type, const void *data, size_t size);

/* Ends the match for all at one tick, a little later, and starts another. If several peers ask at
 * once, one of them wins. Under snapshot only the host may ask. */
bool simctl_net_next_match(simctl_net *net, uint64_t content, const void *setup, size_t size);

/* Says goodbye. Go on polling until SIMCTL_NET_CLOSED, which takes two seconds at most. */
void simctl_net_leave(simctl_net *net);

/* These live as long as `net`, and change with it. The link is NULL where there is none. */
const simctl_net_status *simctl_net_status_of(const simctl_net *net);
const simctl_net_link *simctl_net_link_to(const simctl_net *net, uint32_t seat);

/* What to add to each tracked value when drawing, so that a correction glides instead of jumping.
 * The state itself is never touched. */
const double *simctl_net_offsets(const simctl_net *net);

/* As "it has other content". */
const char *simctl_net_reason_text(uint32_t reason);

#ifdef __cplusplus
}
#endif

#endif
