/* The two stacks that take turns within a game's process, as run/program/inside.h tells. The game's
 * side is in inside.c, and the work's in inside_hooks.c. */
#ifndef RUN_PROGRAM_SIDES_H
#define RUN_PROGRAM_SIDES_H

#include <setjmp.h>
#include <ucontext.h>

#include "run/game.h"
#include "run/program/inside.h"

struct side {
    jmp_buf place;
    const void *stack;
    size_t stack_size;
    void *fake_stack; /* ASan's */
};

/* It has pages of its own, so that a watch on the game's stores never covers it. */
struct inside {
    struct driver driver;
    struct parcel *parcel;
    void (*work)(struct parcel *parcel, struct inside *inside);
    struct side game_side, work_side;
    ucontext_t beginning;
    /* The C library's own. The checked one refuses to go to another stack, and ASan's has the
     * kernel write to the game's, which may be under watch. */
    void (*jump)(jmp_buf place, int value);
    bool has_work_begun, is_in_game;

    struct driven_game opened;
    simctl_sim_def def;
    struct game *game;      /* whose hook has let the game go on */
    const void *game_frame; /* the last on the game's stack, while it waits to set a match up */
    void *state;
    const simctl_input *inputs; /* NULL once the playback is over */
    uint64_t own_tick;          /* as the game counts */
    bool has_started;
};

/* On the game's side, with the work's stack made; or NULL. */
struct inside *sides_new(void);

/* Returns once the other side has called it. */
void sides_change(struct inside *inside);

#endif
