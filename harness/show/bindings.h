/* Which controls set which fields of a game's input. */
#ifndef SHOW_BINDINGS_H
#define SHOW_BINDINGS_H

#include "format/header.h"
#include "show/controls.h"
#include "state/path.h"

enum { CONTROLS_A_BINDING = 12 };

enum binding_kind {
    BIND_SCALED, /* field*N: the controls' sum, from -1 to 1, times N */
    BIND_BITS,   /* field&N: these bits, while one is pressed */
    BIND_VALUE   /* field=N: this value, while one is pressed */
};

struct binding {
    struct place place;
    enum binding_kind kind;
    double number;
    double middle; /* of an axis that has no sign */
    uint32_t count;
    struct bound {
        int control;
        bool is_reversed;
    } controls[CONTROLS_A_BINDING];
};

/* Zeroed is empty. */
struct bindings {
    struct layout layout; /* the input's, or of its bytes where it has no names */
    struct buffer list;   /* of struct binding */
};

/* Guesses from the fields' names, and then applies what the nearest simctl.json has for the game.
 * They need freeing on failure too. */
bool bindings_make(struct bindings *bindings, const struct header *build, struct problem *problem);

/* `input` is zeroed, and of the layout's size. */
void bindings_apply(const struct bindings *bindings, const struct controls *controls,
                    uint8_t *input);

/* A line for each: the field, a tab, and its controls. */
void bindings_describe(const struct bindings *bindings, char *text, size_t capacity);

void bindings_free(struct bindings *bindings);

/* For bindings_guess.c. `name` may start with a minus. Returns false if it is unknown, or if there
 * are too many. */
bool binding_add_control(struct binding *binding, const char *name);
double binding_full_scale(const struct field *field);
void bindings_guess(struct bindings *bindings);

#endif
