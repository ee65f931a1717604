/* The picture and the sounds, made from the state alone. Nothing else in the game uses floats. */
#ifndef DERELICT_DRAW_H
#define DERELICT_DRAW_H

#include <simctl/canvas.h>

#include "derelict.h"

void derelict_draw(const struct derelict *game, const struct world *world, simctl_canvas *canvas);

#endif
