/* How game code died: caught in the child, and put into words by its supervisor. */
#ifndef RUN_DEATH_H
#define RUN_DEATH_H

#include <signal.h>

#include "debuginfo/debuginfo.h"
#include "run/watch.h"

/* Asks a hung child where it is. */
#define SIGNAL_WHERE SIGXCPU

enum death_kind { DEATH_NONE, DEATH_SIGNAL, DEATH_EXIT, DEATH_FAIL, DEATH_HANG };

enum { DEATH_FRAMES = 24 };

struct death {
    enum death_kind kind;
    int code; /* the signal, or the exit status */
    enum hook hook;
    uint32_t frame_count;
    struct frame frames[DEATH_FRAMES]; /* innermost first, up to the hook */
    uint32_t site;                     /* the first of them that is the game's own */
};

/* In the child: from now on a fatal signal or `exit` leaves last words. */
void death_arm(struct watch *watch);

/* In the child: keeps the stack from the frame that `return_address` lies in. */
void death_capture(struct last_words *words, const void *return_address);

/* From the watch of a process that this one stands in for. */
void death_copy_words(struct last_words *words, const struct last_words *theirs);

/* Sets the verdict for a death at the watch's tick. After a divergence it is only a note. */
void death_verdict(struct watch *watch, enum verdict verdict, const char *message);

/* In the supervisor: given kind and code, fills in the rest, and sets the watch's verdict. */
void death_explain(struct death *death, struct watch *watch, double timeout_s);

/* Is a frame in code that the game's authors wrote, not in a library or its headers? `module` is
 * game_facts.module. */
bool frame_is_games(const struct frame *frame, const char *module);

/* Is it simctl's call of a hook, or the C library's of `main`? What lies beyond that is not the
 * game's. */
bool frame_calls_hook(const struct frame *frame);

/* In the child, and safe in a signal handler: the text of /proc/self/maps, or "". */
void copy_maps(char *text, size_t capacity);

const char *hook_name(enum hook hook);
const char *death_kind_name(enum death_kind kind);
void signal_name(int number, char *name, size_t capacity);

#endif
