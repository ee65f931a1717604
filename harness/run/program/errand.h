/* Work that a child hands on to a program that is started anew, and so has none of its memory.
 *
 * What the work needs travels in a parcel: a file in memory that both map. It holds a struct, the
 * root, and copies of what the root points to. The child stands in for the program meanwhile, so
 * that its supervisor sees the program's progress, and its death, as the child's own.
 */
#ifndef RUN_PROGRAM_ERRAND_H
#define RUN_PROGRAM_ERRAND_H

#include <stdatomic.h>
#include <sys/types.h>

#include "run/stage.h"
#include "run/watch.h"

enum errand_kind { ERRAND_SERVE, ERRAND_TRIAL, ERRAND_TRACE, ERRAND_PROFILE };

/* What one of the root's pointers leads to. */
struct piece {
    const void *slot; /* the pointer itself, within the root; one that is NULL stays so */
    size_t size;
    size_t sent;     /* how much of it the program gets; the rest is zeros there */
    bool comes_back; /* what the program has made of it is copied back */
};

enum { MOST_PIECES = 24 };

/* Zeroed is empty. */
struct pieces {
    size_t count;
    struct piece items[MOST_PIECES];
};

void pieces_send(struct pieces *pieces, const void *slot, size_t size);
void pieces_send_text(struct pieces *pieces, const char *const *slot);
void pieces_send_stage(struct pieces *pieces, const struct stage *stage); /* within the root */
void pieces_share(struct pieces *pieces, const void *slot, size_t size, size_t sent);

/* Where the kernel puts the program. Not every system lets that be chosen. */
enum addresses { ADDRESSES_ANY, ADDRESSES_PINNED, ADDRESSES_RANDOM };

bool errand_can_pin_addresses(void);

struct errand_def {
    enum errand_kind kind;
    /* A game that embeds the recorder is started itself. For any other, simctl is. */
    const struct sim_ref *sim;
    enum addresses addresses;
    const void *root;
    size_t root_size, root_sent;
    struct pieces pieces;
};

struct parcel {
    uint64_t seal; /* tells a parcel of this very simctl */
    enum errand_kind kind;
    _Atomic pid_t taker;
    size_t count;
    struct {
        size_t slot, offset;
    } places[MOST_PIECES];
    struct watch watch; /* the program's */
};

void *parcel_root(struct parcel *parcel);

/* The child's side. */

struct errand {
    struct parcel *parcel;
    size_t size, offsets[MOST_PIECES];
    int file;
    pid_t pid;
    int status; /* from waitpid, once it has ended */
    bool is_asked_where;
    const struct sim_ref *sim;
    struct watch *watch; /* the child's */
};

/* Failure is in the watch's result. One of the child's threads must then keep calling errand_wait.
 */
bool errand_start(struct errand *errand, const struct errand_def *def, struct watch *watch);

/* Waits a few milliseconds, and returns whether the program has ended. */
bool errand_wait(struct errand *errand);

/* Ends the child in the way that the program has ended. */
_Noreturn void errand_die_alike(struct errand *errand);

/* Waits for the work, with the program's watch showing in the child's; copies back; and ends as the
 * program did. `poll` is called meanwhile, unless it is NULL. */
_Noreturn void errand_await(struct errand *errand, const struct errand_def *def,
                            void (*poll)(struct errand *errand, const struct errand_def *def));

/* The parcel's copy of what a pointer in the root leads to. */
void *errand_piece(const struct errand *errand, const struct errand_def *def, const void *slot);

/* Frees an errand whose program has ended. */
void errand_free(struct errand *errand);

/* The program's side. */

/* Returns NULL if no parcel waits for this program. From now on a death leaves last words. */
struct parcel *parcel_take(void);

_Noreturn void parcel_finish(struct parcel *parcel);

#endif
