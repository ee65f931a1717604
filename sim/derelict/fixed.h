/* Fixed-point maths. A length of FIXED_ONE is one tile, and a direction is that long.
 * Scaling divides and never shifts: C leaves the shift of a negative number to the compiler. */
#ifndef DERELICT_FIXED_H
#define DERELICT_FIXED_H

#include <stdbool.h>
#include <stdint.h>

enum { FIXED_ONE = 4096, TICKS_PER_SECOND = 60 };

/* For constants: hundredths of a tile, and the step a tick of so many hundredths a second. */
#define CENTITILES(count) (FIXED_ONE * (count) / 100)
#define CENTITILES_PER_SECOND(count) (CENTITILES(count) / TICKS_PER_SECOND)

struct vec {
    int32_t x, y; /* y grows downwards */
};

static inline int32_t fixed_abs(int32_t value)
{
    return value < 0 ? -value : value;
}

static inline int32_t fixed_min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t fixed_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static inline int32_t fixed_clamp(int32_t value, int32_t low, int32_t high)
{
    return fixed_min(fixed_max(value, low), high);
}

static inline struct vec vec_add(struct vec a, struct vec b)
{
    return (struct vec){a.x + b.x, a.y + b.y};
}

static inline struct vec vec_sub(struct vec a, struct vec b)
{
    return (struct vec){a.x - b.x, a.y - b.y};
}

static inline struct vec vec_scale(struct vec v, int32_t factor)
{
    return (struct vec){(int32_t)((int64_t)v.x * factor / FIXED_ONE),
                        (int32_t)((int64_t)v.y * factor / FIXED_ONE)};
}

/* A quarter turn clockwise. */
static inline struct vec vec_turn(struct vec v)
{
    return (struct vec){-v.y, v.x};
}

/* Keeps every bit, so the result is in units of FIXED_ONE squared. */
static inline int64_t vec_dot(struct vec a, struct vec b)
{
    return (int64_t)a.x * b.x + (int64_t)a.y * b.y;
}

static inline bool vec_is_zero(struct vec v)
{
    return (v.x | v.y) == 0;
}

static inline bool vec_within(struct vec a, struct vec b, int32_t distance)
{
    struct vec gap = vec_sub(a, b);
    return vec_dot(gap, gap) <= (int64_t)distance * distance;
}

/* The square root, rounded down. */
int32_t fixed_root(uint32_t square);

/* Right to one unit for any vector that fits in the ship. */
int32_t vec_length(struct vec v);

/* The same direction at another length. Zero stays zero. */
struct vec vec_resize(struct vec v, int32_t length);

#endif
