/* Switches the emulated machine on and off. Each power-on starts from nothing: a library loaded
 * anew, and an empty save folder. */
#ifndef LIBRETRO_CONSOLE_H
#define LIBRETRO_CONSOLE_H

#include "frontend.h"

/* A failure leaves it off. */
bool console_power_on(struct frontend *frontend, const simctl_match *match,
                      struct retro_error *error);

/* Does nothing if it is off. */
void console_power_off(struct frontend *frontend);

void console_run_frame(struct frontend *frontend);

#endif
