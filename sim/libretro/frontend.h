/* The frontend's half of libretro: what a core calls. */
#ifndef LIBRETRO_FRONTEND_H
#define LIBRETRO_FRONTEND_H

#include <limits.h>

#include "adapter.h"
#include "folder.h"
#include "library.h"
#include "memory.h"
#include "options.h"
#include "screen.h"

enum { LIBRETRO_MAX_PADS = 8 };

/* All that lasts from power-on to power-off. It is zeroed in between. */
struct console {
    bool is_initialised, is_loaded;
    struct save_folder folder; /* empty at each power-on */
    char content_path[PATH_MAX];
    struct core_options options;
    struct core_memory memory;
    struct libretro_pad pads[LIBRETRO_MAX_PADS];
    struct screen screen;

    /* What the core has said. */
    struct retro_frame_time_callback frame_time;
    uint64_t snapshot_quirks;
    unsigned ports;
    unsigned turbo_buttons; /* a mask of the buttons that it calls turbo */
    bool needs_no_content, wants_gpu, has_quit;
    char complaint[200]; /* the last error that it logged */
};

struct frontend {
    char core_path[PATH_MAX];
    struct core_library library;
    bool has_run;
    struct console console;

    simctl_sim_def def;
    struct core_facts facts; /* def points into these */
    char name[CORE_NAME_SIZE + sizeof "libretro:"];
    char identity[2 * CORE_NAME_SIZE];
};

/* The process's one frontend: NULL until it is adopted, and then never freed. */
struct frontend *frontend_current(void);
void frontend_adopt(struct frontend *frontend);

/* Does a pad hold one of the core's turbo buttons? */
bool frontend_pad_has_turbo(const struct libretro_pad *pad);

/* Hands the callbacks to a library that was just opened, and initialises it. */
void frontend_connect(const struct core_library *library);

#endif
