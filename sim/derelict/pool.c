#include "pool.h"

struct handle pool_take(struct pool *pool)
{
    struct slots vacant = {~pool->live.low, ~pool->live.high};
    if (!slots_any(vacant)) return (struct handle){0};

    uint32_t slot = slots_pop(&vacant);
    pool->live = slots_union(pool->live, slots_only(slot));
    pool->count++;
    /* Counts from 1 to 65535 and round again, as 0 belongs to the null handle. */
    pool->generations[slot] = (uint16_t)(pool->generations[slot] % UINT16_MAX + 1);
    return pool_handle(pool, slot);
}

void pool_release(struct pool *pool, uint32_t slot)
{
    pool->live = slots_without(pool->live, slots_only(slot));
    pool->count--;
}
