/* Floating point that is the same on every target. A file that computes includes this first.
 *
 * IEEE 754 fixes the results of + - * / and the square root, so the game uses nothing else: no
 * sine, no power. What is left is to have the compiler round each step to a float. */
#ifndef BELT_ENGINE_REAL_H
#define BELT_ENGINE_REAL_H

#ifdef __FAST_MATH__
#error "belt cannot be deterministic with -ffast-math"
#elif defined __clang__
#pragma STDC FP_CONTRACT OFF
#elif defined __GNUC__
#pragma GCC optimize("fp-contract=off")
#if defined __i386__ && !defined __SSE2_MATH__
#pragma GCC target("sse2,fpmath=sse") /* x87 keeps extra bits */
#endif
#endif

#include <math.h>

/* A place, a velocity, or, with a length of 1, an angle. */
struct vec {
    float x, y;
};

static inline struct vec vec(float x, float y)
{
    return (struct vec){x, y};
}

static inline struct vec vec_add(struct vec a, struct vec b)
{
    return vec(a.x + b.x, a.y + b.y);
}

static inline struct vec vec_sub(struct vec a, struct vec b)
{
    return vec(a.x - b.x, a.y - b.y);
}

static inline struct vec vec_scale(struct vec a, float factor)
{
    return vec(a.x * factor, a.y * factor);
}

/* a + b * factor */
static inline struct vec vec_along(struct vec a, struct vec b, float factor)
{
    return vec_add(a, vec_scale(b, factor));
}

static inline float vec_dot(struct vec a, struct vec b)
{
    return a.x * b.x + a.y * b.y;
}

static inline float vec_cross(struct vec a, struct vec b)
{
    return a.x * b.y - a.y * b.x;
}

static inline float vec_length(struct vec a)
{
    return sqrtf(vec_dot(a, a));
}

static inline struct vec vec_side(struct vec a)
{
    return vec(-a.y, a.x);
}

static inline struct vec vec_rotate(struct vec a, struct vec angle)
{
    return vec(a.x * angle.x - a.y * angle.y, a.x * angle.y + a.y * angle.x);
}

static inline struct vec vec_unrotate(struct vec a, struct vec angle)
{
    return vec_rotate(a, vec(angle.x, -angle.y));
}

static inline struct vec vec_unit(struct vec a, struct vec if_zero)
{
    float length = vec_length(a);
    return length > 0x1p-16f ? vec_scale(a, 1 / length) : if_zero;
}

static inline struct vec vec_limit(struct vec a, float most)
{
    return vec_dot(a, a) > most * most ? vec_scale(a, most / vec_length(a)) : a;
}

/* Turns an angle by the small one whose tangent is given. */
static inline struct vec vec_turn(struct vec angle, float tangent)
{
    return vec_unit(vec_along(angle, vec_side(angle), tangent), angle);
}

static inline float real_clamp(float value, float low, float high)
{
    return value < low ? low : value > high ? high : value;
}

/* Turns an angle toward another, by at most the one whose tangent is `rate`. */
static inline struct vec vec_steer(struct vec angle, struct vec wanted, float rate)
{
    float off = vec_cross(angle, wanted);
    if (vec_dot(angle, wanted) < 0) off = off < 0 ? -rate : rate;
    return vec_turn(angle, real_clamp(off, -rate, rate));
}

/* The angle that is `part` of a whole turn, from 0 to 1: a series for a 16th of it, doubled. */
static inline struct vec vec_of_turn(float part)
{
    float a = part * 0.39269908f;
    float squared = a * a;
    struct vec angle = vec(1 - squared / 2 * (1 - squared / 12 * (1 - squared / 30)),
                           a * (1 - squared / 6 * (1 - squared / 20)));
    for (int i = 0; i < 4; i++) angle = vec_rotate(angle, angle);
    return angle;
}

#endif
