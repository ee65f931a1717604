/* The zoo's `pools` with a bot whose stick moves in every tick, so that no prediction is right. */
#define simctl_sim pools_sim
#include "../zoo/pools.c" /* NOLINT(bugprone-suspicious-include) */
#undef simctl_sim

static size_t bot(const simctl_match *match, const void *state, uint32_t player, uint64_t random,
                  void *input)
{
    *(struct pad *)input =
        (struct pad){(int8_t)random, (int8_t)(random >> 8), (uint16_t)(random >> 16)};
    return sizeof(struct pad);
}

SIMCTL_EXPORT const simctl_sim_def *simctl_sim(void)
{
    static simctl_sim_def def;
    def = *pools_sim();
    def.bot = bot;
    return &def;
}
