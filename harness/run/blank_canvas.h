/* A canvas that draws nothing, for calling a game's `draw` headless. */
#ifndef RUN_BLANK_CANVAS_H
#define RUN_BLANK_CANVAS_H

#include <simctl/canvas.h>

/* It keeps track of the camera, so that a game which draws only what is visible draws something. */
struct blank_canvas {
    simctl_canvas canvas; /* first, so that its calls can find the rest */
    simctl_point top_left, bottom_right;
};

/* Readies it for one call of `draw`. */
simctl_canvas *blank_canvas_begin(struct blank_canvas *blank, int32_t seat, uint64_t tick);

#endif
