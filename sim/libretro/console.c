#include "console.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Some cores set their machine up only once it runs. */
    MAX_WARM_UP_FRAMES = 8,
    MAX_OPEN_FOLDERS = 16
};

static bool make_folder(struct console *console, struct retro_error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !parent[0]) parent = "/tmp";
    snprintf(console->folder, sizeof console->folder, "%s/simctl-libretro-XXXXXX", parent);
    if (mkdtemp(console->folder)) return true;
    console->folder[0] = '\0';
    return REFUSE(error, "cannot make a save folder in %.400s: %s", parent, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

/* Even cores that take the bytes look at the path, for its extension. One that needs the path gets
 * the original, since a disc's index names the files beside it. */
static bool place_content(struct frontend *frontend, const simctl_match *match,
                          struct retro_error *error)
{
    struct console *console = &frontend->console;
    char *path = console->content_path;
    if (match->content_path) {
        snprintf(path, PATH_MAX, "%s", match->content_path);
        return true;
    }
    snprintf(path, PATH_MAX, "%.*s/content.%s", PATH_MAX - 32, console->folder,
             frontend->facts.extension);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(match->content, match->content_size, 1, file) == 1;
    if (file && fclose(file) != 0) written = false;
    return written || REFUSE(error, "cannot write %.400s: %s", path, strerror(errno));
}

static bool load_content(struct frontend *frontend, const simctl_match *match,
                         struct retro_error *error)
{
    struct console *console = &frontend->console;
    const struct core_facts *facts = &frontend->facts;
    bool has_content = match->content_size > 0;
    if (!has_content && match->content_path)
        return REFUSE(error, "the content file %.400s is empty", match->content_path);
    if (!has_content && !console->needs_no_content)
        return REFUSE(error, "%s needs a game to run: name one with --content", facts->name);
    if (has_content && !place_content(frontend, match, error)) return false;

    struct retro_game_info game = {.path = console->content_path};
    if (!facts->needs_path) {
        game.data = match->content;
        game.size = match->content_size;
    }
    console->complaint[0] = '\0';
    console->is_loaded = frontend->library.load_game(has_content ? &game : NULL);
    if (console->is_loaded) return true;
    if (console->wants_gpu)
        return REFUSE(error, "%s needs a GPU, which simctl does not give it", facts->name);
    return REFUSE(error, "%s cannot load %.300s%s%s", facts->name,
                  match->content_path ? match->content_path : "its content",
                  console->complaint[0] ? ": " : "", console->complaint);
}

static bool start(struct frontend *frontend, const simctl_match *match, struct retro_error *error)
{
    struct console *console = &frontend->console;
    struct core_library *library = &frontend->library;
    if (!core_options_start(&console->options, match->params, error) ||
        !make_folder(console, error))
        return false;
    if (!library->handle &&
        !core_library_open(library, frontend->core_path, frontend->has_run, error))
        return false;
    /* As in a new process, for a core that fills its RAM from rand. */
    srand(1);
    frontend->has_run = true;
    frontend_connect(library);
    console->is_initialised = true;
    if (!load_content(frontend, match, error) || !core_options_check(&console->options, error))
        return false;
    for (unsigned port = 0; port < match->players && port < console->ports; port++)
        library->set_controller_port_device(port, RETRO_DEVICE_JOYPAD);

    /* This question makes some cores finish setting up. Asked now, it is asked in every run, and
     * not only in those that take a snapshot. */
    library->serialize_size();
    for (unsigned frames = 0; !core_memory_exists(&console->memory, library); frames++) {
        if (frames == MAX_WARM_UP_FRAMES)
            return REFUSE(error,
                          "%s shows neither its system RAM nor a memory map, so there is nothing "
                          "to compare",
                          frontend->facts.name);
        console_run_frame(frontend);
    }
    return true;
}

bool console_power_on(struct frontend *frontend, const simctl_match *match,
                      struct retro_error *error)
{
    if (start(frontend, match, error)) return true;
    console_power_off(frontend);
    return false;
}

void console_power_off(struct frontend *frontend)
{
    struct console *console = &frontend->console;
    if (console->is_loaded) frontend->library.unload_game();
    if (console->is_initialised) {
        frontend->library.deinit();
        core_library_close(&frontend->library);
    }
    if (console->folder[0])
        nftw(console->folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    core_options_free(&console->options);
    core_memory_free(&console->memory);
    screen_free(&console->screen);
    memset(console, 0, sizeof *console);
}

void console_run_frame(struct frontend *frontend)
{
    /* Every frame takes exactly its nominal time. */
    const struct retro_frame_time_callback *clock = &frontend->console.frame_time;
    if (clock->callback) clock->callback(clock->reference);
    frontend->library.run();
}
