/* A core's shared library and its entry points. */
#ifndef LIBRETRO_LIBRARY_H
#define LIBRETRO_LIBRARY_H

#include <libretro.h>

#include "error.h"

enum { CORE_NAME_SIZE = 128 };

/* What a core says of itself, copied so that it outlives the library. */
struct core_facts {
    char name[CORE_NAME_SIZE], version[CORE_NAME_SIZE];
    char slug[CORE_NAME_SIZE];
    char extension[16]; /* the first that it takes */
    bool needs_path;
};

struct core_library {
    void *handle;
    struct core_facts facts;
    unsigned (*api_version)(void);
    void (*get_system_info)(struct retro_system_info *);
    void (*get_system_av_info)(struct retro_system_av_info *);
    void (*set_environment)(retro_environment_t);
    void (*set_video_refresh)(retro_video_refresh_t);
    void (*set_audio_sample)(retro_audio_sample_t);
    void (*set_audio_sample_batch)(retro_audio_sample_batch_t);
    void (*set_input_poll)(retro_input_poll_t);
    void (*set_input_state)(retro_input_state_t);
    void (*set_controller_port_device)(unsigned, unsigned);
    void (*init)(void);
    void (*deinit)(void);
    bool (*load_game)(const struct retro_game_info *);
    void (*unload_game)(void);
    void (*run)(void);
    size_t (*serialize_size)(void);
    bool (*serialize)(void *, size_t);
    bool (*unserialize)(const void *, size_t);
    void *(*get_memory_data)(unsigned);
    size_t (*get_memory_size)(unsigned);
};

/* With `has_run`, it makes sure that the core's globals are not those that an earlier match left.
 */
bool core_library_open(struct core_library *library, const char *path, bool has_run,
                       struct retro_error *error);
void core_library_close(struct core_library *library);

/* Lower-case letters and digits, with one dash for each gap: "Beetle PCE Fast" is
 * "beetle-pce-fast". */
void core_slug(const char *name, char slug[CORE_NAME_SIZE]);

#endif
