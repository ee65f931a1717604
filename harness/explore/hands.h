/* Plays all the seats for one trip, in a given style. It gives only inputs that the game accepts.
 * Child only; check game->failed after each call. */
#ifndef EXPLORE_HANDS_H
#define EXPLORE_HANDS_H

#include "base/limits.h"
#include "explore/tweak.h"
#include "explore/walker.h"

enum { MOST_HABITS = 64 };

struct hands {
    struct walker *walker;
    const struct header *match;
    const struct archive *archive;
    uint64_t *random;
    struct tweaker tweaker;
    struct seats seats;          /* what they give */
    struct seats model, attempt; /* a row from the archive; an input that is being tried */
    struct buffer corpus;        /* the nodes that came from recordings */

    enum style_of_play style;
    uint32_t ticks;   /* played in this trip */
    uint32_t soloist; /* the only seat that acts, or MAX_PLAYERS */
    uint32_t churn;   /* someone joins or leaves once in so many ticks; 0 for never */
    uint32_t jostle;  /* the bot is overruled once in so many ticks; 0 for never */
    uint32_t period;  /* a held input is let go once in so many ticks; 0 for never */
    uint32_t habits[MOST_HABITS], habit_count; /* rows on the tape */
    uint32_t hold_bits;                        /* a habit is held for up to 2 to this power ticks */
    uint32_t wait_ticks[MAX_PLAYERS];
    const uint8_t *splice_start, *splice_end, *splice_row;
    const struct move *move;
    uint32_t rest_ticks; /* before the move */
};

/* It needs freeing on failure too. */
bool hands_open(struct hands *hands, struct walker *walker);
void hands_free(struct hands *hands);

/* Returns how many ticks the trip from `node` should last. PLAY_UNSEEN and PLAY_SOONER take their
 * input from `model`, a later node. */
uint32_t hands_begin(struct hands *hands, enum style_of_play style, uint32_t node, uint32_t model);

/* In place of a style. */
void hands_begin_move(struct hands *hands, const struct move *move, uint32_t rest_ticks,
                      uint32_t node);

/* Makes up a move. Returns false if it got none that is accepted and fits. */
bool hands_make_move(struct hands *hands, struct move *move);

/* Is some of the move already held at the node? */
bool hands_hold_part(struct hands *hands, const struct move *move, uint32_t node);

/* Returns NULL where an unseen node or a move has an input that the game does not accept. */
const simctl_input *hands_next(struct hands *hands);

#endif
