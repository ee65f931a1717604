/* The memory through which a proxy asks the game's process to run a hook. They take turns. */
#ifndef RUN_PROGRAM_EXCHANGE_H
#define RUN_PROGRAM_EXCHANGE_H

#include <semaphore.h>
#include <simctl/sim.h>

#include "base/limits.h"
#include "run/module.h"
#include "run/program/errand.h"

#define EXCHANGE_BYTES ((size_t)MAX_CONTENT_SIZE + MAX_TEXT_SIZE + 2 * (size_t)PATH_MAX)

/* What `bytes` holds for each is given as: in the question; in the answer. */
enum request {
    REQUEST_INIT,      /* the params and the content's path, each with a NUL, and the content */
    REQUEST_TICK,      /* for each seat a struct seat_shape, and its input */
    REQUEST_DESCRIBE,  /* nothing; a tape of the visits */
    REQUEST_SAVE,      /* nothing; the snapshot */
    REQUEST_LOAD,      /* the snapshot */
    REQUEST_INVARIANT, /* nothing; the broken rule with its NUL, or nothing */
    REQUEST_ACCEPTS,   /* the input */
    REQUEST_BOT        /* the input; the same, filled in */
};

struct seat_shape {
    uint32_t size, absent;
};

/* The first answer, which is to no question. Its bytes are the build's header. */
struct offer {
    simctl_sim_def def; /* its pointers only say what the game has */
    struct loop_facts loop;
    bool copies_state, shows_struct;
    char state_type[MAX_NAME_SIZE], input_type[MAX_NAME_SIZE];
};

struct turns {
    _Alignas(64) sem_t asked; /* each has a cache line to itself */
    _Alignas(64) sem_t answered;
};

/* Pages that are never used cost nothing. */
struct exchange {
    struct turns turns;
    _Alignas(64) enum request request;
    uint64_t tick;
    uint64_t seed; /* or a bot's random number */
    uint32_t players;
    int32_t seat;
    bool failed, is_accepted, has_left_loop;
    size_t size; /* of the bytes */

    /* Where the struct was that `state` is a copy of; 0 if it holds nothing new. */
    uintptr_t state_address;
    struct offer offer;
    _Alignas(64) uint8_t bytes[EXCHANGE_BYTES];
    _Alignas(64) uint8_t state[MAX_STATE_SIZE];
};

/* How long one side looks for its turn before it sleeps. Zeroed, it starts out hopeful. */
struct patience {
    uint32_t misses, waits;
};

void exchange_wait(sem_t *turn, struct patience *patience);

/* The agent's work for ERRAND_SERVE. */
void exchange_serve(struct exchange *exchange, struct inside *inside, struct watch *watch);

#endif
