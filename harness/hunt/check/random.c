/* The system's generators as a game sees them in a trial. A number depends only on the moment at
 * which it is drawn, so no rollback can tell; and never on a seed, since libraries differ. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"
#include "hunt/check/probes.h"

#define CALLER __builtin_return_address(0)

enum { DEVICE_SIZE = 4 << 20, DEVICE_PATH_SIZE = 32 };

/* A loop that draws until it likes the number must end, so extreme answers last only this long in
 * each call of a hook, and for this many bytes of the device. */
enum { EXTREME_DRAWS = 4096, EXTREME_DEVICE_SIZE = 64 << 10 };

struct roll {
    uint64_t bits;
    bool is_extreme;
};

static struct roll roll(enum impure function, const void *caller)
{
    unsigned answer = impure_ask(function, caller);
    struct moment *moment = impure_moment();
    uint64_t count = moment->random_draws++;
    if ((answer == ANSWER_LOWEST || answer == ANSWER_HIGHEST) && count < EXTREME_DRAWS)
        return (struct roll){answer == ANSWER_LOWEST ? 0 : UINT64_MAX, true};
    uint64_t stream = random_stream(answer, moment->tick * HOOK_COUNT + moment->hook);
    return (struct roll){random_stream(stream, count), false};
}

static uint64_t draw(enum impure function, const void *caller)
{
    return roll(function, caller).bits;
}

static void draw_bytes(enum impure function, const void *caller, uint8_t *out, size_t size)
{
    struct roll rolled = roll(function, caller);
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)(rolled.is_extreme ? rolled.bits : random_next(&rolled.bits));
}

static int wrap_rand(void)
{
    return (int)(draw(IMPURE_RAND, CALLER) >> 33);
}

static long wrap_random(void)
{
    return (long)(draw(IMPURE_RANDOM, CALLER) >> 33);
}

static double wrap_drand48(void)
{
    return (double)(draw(IMPURE_DRAND48, CALLER) >> 16) * 0x1p-48;
}

static long wrap_lrand48(void)
{
    return (long)(draw(IMPURE_LRAND48, CALLER) >> 33);
}

static long wrap_mrand48(void)
{
    return (int32_t)draw(IMPURE_MRAND48, CALLER);
}

static uint32_t wrap_arc4random(void)
{
    return (uint32_t)draw(IMPURE_ARC4RANDOM, CALLER);
}

static uint32_t wrap_arc4random_uniform(uint32_t bound)
{
    return (uint32_t)((draw(IMPURE_ARC4RANDOM, CALLER) >> 32) * bound >> 32);
}

static void wrap_arc4random_buf(void *out, size_t size)
{
    draw_bytes(IMPURE_ARC4RANDOM, CALLER, out, size);
}

static ssize_t wrap_getrandom(void *out, size_t size)
{
    draw_bytes(IMPURE_GETRANDOM, CALLER, out, size);
    return (ssize_t)size;
}

static int wrap_getentropy(void *out, size_t size)
{
    draw_bytes(IMPURE_GETENTROPY, CALLER, out, size);
    return 0;
}

static unsigned wrap_random_device(void)
{
    return (unsigned)draw(IMPURE_RANDOM_DEVICE, CALLER);
}

/* The device becomes a file of one byte repeated, so it does not matter how far it has been read.
 */
const char *random_device_path(const char *path, const void *caller)
{
    static char paths[ANSWER_REAL][DEVICE_PATH_SIZE];
    static const uint8_t bytes[ANSWER_REAL] = {
        0x2d, 0xc6, 0x7b, 0x90, [ANSWER_LOWEST] = 0, [ANSWER_HIGHEST] = 0xff};
    if (!path || (strcmp(path, "/dev/urandom") != 0 && strcmp(path, "/dev/random") != 0))
        return path;
    unsigned answer = impure_ask(IMPURE_URANDOM, caller);
    if (answer == ANSWER_REAL) return path;
    if (*paths[answer]) return paths[answer];
    uint8_t page[4096];
    memset(page, bytes[answer], sizeof page);
    int file = memfd_create("urandom", MFD_CLOEXEC);
    for (size_t size = 0; size < DEVICE_SIZE; size += sizeof page) {
        if (answer >= ANSWER_LOWEST && size == EXTREME_DEVICE_SIZE)
            memset(page, bytes[ANSWER_FIXED], sizeof page);
        if (write(file, page, sizeof page) < 0) return path;
    }
    snprintf(paths[answer], DEVICE_PATH_SIZE, "/proc/self/fd/%d", file);
    return paths[answer];
}

bool random_bind(void)
{
    static const struct binding bindings[] = {
        REPLACEMENT("rand", wrap_rand),
        REPLACEMENT("random", wrap_random),
        REPLACEMENT("drand48", wrap_drand48),
        REPLACEMENT("lrand48", wrap_lrand48),
        REPLACEMENT("mrand48", wrap_mrand48),
        REPLACEMENT("arc4random", wrap_arc4random),
        REPLACEMENT("arc4random_uniform", wrap_arc4random_uniform),
        REPLACEMENT("arc4random_buf", wrap_arc4random_buf),
        REPLACEMENT("getrandom", wrap_getrandom),
        REPLACEMENT("getentropy", wrap_getentropy),
        REPLACEMENT("_ZNSt13random_device9_M_getvalEv", wrap_random_device)};
    return bindings_install(bindings, sizeof bindings / sizeof *bindings);
}
