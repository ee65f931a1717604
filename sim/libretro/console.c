#include "console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Some cores set their machine up only once it runs. */
enum { MAX_WARM_UP_FRAMES = 8 };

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
    snprintf(path, PATH_MAX, "%.*s/content.%s", PATH_MAX - 32, console->folder.path,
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
        !save_folder_make(&console->folder, error))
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
    save_folder_remove(&console->folder);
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
