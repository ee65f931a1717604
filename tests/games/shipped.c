/* A game as it was shipped with the first recorder, which every simctl must still drive. So it
 * includes nothing of simctl's, spells the protocol out, and is never to be changed.
 *
 * With an argument, it claims to be of that version. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

struct match {
    uint64_t seed;
    uint32_t players;
    int32_t seat;
    const char *params;
    const void *content;
    size_t content_size;
    const char *content_path;
    void *fail, *world;
    double tick_rate;
    const char *identity;
};

struct input {
    const uint8_t *data;
    uint32_t size, absent;
};

struct def {
    uint32_t abi, flags;
    const char *name, *version;
    double tick_rate;
    uint32_t max_players;
    size_t state_size;
    const char *state_type;
    size_t input_size;
    const char *input_type, *ignore;
    void *hooks[12];
};

struct opened {
    uint32_t abi, flags;
    const struct def *def;
    void *state_fields, *input_fields;
    struct match *match;
};

struct driver {
    void *context;
    bool (*open)(void *context, const struct opened *game);
    uint64_t (*start)(void *context, void *state);
    const struct input *(*begin_tick)(void *context, uint64_t tick);
    void (*end_tick)(void *context);
    void (*fail)(void *context, int status, const char *message);
    void (*note)(void *context, const char *text);
    int (*status)(void *context, char *message, size_t capacity);
    int (*close)(void *context, char *message, size_t capacity);
    bool (*enter_tick)(void *context);
};

struct game {
    uint64_t seed, ticks, sum;
};

enum { REMATCH = 16, GAME_FAILED = 20 };

static void play(const struct driver *driver, uint32_t abi)
{
    static const struct def def = {
        1, 0, "shipped", "1.0", 60, 2, sizeof(struct game), "struct game", 1};
    struct match match = {.params = "{}", .tick_rate = 60};
    void *context = driver->context;
    if (!driver->open(context, &(struct opened){abi, REMATCH, &def, NULL, NULL, &match})) exit(1);
    driver->note(context, "made long ago");
    struct game game = {.seed = match.seed};
    uint64_t tick = driver->start(context, &game);
    for (const struct input *inputs; (inputs = driver->begin_tick(context, ++tick)) != NULL;) {
        if (driver->enter_tick) driver->enter_tick(context);
        if (tick == 100) driver->fail(context, GAME_FAILED, "worn out");
        game.ticks++;
        game.sum += match.players * inputs[1].size;
        driver->end_tick(context);
    }
    char message[80];
    if (driver->status(context, message, sizeof message) != 0 ||
        driver->close(context, message, sizeof message) != 0)
        abort();
}

int main(int count, char **words)
{
    uint32_t abi = count > 1 ? (uint32_t)atoi(words[1]) : 1;
    void *library = dlopen(getenv("SIMCTL_DRIVER"), RTLD_NOW | RTLD_LOCAL);
    const struct driver *(*entry)(uint32_t abi) = dlsym(library, "simctl_driver");
    for (;;) play(entry(abi), abi);
}
