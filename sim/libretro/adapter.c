/* The hooks of sim.h, in terms of a core. */
#include "adapter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "installed.h"

/* The real state is in the core's globals, so the hooks do not use the one that simctl makes. */
enum { UNUSED_STATE_SIZE = 1 };

/* The console is switched on here, and not only in init, so that bad content fails the opening. */
static void open_match(simctl_match *match)
{
    struct frontend *frontend = frontend_current();
    struct retro_error error;
    if (!console_power_on(frontend, match, &error)) {
        match->fail(match, error.text);
        return;
    }
    struct retro_system_av_info av = {0};
    frontend->library.get_system_av_info(&av);
    if (av.timing.fps > 0) match->tick_rate = av.timing.fps;
    match->identity = frontend->identity;
}

static void close_match(simctl_match *match)
{
    (void)match;
    console_power_off(frontend_current());
}

static void init(const simctl_match *match, void *state)
{
    (void)state;
    struct frontend *frontend = frontend_current();
    struct retro_error error;
    if (!frontend->console.is_loaded && !console_power_on(frontend, match, &error))
        match->fail(match, error.text);
}

static void release(const simctl_match *match, void *state)
{
    (void)match, (void)state;
    console_power_off(frontend_current());
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    (void)state;
    struct frontend *frontend = frontend_current();
    for (uint32_t seat = 0; seat < match->players && seat < LIBRETRO_MAX_PADS; seat++)
        frontend->console.pads[seat] = *(const struct libretro_pad *)inputs[seat].data;
    console_run_frame(frontend);
    if (frontend->console.has_quit) match->fail(match, "the core shut itself down");
}

static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    (void)match, (void)state;
    const struct frontend *frontend = frontend_current();
    core_memory_describe(&frontend->console.memory, &frontend->library, visitor);
}

/* Returns 0 if the core has no snapshot to give, or none that can be relied on. */
static size_t save(const simctl_match *match, const void *state, void *buffer, size_t capacity)
{
    (void)match, (void)state;
    const struct frontend *frontend = frontend_current();
    if (frontend->console.snapshot_quirks &
        (RETRO_SERIALIZATION_QUIRK_INCOMPLETE | RETRO_SERIALIZATION_QUIRK_SINGLE_SESSION))
        return 0;
    size_t size = frontend->library.serialize_size();
    if (size == 0 || size > capacity) return size;
    /* A core may leave gaps, and what the buffer held before must not reach a file. */
    memset(buffer, 0, size);
    return frontend->library.serialize(buffer, size) ? size : 0;
}

static void load(const simctl_match *match, void *state, const void *buffer, size_t size)
{
    (void)state;
    screen_blank(&frontend_current()->console.screen);
    if (!frontend_current()->library.unserialize(buffer, size))
        match->fail(match, "the core refused a save state");
}

/* A real pad cannot do this, and games that never expected it misbehave. Nor has it turbo
 * buttons, which a core pulses by a counter that its save states may lack. */
static bool accepts(const simctl_match *match, const void *input, size_t size)
{
    (void)match;
    const struct libretro_pad *pad = input;
    return size == sizeof *pad && !(pad->up && pad->down) && !(pad->left && pad->right) &&
           !frontend_pad_has_turbo(pad);
}

static void draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    (void)match, (void)state;
    const struct frontend *frontend = frontend_current();
    struct retro_system_av_info av = {0};
    frontend->library.get_system_av_info(&av);
    screen_draw(&frontend->console.screen, av.geometry.aspect_ratio, canvas);
}

static void define(struct frontend *frontend)
{
    const struct core_facts *facts = &frontend->library.facts;
    frontend->facts = *facts;
    snprintf(frontend->name, sizeof frontend->name, "libretro:%s", facts->slug);
    snprintf(frontend->identity, sizeof frontend->identity, "%s %s", facts->name, facts->version);
    frontend->def = (simctl_sim_def){
        .abi = SIMCTL_ABI,
        .flags = SIMCTL_SINGLETON,
        .name = frontend->name,
        .version = frontend->facts.version,
        .max_players = LIBRETRO_MAX_PADS,
        .state_size = UNUSED_STATE_SIZE,
        .input_size = sizeof(struct libretro_pad),
        .input_type = "struct libretro_pad",
        .open = open_match,
        .close = close_match,
        .init = init,
        .tick = tick,
        .release = release,
        .describe = describe,
        .save = save,
        .load = load,
        .accepts = accepts,
        .draw = draw,
    };
}

static bool adopt_core(const char *path, struct retro_error *error)
{
    char full_path[PATH_MAX];
    if (!realpath(path, full_path))
        return REFUSE(error, "cannot read the core %.400s: %s", path, strerror(errno));
    struct frontend *frontend = frontend_current();
    if (frontend)
        return strcmp(frontend->core_path, full_path) == 0 ||
               REFUSE(error, "this process already holds the core %s", frontend->facts.name);
    frontend = calloc(1, sizeof *frontend);
    if (!frontend) return REFUSE(error, "out of memory");
    memcpy(frontend->core_path, full_path, strlen(full_path) + 1);
    if (!core_library_open(&frontend->library, full_path, false, error)) {
        free(frontend);
        return false;
    }
    define(frontend);
    frontend_adopt(frontend);
    return true;
}

static const simctl_sim_def *outcome(bool adopted, const struct retro_error *reason, char *error,
                                     size_t error_size)
{
    if (adopted) return &frontend_current()->def;
    snprintf(error, error_size, "%s", reason->text);
    return NULL;
}

const simctl_sim_def *libretro_installed_sim(const char *name, char *error, size_t error_size)
{
    char path[PATH_MAX];
    struct retro_error reason;
    bool adopted = installed_core_find(name, path, &reason) && adopt_core(path, &reason);
    return outcome(adopted, &reason, error, error_size);
}

const simctl_sim_def *libretro_sim(const char *core, char *error, size_t error_size)
{
    const char *extension = strrchr(core, '.');
    bool is_path = strchr(core, '/') || (extension && strcmp(extension, ".so") == 0);
    if (!is_path) return libretro_installed_sim(core, error, error_size);
    struct retro_error reason;
    return outcome(adopt_core(core, &reason), &reason, error, error_size);
}
