/* Takes the place of UBSan's library, which reports each line once and knows nothing of ticks.
 * Kind 0 is a signed overflow. The others are casts, by where the value lies: processors agree on
 * some of those ranges and not on others. */
#include <string.h>

#include "runner/answer.h"

/* How the data of each check begins, in gcc and clang alike. */
struct site {
    const char *file;
    uint32_t line, column;
};

struct cast {
    struct site site;
    const struct {
        uint16_t kind, bits;
    } * from;
};

enum { SITES_KEPT = 251 };

static void report(const struct site *site, unsigned kind)
{
    static struct {
        const struct site *site;
        unsigned kind;
        uint64_t tick;
    } reported[SITES_KEPT];
    size_t slot = ((uintptr_t)site + kind) % SITES_KEPT;
    if (reported[slot].site == site && reported[slot].kind == kind &&
        reported[slot].tick == simctl_running_tick)
        return;
    reported[slot].site = site;
    reported[slot].kind = kind;
    reported[slot].tick = simctl_running_tick;
    simctl_answer_begin("undefined");
    simctl_answer_number(kind);
    simctl_answer_number(site->line);
    simctl_answer_text(site->file);
    simctl_answer_end();
}

/* On a 64-bit machine, `handle` holds a float's or a double's own bits. */
static double value_of(const struct cast *cast, uintptr_t handle)
{
    uint32_t low_half = (uint32_t)handle;
    uint64_t bits = handle;
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &low_half, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return cast->from->bits == 32 ? narrow : cast->from->bits == 64 ? wide : 0;
}

void __ubsan_handle_float_cast_overflow(void *data, uintptr_t handle);

void __ubsan_handle_float_cast_overflow(void *data, uintptr_t handle)
{
    static const double bounds[] = {-0x1p63, -0x1p31, -0x1p15, 0,     0x1p15,
                                    0x1p16,  0x1p31,  0x1p32,  0x1p63};
    const struct cast *cast = data;
    double value = value_of(cast, handle);
    unsigned kind = 1;
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++)
        kind += (unsigned)((value >= bounds[i]) + (value > bounds[i]));
    report(&cast->site, kind);
}

#define HANDLE(check)                                   \
    void __ubsan_handle_##check##_overflow(void *site); \
    void __ubsan_handle_##check##_overflow(void *site)  \
    {                                                   \
        report(site, 0);                                \
    }

HANDLE(add)
HANDLE(sub)
HANDLE(mul)
HANDLE(negate)
HANDLE(divrem)
