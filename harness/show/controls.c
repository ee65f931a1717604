#include "show/controls.h"

#include <ctype.h>
#include <math.h>
#include <stddef.h>

#define PRESSED 0.5f

enum { MOST_UNSEEN = 16 };

/* Keys and the pad's parts are named as SDL names them. */
/* clang-format off */
static const char *const names[] = {
    "mouse-x", "mouse-y", "cursor-x", "cursor-y", "mouse-left", "mouse-middle", "mouse-right",
    "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m",
    "n", "o", "p", "q", "r", "s", "t", "u", "v", "w", "x", "y", "z",
    "1", "2", "3", "4", "5", "6", "7", "8", "9", "0", ",", ".", ";", "[", "]",
    "up", "down", "left", "right", "space", "return", "tab", "backspace",
    "left-shift", "right-shift", "left-ctrl", "right-ctrl", "left-alt", "right-alt",
    "pad-a", "pad-b", "pad-x", "pad-y", "pad-back", "pad-start",
    "pad-dpup", "pad-dpdown", "pad-dpleft", "pad-dpright",
    "pad-leftshoulder", "pad-rightshoulder", "pad-lefttrigger", "pad-righttrigger",
    "pad-leftstick", "pad-rightstick", "pad-leftx", "pad-lefty", "pad-rightx", "pad-righty"};
/* clang-format on */

enum { CONTROL_COUNT = sizeof names / sizeof *names };
_Static_assert((int)CONTROL_COUNT <= MAX_CONTROLS, "each control has a place");

const char *control_name(int control)
{
    return control >= 0 && control < CONTROL_COUNT ? names[control] : NULL;
}

int control_named(const char *name)
{
    for (int control = 0; control < CONTROL_COUNT; control++) {
        const char *known = names[control];
        size_t i = 0;
        while (known[i] && known[i] == (name[i] == ' ' ? '-' : tolower((unsigned char)name[i])))
            i++;
        if (!known[i] && !name[i]) return control;
    }
    return NO_CONTROL;
}

void controls_move(struct controls *controls, uint32_t control, float value)
{
    if (control >= CONTROL_COUNT || !isfinite(value)) return;
    struct control *moved = &controls->all[control];
    bool is_down = fabsf(value) > PRESSED;
    if (is_down != (fabsf(moved->latest) > PRESSED) && ++moved->unseen > MOST_UNSEEN)
        moved->unseen -= 2;
    if (is_down) moved->peak = value;
    moved->latest = value;
}

void controls_advance(struct controls *controls)
{
    for (int i = 0; i < CONTROL_COUNT; i++) {
        struct control *control = &controls->all[i];
        if (control->unseen > 0) {
            control->unseen--;
            control->is_down = !control->is_down;
        }
        if (i < POINTER_CONTROLS || control->is_down == (fabsf(control->latest) > PRESSED))
            control->now = control->latest;
        else
            control->now = control->is_down ? control->peak : 0;
    }
}
