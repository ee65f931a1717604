/* The keys, buttons and sticks of one player, as ticks see them. */
#ifndef SHOW_CONTROLS_H
#define SHOW_CONTROLS_H

#include <stdbool.h>
#include <stdint.h>

/* The first few say where the pointer is: its direction from the view's middle, and its place in
 * the game's units. All others go from 0 to 1, or from -1 to 1. */
enum { CONTROL_MOUSE_X, CONTROL_MOUSE_Y, CONTROL_CURSOR_X, CONTROL_CURSOR_Y, POINTER_CONTROLS };

enum { MAX_CONTROLS = 128, NO_CONTROL = -1 };

/* NULL past the last. */
const char *control_name(int control);

/* In any case, and with spaces for hyphens. */
int control_named(const char *name);

/* Zeroed, all is at rest. */
struct controls {
    struct control {
        float now; /* for this tick */
        float latest, peak;
        uint8_t unseen; /* presses and releases that no tick has had yet */
        bool is_down;
    } all[MAX_CONTROLS];
};

void controls_move(struct controls *controls, uint32_t control, float value);

/* Sets `now` for the next tick. Each press and each release lasts at least one tick. */
void controls_advance(struct controls *controls);

#endif
