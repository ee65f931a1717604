/* How large the person at an X11 display wants things to be. X11 counts in pixels whatever their
 * size, so SDL cannot scale the window as it does elsewhere. */
#ifndef VIEWER_DENSITY_H
#define VIEWER_DENSITY_H

/* Pixels to a screen unit: the desktop's setting, or else what the monitor's size suggests. It is 0
 * where neither is known, and under any other video driver. */
float density_of_x11(void);

#endif
