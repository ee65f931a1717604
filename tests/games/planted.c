/* derelict, with a bug planted deep in it, for `simctl fuzz`. Build it with sim/derelict's sources
 * but sim.c, which it includes. -DBUG picks what breaks an invariant:
 *
 *   1  the marine whom a scientist follows leaves on the tick that another player joins,
 *      once a core has been downloaded
 *   2  the first marine has fired and swapped weapons in turn 12 times,
 *      each press alone
 *   3  a marine presses every button with both sticks pulled back while
 *      being revived */
#include <simctl/sim.h>

static const simctl_sim_def *sound_sim(void);
#define simctl_sim sound_sim
#include "derelict/sim.c" /* NOLINT(bugprone-suspicious-include) */
#undef simctl_sim

#ifndef BUG
#define BUG 1
#endif

struct planted {
    struct derelict game;
    uint32_t juggles;
    bool is_lost, is_haunted;
};

static bool leader_is_replaced(const struct derelict *game, const simctl_input *inputs,
                               uint32_t players)
{
    bool leaves = false;
    bool joins = false;
    for (uint32_t seat = 0; seat < players; seat++) {
        const struct marine *marine = &game->marines[seat];
        joins |= marine->status == MARINE_ABSENT && !inputs[seat].absent;
        for (uint32_t i = 0; i < MAX_SCIENTISTS; i++)
            leaves |= inputs[seat].absent && marine->status == MARINE_ACTIVE &&
                      game->scientists[i].status == SCIENTIST_FOLLOWING &&
                      game->scientists[i].leader.slot == marine->body.slot;
    }
    return leaves && joins && game->round.cores_downloaded > 0;
}

static void count_juggles(struct planted *planted, const struct derelict_input *pad)
{
    uint8_t next = planted->juggles % 2 ? BUTTON_SWAP : BUTTON_FIRE;
    if (pad->buttons != 0) planted->juggles = pad->buttons == next ? planted->juggles + 1 : 0;
}

static bool thrashes_while_revived(const struct marine *marine, const struct derelict_input *pad)
{
    const uint8_t all = BUTTON_FIRE | BUTTON_USE | BUTTON_SWAP;
    return marine->status == MARINE_DOWN && marine->revive_progress > 0 &&
           (pad->buttons & all) == all && pad->move_y < -100 && pad->aim_y < -100;
}

static void planted_tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct planted *planted = state;
    if (BUG == 1 && leader_is_replaced(&planted->game, inputs, match->players))
        planted->is_lost = true;
    if (BUG == 2) count_juggles(planted, inputs[0].data);
    for (uint32_t seat = 0; BUG == 3 && seat < match->players; seat++)
        planted->is_haunted |=
            thrashes_while_revived(&planted->game.marines[seat], inputs[seat].data);
    tick(match, state, inputs);
}

static const char *planted_invariant(const simctl_match *match, const void *state)
{
    const struct planted *planted = state;
    if (planted->is_lost) return "a scientist follows nobody";
    if (planted->juggles >= 24) return "a marine holds two weapons";
    return planted->is_haunted ? "a marine is both down and up" : invariant(match, state);
}

const simctl_sim_def *simctl_sim(void)
{
    static simctl_sim_def def;
    def = *sound_sim();
    def.name = "planted";
    def.state_size = sizeof(struct planted);
    def.state_type = "struct planted";
    def.ignore = "game.fx";
    def.tick = planted_tick;
    def.invariant = planted_invariant;
    return &def;
}
