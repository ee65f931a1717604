/* Room for the sentence that says why something failed. */
#ifndef LIBRETRO_ERROR_H
#define LIBRETRO_ERROR_H

#include <stdbool.h>
#include <stdio.h>

struct retro_error {
    char text[700];
};

/* For `return REFUSE(error, "...")` in a function that returns success. */
#define REFUSE(error, ...) (snprintf((error)->text, sizeof(error)->text, __VA_ARGS__), false)

#endif
