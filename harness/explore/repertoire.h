/* The few inputs that each do something of their own, out of the billions that a pad can give: up,
 * down, left, right and "use", say. They are learnt in auditions (explore/audition.h). */
#ifndef EXPLORE_REPERTOIRE_H
#define EXPLORE_REPERTOIRE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_MOVES = 64, LONGEST_MOVE = 256 /* bytes */, SLOWEST_MOVE_TICKS = 16 };

/* How finely a sweep tells states apart: as the rest of the search does, or by exact values. */
enum mesh { MESH_GRID, MESH_FINE, MESH_COUNT };

/* One seat's input, held until it has an effect, while the others rest. */
struct move {
    uint32_t seat, size;
    uint32_t vain_tries[MESH_COUNT]; /* since it last did what no earlier move does */
    uint32_t vain_releases;          /* since it last helped to let go of its buttons first */
    bool is_guess;                   /* it has not been seen to do anything */
    uint8_t input[LONGEST_MOVE];
};

/* Moves are only ever added, with the archive's lock. */
struct repertoire {
    struct move moves[MOST_MOVES];
    _Atomic uint32_t count;
    uint32_t effects_after[SLOWEST_MOVE_TICKS + 1]; /* how often a move took so many ticks */
};

/* How long to hold a move before giving it up. */
uint32_t repertoire_patience_ticks(const struct repertoire *repertoire);

#endif
