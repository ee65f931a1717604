/* What all the builds and runs of one matrix share. */
#ifndef MATRIX_WORKSHOP_H
#define MATRIX_WORKSHOP_H

#include "matrix/recipe.h"
#include "matrix/target.h"
#include "os/files.h"
#include "run/stage.h"

/* Set the first members, and zero the rest. It needs closing on failure too. */
struct workshop {
    const struct target_list *targets;
    struct recipe *recipe; /* a built-in game's sources are added to it */
    const struct header *header;
    const struct content *content;
    double timeout_s;
    bool keeps_recordings;
    const char *within_build; /* in a go-between, the folder of the build that called it */

    struct file_path cache;   /* objects, kept between runs */
    struct file_path kit;     /* the embedded sources, in the cache */
    struct file_path scratch; /* all else; it is removed at the end */
    int owner;                /* a lock in it, held for as long as any process works there */
    struct file_path stored;  /* the recording as a runner reads it: stored, with its content */
    struct mapping recording; /* that file */
};

/* A recording that is cut short is taken as far as it goes. */
bool workshop_open(struct workshop *shop, struct recording *recording, struct problem *problem);
void workshop_close(struct workshop *shop);

/* Marks a file or folder of the cache as in use, and returns whether it is there. */
bool workshop_touch(const char *path);

#endif
