/* Chooses the node that a trip sets out from. One worker's. */
#ifndef EXPLORE_START_H
#define EXPLORE_START_H

#include "explore/agenda.h"
#include "explore/choice.h"
#include "explore/post.h"
#include "explore/roster.h"

struct starter {
    struct archive *archive;
    struct desk *desk;
    const struct novelty *novelty;
    bool has_snapshots;
    struct choice choice;
    struct rosters rosters;
    struct agenda agendas[MESH_COUNT];
    struct cell *entry; /* on the roster of the desk's cell, that was chosen; or NULL */
};

/* It fails only for lack of memory, and needs freeing then too. */
bool starter_open(struct starter *starter, const struct post *post, const struct novelty *novelty,
                  bool has_snapshots);
void starter_free(struct starter *starter);

/* For the desk's style. It sets the desk's cell, to NULL if the node was not chosen for one. */
uint32_t starter_choose(struct starter *starter);

/* One of a node's forebears, up to about two seconds earlier. */
uint32_t starter_back_up(const struct starter *starter, uint32_t node);

/* The next to be swept, or NULL. */
struct cell *starter_unswept(struct starter *starter, enum mesh mesh);

/* Counts a trip against all that it was chosen for, and against the landmarks where it set out. */
void starter_charge(struct starter *starter, const struct landmarks *landmarks, uint32_t ticks);

/* After novelty_publish. */
void starter_enrol(struct starter *starter);

#endif
