/* Runs a libretro core as a game: pads are the input, system RAM is the state, and save states are
 * the snapshots. A process can hold one core. */
#ifndef LIBRETRO_ADAPTER_H
#define LIBRETRO_ADAPTER_H

#include <simctl/sim.h>

/* From -32768 (left, up) to 32767. */
struct libretro_stick {
    int16_t x, y;
};

struct libretro_pad {
    bool up : 1, down : 1, left : 1, right : 1;
    bool a : 1, b : 1, x : 1, y : 1;
    bool start : 1, select : 1;
    bool l : 1, r : 1, l2 : 1, r2 : 1, l3 : 1, r3 : 1;
    struct libretro_stick left_stick, right_stick;
};

/* `core` is a path if it has a slash or ends in ".so", and otherwise an installed core's name.
 * This runs the core's code. On failure it returns NULL, with a sentence in `error`. */
const simctl_sim_def *libretro_sim(const char *core, char *error, size_t error_size);

/* The same for a name that must never be taken as a path, such as one from a recording. */
const simctl_sim_def *libretro_installed_sim(const char *name, char *error, size_t error_size);

#endif
