/* Peers around a table: simctl/net.h as a game would use it, on a wire that the test controls. */
#ifndef NET_TABLE_H
#define NET_TABLE_H

#include "netsim/lane.h"
#include "support/support.h"

enum { TABLE_TICKS = 4096, FRAME_MS = 16 };

struct toy {
    uint64_t tick, mix;
    int64_t places[PEERS];
};

struct sitter {
    struct table *table;
    uint32_t index;
    simctl_net *net;
    const simctl_net_status *status;
    struct parcel_queue queue;
    struct link_lane lanes[PEERS];
    bool is_frozen; /* it runs no frames */
    bool loads_by_hand, refuses_states;
    uint64_t content; /* that it loads */
    uint64_t slip_tick;

    struct toy toy;
    uint32_t input_size;
    bool variable_input;
    uint64_t hashes[TABLE_TICKS];
    uint64_t bytes_made, bytes_confirmed[PEERS];
    struct buffer events; /* of simctl_net_event, with their data on the heap */
};

struct table {
    struct sitter sitters[PEERS];
    struct link_settings links[PEERS][PEERS];
    uint64_t now_ms;
    size_t largest_datagram;
    /* May change a datagram that is being sent. */
    void (*tamper)(struct sitter *from, uint32_t to, uint8_t *data, size_t size);
};

/* All links get this latency and loss. It lives until the test ends. */
struct table *table_new(double latency_ms, double loss_percent, uint64_t seed);
void table_clear(struct table *table);

/* Fills in what the def leaves zero of abi, tables, nonce, name and input size. */
struct sitter *table_seat(struct table *table, uint32_t index, simctl_net_def def);
simctl_net_address table_address(uint32_t index);

/* Seats them all in order, with the first as host, and runs until all play. */
void table_start(struct table *table, uint32_t count, simctl_net_def def);

void table_run(struct table *table, uint32_t frames);
void table_cut(struct table *table, uint32_t from, uint32_t to);

/* The nth event of a kind about a seat, which may be ANY_PEER; or NULL. */
const simctl_net_event *sitter_event(const struct sitter *sitter, uint32_t kind, uint32_t seat,
                                     size_t n);

#endif
