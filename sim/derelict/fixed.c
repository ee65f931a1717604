#include "fixed.h"

int32_t fixed_root(uint32_t square)
{
    uint32_t root = 0;
    for (uint32_t bit = 1U << 15; bit != 0; bit >>= 1) {
        uint32_t trial = root | bit;
        root = trial * trial <= square ? trial : root;
    }
    return (int32_t)root;
}

int32_t vec_length(struct vec v)
{
    int32_t longer = fixed_max(fixed_abs(v.x), fixed_abs(v.y));
    int32_t shorter = fixed_min(fixed_abs(v.x), fixed_abs(v.y));
    if (shorter == 0) return longer;

    /* The first guess is within 7%, and each of Newton's steps squares the error. */
    int64_t square = vec_dot(v, v);
    int64_t length = longer + shorter * 3 / 8;
    length = (length + square / length) / 2;
    return (int32_t)((length + square / length) / 2);
}

struct vec vec_resize(struct vec v, int32_t length)
{
    int32_t old_length = vec_length(v);
    if (old_length == 0) return v;
    return (struct vec){(int32_t)((int64_t)v.x * length / old_length),
                        (int32_t)((int64_t)v.y * length / old_length)};
}
