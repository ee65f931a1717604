#include "explore/rota.h"

#include <math.h>

/* A style's yield is that of about this many of its latest ticks. */
#define MEMORY_TICKS 8192.0

static bool adapts(enum style_of_play style)
{
    return style <= PLAY_FINE_SWEEP;
}

/* Of all ticks, in parts of their sum. One that finds nothing keeps a quarter of its share. */
static double share_of(const struct desk *desk, enum style_of_play style)
{
    static const double shares[PLAY_COUNT] = {
        [PLAY_TAP] = 30,   [PLAY_MASH] = 22,    [PLAY_HOLD] = 14,        [PLAY_HABIT] = 24,
        [PLAY_SPLICE] = 8, [PLAY_SWEEP] = 400,  [PLAY_FINE_SWEEP] = 200, [PLAY_AUDITION] = 10,
        [PLAY_BOT] = 50,   [PLAY_MARATHON] = 7, [PLAY_STUDY] = 2,        [PLAY_UNSEEN] = 100};
    /* Its yield is in moves learnt. */
    if (style == PLAY_AUDITION) return shares[style] * (0.2 + fmin(1, desk->accounts[style].yield));
    double best = 0;
    for (enum style_of_play other = PLAY_TAP; adapts(other); other++)
        best = fmax(best, desk->accounts[other].yield);
    if (!adapts(style) || best == 0) return shares[style];
    double merit = desk->accounts[style].yield / best;
    return shares[style] * (0.25 + 2 * merit * merit);
}

void rota_next(struct desk *desk, const bool shut[PLAY_COUNT])
{
    struct account *accounts = desk->accounts;
    struct account *last = &accounts[desk->style];
    /* A trip that gets nowhere must not keep its style at the head of the queue. */
    double ticks = (double)(desk->ticks - desk->ticks_settled) + 0.25;
    last->due += ticks / share_of(desk, desk->style);
    last->yield = last->yield * MEMORY_TICKS / (MEMORY_TICKS + ticks) + desk->worth;
    desk->ticks_settled = desk->ticks;
    desk->worth = 0;

    desk->style = shut[PLAY_UNSEEN] ? PLAY_TAP : PLAY_UNSEEN;
    for (enum style_of_play style = PLAY_TAP; style < PLAY_UNSEEN; style++)
        if (!shut[style] && accounts[style].due < accounts[desk->style].due) desk->style = style;
    /* No share is saved up. */
    for (enum style_of_play style = PLAY_TAP; style < PLAY_UNSEEN; style++)
        if (shut[style]) accounts[style].due = fmax(accounts[style].due, accounts[desk->style].due);
    if (desk->studies == 0) desk->style = PLAY_STUDY;
}
