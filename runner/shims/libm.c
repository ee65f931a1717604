/* One libm for two targets: the reference notes what its library answers, and the other target is
 * given those answers. Linked with --wrap for each function. */
#include "runner/shims/libm.h"

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "runner/answer.h"

enum { RECENT_CALLS = 4093 };

static uint64_t bits_of(double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void note(const uint8_t call[LIBM_CALL_SIZE])
{
    static uint8_t recent[RECENT_CALLS][LIBM_CALL_SIZE];
    static size_t noted;
    size_t limit = simctl_running_tick < simctl_libm_tick ? LIBM_EARLY_CALLS : 2 * LIBM_EARLY_CALLS;
    uint8_t *slot = recent[(*call + load_u64(call + 8) + 3 * load_u64(call + 16)) % RECENT_CALLS];
    if (noted >= limit || libm_call_order(slot, call) == 0) return;
    memcpy(slot, call, LIBM_CALL_SIZE);
    noted++;
    simctl_answer_begin("call");
    simctl_answer_bytes(call, LIBM_CALL_SIZE);
    simctl_answer_end();
}

static double settle(unsigned function, double first, double second, double own)
{
    uint8_t call[LIBM_CALL_SIZE];
    store_u64(call, function);
    store_u64(call + 8, bits_of(first));
    store_u64(call + 16, bits_of(second));
    store_u64(call + LIBM_KEY_SIZE, bits_of(own));
    if (simctl_libm_count == 0) note(call);
    /* MinGW's headers turn some float functions into their double forms, so both are tried. */
    for (int attempt = 0; attempt < 2; attempt++, *call ^= 1) {
        const uint8_t *known =
            bsearch(call, simctl_libm_calls, simctl_libm_count, sizeof call, libm_call_order);
        if (!known) continue;
        uint64_t result = load_u64(known + LIBM_KEY_SIZE);
        memcpy(&own, &result, sizeof own);
        break;
    }
    return own;
}

#define WRAP_UNARY(type, name)                                       \
    type __real_##name(type x);                                      \
    type __wrap_##name(type x);                                      \
    type __wrap_##name(type x)                                       \
    {                                                                \
        volatile type own = __real_##name(x);                        \
        return (type)settle(LIBM_##name, (double)x, 0, (double)own); \
    }

#define WRAP_BINARY(type, name)                                              \
    type __real_##name(type x, type y);                                      \
    type __wrap_##name(type x, type y);                                      \
    type __wrap_##name(type x, type y)                                       \
    {                                                                        \
        volatile type own = __real_##name(x, y);                             \
        return (type)settle(LIBM_##name, (double)x, (double)y, (double)own); \
    }

/* A complex number is laid out as its two parts. */
#define WRAP_POLAR(type, name)                                                                   \
    type __real_##name(_Complex type z);                                                         \
    type __wrap_##name(_Complex type z);                                                         \
    type __wrap_##name(_Complex type z)                                                          \
    {                                                                                            \
        union {                                                                                  \
            _Complex type whole;                                                                 \
            type parts[2];                                                                       \
        } in = {z};                                                                              \
        volatile type own = __real_##name(z);                                                    \
        return (type)settle(LIBM_##name, (double)in.parts[0], (double)in.parts[1], (double)own); \
    }

#define WRAP_COMPLEX(type, name)                                                           \
    _Complex type __real_##name(_Complex type z);                                          \
    _Complex type __wrap_##name(_Complex type z);                                          \
    _Complex type __wrap_##name(_Complex type z)                                           \
    {                                                                                      \
        union {                                                                            \
            _Complex type whole;                                                           \
            type parts[2];                                                                 \
        } in = {z}, out = {__real_##name(z)};                                              \
        for (unsigned i = 0; i < 2; i++)                                                   \
            out.parts[i] = (type)settle(LIBM_##name + i * LIBM_COUNT, (double)in.parts[0], \
                                        (double)in.parts[1], (double)out.parts[i]);        \
        return out.whole;                                                                  \
    }

#define WRAP_BOTH_POLAR(name) WRAP_POLAR(double, name) WRAP_POLAR(float, name##f)
#define WRAP_BOTH_COMPLEX(name) WRAP_COMPLEX(double, name) WRAP_COMPLEX(float, name##f)
#define WRAP_BOTH_UNARY(name) WRAP_UNARY(double, name) WRAP_UNARY(float, name##f)
#define WRAP_BOTH_BINARY(name) WRAP_BINARY(double, name) WRAP_BINARY(float, name##f)

LIBM_UNARY(WRAP_BOTH_UNARY)
LIBM_BINARY(WRAP_BOTH_BINARY)
LIBM_POLAR(WRAP_BOTH_POLAR)
LIBM_COMPLEX(WRAP_BOTH_COMPLEX)

/* gcc joins a sine and a cosine of one angle into these. */
void __wrap_sincos(double x, double *sine, double *cosine);
void __wrap_sincosf(float x, float *sine, float *cosine);

void __wrap_sincos(double x, double *sine, double *cosine)
{
    *sine = __wrap_sin(x);
    *cosine = __wrap_cos(x);
}

void __wrap_sincosf(float x, float *sine, float *cosine)
{
    *sine = __wrap_sinf(x);
    *cosine = __wrap_cosf(x);
}
