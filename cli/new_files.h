/* The files of a new project.
 *
 * They are those of a folder in templates/, with the game's name in place of "mygame". Whatever of
 * simctl's they need is copied to vendor/: each public header that they include, and
 * simctl_recorder.c if they name it. A template's Makefile includes local.mk, which sets SIMCTL
 * where `simctl` is not this program.
 */
#ifndef CLI_NEW_FILES_H
#define CLI_NEW_FILES_H

#include "os/words.h"

/* "flat|heap", from mk/templates.mk. */
extern const char template_names[];

/* Zeroed is empty. */
struct new_files {
    struct words names, texts; /* in step */
    bool pins_simctl;          /* local.mk is among them */
};

/* They need freeing on failure too. */
bool new_files_choose(struct new_files *files, const char *template, const char *game,
                      struct problem *problem);
void new_files_free(struct new_files *files);

#endif
