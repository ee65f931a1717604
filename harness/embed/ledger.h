/* Decides when the ticks that are held go to the file. All of this needs the spool's lock.
 *
 * A failure to write is kept, and from then on ticks only leave the backlog.
 */
#ifndef EMBED_LEDGER_H
#define EMBED_LEDGER_H

#include "embed/tracks.h"

/* Set the first group of members, and zero the rest. It must not move. */
struct ledger {
    struct tracks tracks;
    bool is_writing;
    uint32_t states_held; /* 0 for the default, which the clock bounds too */

    struct backlog backlog;
    uint64_t full_until; /* the states before this tick are written in full */
    uint64_t flushed_ms;
    struct problem failure;
};

/* For what the tracks return, given the ledger's `failure`. */
void ledger_check(struct ledger *ledger, bool is_written);

void ledger_start(struct ledger *ledger, struct slot *slot);

/* The running slot has its image. */
void ledger_add(struct ledger *ledger);

void ledger_confirm(struct ledger *ledger, uint64_t tick);

/* Writes what has waited too long, while the game does not tick. */
void ledger_tend(struct ledger *ledger);

void ledger_note(struct ledger *ledger, uint64_t tick, const char *text);

/* Has every state that is held written in full: at once if it is confirmed, or else when it is. */
void ledger_write_held(struct ledger *ledger);

/* Each ends the file. The first leaves it with no end, so that it cannot pass for whole. */
void ledger_break_off(struct ledger *ledger);
void ledger_complete(struct ledger *ledger);
void ledger_crash(struct ledger *ledger, const char *text);

void ledger_free(struct ledger *ledger);

#endif
