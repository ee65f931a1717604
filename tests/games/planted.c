/* derelict, with a bug planted deep in it, for `simctl fuzz`. Build it with sim/derelict's sources
 * but sim.c, which it includes. -DBUG picks what breaks an invariant:
 *
 *   1  the marine whom a scientist follows leaves on the tick that another player joins,
 *      once a core has been downloaded
 *   2  the first marine has fired and swapped weapons in turn 12 times,
 *      each press alone
 *   3  a door that is turned back while it closes takes another of the ship's 8 motor sounds, and
 *      none is given back until the round ends */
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
    uint32_t juggles, motor_sounds;
    bool is_lost;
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

/* One bit for each door that is sliding shut. */
static uint32_t closing_doors(const struct derelict *game)
{
    uint32_t doors = 0;
    for (uint32_t i = 0; i < MAX_CORRIDORS; i++) {
        const struct door *door = &game->doors[i];
        doors |= (uint32_t)(door->status == DOOR_CLOSED && door->slide > 0 && !door->crew_near)
                 << i;
    }
    return doors;
}

static void planted_tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct planted *planted = state;
    if (BUG == 1 && leader_is_replaced(&planted->game, inputs, match->players))
        planted->is_lost = true;
    if (BUG == 2) count_juggles(planted, inputs[0].data);
    uint32_t closing = BUG == 3 ? closing_doors(&planted->game) : 0;
    tick(match, state, inputs);
    if (planted->game.round.tick == 1) planted->motor_sounds = 0;
    for (uint32_t i = 0; closing >> i != 0; i++)
        planted->motor_sounds += closing >> i & 1 && planted->game.doors[i].crew_near > 0;
}

static const char *planted_invariant(const simctl_match *match, const void *state)
{
    const struct planted *planted = state;
    if (planted->is_lost) return "a scientist follows nobody";
    if (planted->juggles >= 24) return "a marine holds two weapons";
    return planted->motor_sounds >= 8 ? "no motor sound is left" : invariant(match, state);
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
