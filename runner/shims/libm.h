/* The maths functions whose results the C standard leaves to the library. */
#ifndef RUNNER_SHIMS_LIBM_H
#define RUNNER_SHIMS_LIBM_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* clang-format off */
#define LIBM_UNARY(EACH)                                                                         \
    EACH(sin) EACH(cos) EACH(tan) EACH(asin) EACH(acos) EACH(atan) EACH(sinh) EACH(cosh)         \
    EACH(tanh) EACH(asinh) EACH(acosh) EACH(atanh) EACH(exp) EACH(exp2) EACH(expm1) EACH(log)    \
    EACH(log2) EACH(log10) EACH(log1p) EACH(cbrt) EACH(erf) EACH(erfc) EACH(tgamma) EACH(lgamma)
#define LIBM_BINARY(EACH) EACH(atan2) EACH(pow) EACH(hypot) EACH(fmin) EACH(fmax)
#define LIBM_POLAR(EACH) EACH(cabs) EACH(carg)
#define LIBM_COMPLEX(EACH) EACH(cexp) EACH(clog) EACH(csqrt) EACH(csin) EACH(ccos) EACH(ctan)

/* A function's float form comes right after its double form. */
#define LIBM_NUMBER(name) LIBM_##name, LIBM_##name##f,
enum libm_function {
    LIBM_UNARY(LIBM_NUMBER) LIBM_BINARY(LIBM_NUMBER) LIBM_POLAR(LIBM_NUMBER)
    LIBM_COMPLEX(LIBM_NUMBER) LIBM_COUNT /* added to a function for its imaginary part */
};
/* clang-format on */

/* The reference's calls are noted from the first tick up to this many, and from the tick of the
 * divergence up to twice as many. */
enum { LIBM_EARLY_CALLS = 1 << 16 };

/* A call is four little-endian words: the function, then its two arguments and its result as the
 * bits of doubles. All but the result is its key. */
enum { LIBM_KEY_SIZE = 3 * 8, LIBM_CALL_SIZE = 4 * 8 };

static inline int libm_call_order(const void *left, const void *right)
{
    return memcmp(left, right, LIBM_KEY_SIZE);
}

/* simctl writes these. With no calls, the shim notes this library's; otherwise it answers from
 * them, which are sorted. */
extern const unsigned char simctl_libm_calls[];
extern const size_t simctl_libm_count;
extern const uint64_t simctl_libm_tick;

#endif
