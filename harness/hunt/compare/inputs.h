/* What recordings must have in common before their states are worth comparing: the match, and each
 * tick's inputs. */
#ifndef HUNT_COMPARE_INPUTS_H
#define HUNT_COMPARE_INPUTS_H

#include "hunt/compare/panel.h"

/* Are all sides of one match? If not, that is the verdict. */
bool same_match(struct panel *panel);

/* Inputs, seen as small states, so that they too are matched by name. Zeroed, it may be freed. */
struct input_panel {
    struct panel *states;
    struct panel panel;
    struct header headers[MOST_SIDES]; /* they borrow their layouts */
};

/* It must not move. A failure is the comparison's verdict. */
bool input_panel_open(struct input_panel *inputs, struct panel *states);
void input_panel_free(struct input_panel *inputs);

/* `seats` has each side's inputs for this tick, or NULL. Returns whether they agree. The first
 * difference of a comparison is its verdict. */
bool input_panel_judge(struct input_panel *inputs, const simctl_input *const *seats, uint64_t tick);

void input_panel_list_skips(struct input_panel *inputs);

#endif
