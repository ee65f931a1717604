/* All that the recorder needs of a system: files, one thread, a clock and atomic words. It is POSIX
 * or Win32; or else standard C, which has no thread and no clock.
 *
 * A function that returns an int returns 0 or an errno.
 */
#ifndef EMBED_PLATFORM_H
#define EMBED_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#if defined SIMCTL_NO_PLATFORM || defined __wasi__ || defined __EMSCRIPTEN__
#define PLATFORM_HAS_THREADS 0
#elif defined _WIN32 || defined __unix__ || defined __APPLE__
#define PLATFORM_HAS_THREADS 1
#else
#define PLATFORM_HAS_THREADS 0
#endif

/* These may be called from a signal handler. */

struct atom {
    volatile long value;
};

long atom_load(struct atom *atom);
void atom_store(struct atom *atom, long value);
bool atom_replace(struct atom *atom, long expected, long wanted);

/* Always 0 where there is no clock. */
uint64_t platform_now_ms(void);
void platform_pause(void);

struct signal_mask {
    uint64_t words[16];
};

/* Holds back from this thread every signal that does not come of a fault. */
void platform_hold_signals(struct signal_mask *saved);
void platform_restore_signals(const struct signal_mask *saved);

struct platform_thread;
void platform_wake(struct platform_thread *thread);

/* These may not. */

/* The thread takes no signals, so a full disk or a closed pipe is only an error to it. Returns NULL
 * on failure. */
struct platform_thread *platform_new_thread(void);
bool platform_run(struct platform_thread *thread, void (*run)(void *context), void *context);

/* Called by the thread itself: waits to be woken, or for this long. */
void platform_nap(struct platform_thread *thread, int ms);

/* Waits for it to end, and frees it; or else leaves it to itself. */
void platform_end_thread(struct platform_thread *thread, bool waits);

/* A path that outlasts a change of folder, on the heap; or NULL. */
struct platform_path;
struct platform_path *platform_path_of(const char *utf8, const char *suffix);

/* The same, where a path is a C string. `folder` may be "". */
struct platform_path *platform_path_in(const char *folder, const char *utf8, const char *suffix);

/* Do two names lead to one file? Standard C can tell only where they are spelt alike. */
bool platform_is_same_file(const char *a, const char *b);

/* Zeroed is closed. */
struct platform_file {
    bool is_open;
    int descriptor;
    FILE *stream;
};

/* With threads, these allocate nothing. */
int platform_open(struct platform_file *file, const struct platform_path *path, bool appends);
int platform_write(struct platform_file *file, const uint8_t *data, size_t size);
int platform_close(struct platform_file *file);
int platform_rename(const struct platform_path *from, const struct platform_path *to);
void platform_remove(const struct platform_path *path);

/* For reading. Sets errno on failure. */
FILE *platform_open_stream(const struct platform_path *path);

#endif
