/* Fixed pools and their handles. A pool says which slots of an array are in use; the array's owner
 * zeroes a slot when it releases it, so that equal games have equal bytes. */
#ifndef DERELICT_POOL_H
#define DERELICT_POOL_H

#include <stdbool.h>
#include <stdint.h>

enum { POOL_SLOTS = 128 };

/* A set of slots. It is walked in slot order, which makes every loop over it deterministic. */
struct slots {
    uint64_t low, high;
};

/* Names one occupant of a slot, and goes stale when that one is released. Zero names nothing. */
struct handle {
    uint16_t slot;
    uint16_t generation;
};

struct pool {
    struct slots live;
    uint16_t generations[POOL_SLOTS];
    uint32_t count;
    uint32_t unused; /* in place of padding */
};

static inline struct slots slots_only(uint32_t slot)
{
    uint64_t bit = UINT64_C(1) << slot % 64;
    return (struct slots){slot < 64 ? bit : 0, slot < 64 ? 0 : bit};
}

static inline struct slots slots_union(struct slots a, struct slots b)
{
    return (struct slots){a.low | b.low, a.high | b.high};
}

static inline struct slots slots_common(struct slots a, struct slots b)
{
    return (struct slots){a.low & b.low, a.high & b.high};
}

static inline struct slots slots_without(struct slots a, struct slots b)
{
    return (struct slots){a.low & ~b.low, a.high & ~b.high};
}

static inline bool slots_any(struct slots set)
{
    return (set.low | set.high) != 0;
}

static inline bool slots_has(struct slots set, uint32_t slot)
{
    return ((slot < 64 ? set.low : set.high) >> slot % 64 & 1) != 0;
}

/* Takes the lowest slot out of a set that is not empty. */
static inline uint32_t slots_pop(struct slots *set)
{
    if (set->low != 0) {
        uint32_t slot = (uint32_t)__builtin_ctzll(set->low);
        set->low &= set->low - 1;
        return slot;
    }
    uint32_t slot = 64 + (uint32_t)__builtin_ctzll(set->high);
    set->high &= set->high - 1;
    return slot;
}

static inline bool handle_is_null(struct handle handle)
{
    return handle.generation == 0;
}

static inline bool handle_equal(struct handle a, struct handle b)
{
    return a.slot == b.slot && a.generation == b.generation;
}

/* The handle of a live slot's occupant. */
static inline struct handle pool_handle(const struct pool *pool, uint32_t slot)
{
    return (struct handle){(uint16_t)slot, pool->generations[slot]};
}

static inline bool pool_holds(const struct pool *pool, struct handle handle)
{
    return handle.slot < POOL_SLOTS && slots_has(pool->live, handle.slot) &&
           pool->generations[handle.slot] == handle.generation;
}

/* Takes the lowest free slot. A full pool gives the null handle. */
struct handle pool_take(struct pool *pool);

/* Frees a live slot. */
void pool_release(struct pool *pool, uint32_t slot);

#endif
