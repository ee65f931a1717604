/* All the sides of a comparison, tick by tick: who agrees with whom, and what comes of that. */
#ifndef HUNT_COMPARE_PANEL_H
#define HUNT_COMPARE_PANEL_H

#include "hunt/compare.h"
#include "hunt/compare/pair.h"

/* Set the first three members and the sides' names, and zero the rest. It must not move. */
struct panel {
    size_t count;
    bool keep_going;
    struct comparison *comparison;
    struct side sides[MOST_SIDES];

    struct pair *pairs;                       /* NULL until it is opened */
    uint8_t likeness[MOST_SIDES][MOST_SIDES]; /* of the latest judging, lower side first */
    bool has_started, differs;
    uint64_t next_sample_tick;
    struct differences *sampled;
};

#define FOR_EACH_PAIR(a, b, count) \
    for (uint32_t(a) = 0, (b) = 1; (b) < (count); (a) = ((a) + 1) % (b), (b) += (a) == 0)

/* Once every side has its header. A failure is the comparison's verdict. */
bool panel_open(struct panel *panel);
void panel_free(struct panel *panel);

/* Clears the comparison, for a run from the first tick. What the pairs have learnt stays. */
void panel_rewind(struct panel *panel);

struct pair *panel_pair(const struct panel *panel, uint32_t a, uint32_t b);

bool panel_learn(struct panel *panel, uint32_t side, const struct entry *path);

/* Must the run start again, since a field was wrongly passed over? */
bool panel_is_revised(const struct panel *panel);

/* Judges the states of the sides that are present, and keeps the counts and the spread. At the
 * first difference it sets the verdict, and the fields if there are images. */
enum likeness panel_judge(struct panel *panel, uint64_t tick);

/* From `likeness`, sets the kind, the camps, the odd one out and the two sides. */
void panel_take_sides(struct panel *panel, enum disagreement kind);

/* From `likeness`, sets the verdict for states that differ at this tick. */
void panel_diverge(struct panel *panel, uint64_t tick);

/* Ends the message with the odd one out, if there is one. */
void panel_name_camps(struct panel *panel);

/* Lists what was skipped, and turns a pass of nothing into VERDICT_UNUSABLE. */
void panel_conclude(struct panel *panel);

#endif
