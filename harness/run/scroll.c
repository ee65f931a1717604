#include "run/scroll.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A fault maps the pages around it too, up to a large page. */
enum { WINDOWS_BEHIND = (2 << 20) / SCROLL_WINDOW };

/* It takes over the file. */
static bool map(struct scroll *scroll, int file, size_t size, bool is_writable,
                struct problem *problem)
{
    int protection = PROT_READ | (is_writable ? PROT_WRITE : 0);
    void *bytes = file < 0 ? MAP_FAILED : mmap(NULL, size, protection, MAP_SHARED, file, 0);
    *scroll = (struct scroll){0};
    if (bytes != MAP_FAILED) {
        *scroll = (struct scroll){bytes, size, file};
        return true;
    }
    problem_set(problem, VERDICT_ERROR, "cannot read a scratch file back: %s", strerror(errno));
    if (file >= 0) close(file);
    return false;
}

bool scroll_open(struct scroll *scroll, size_t size, struct problem *problem)
{
    struct output scratch;
    *scroll = (struct scroll){0};
    if (!output_open_scratch(&scratch, problem)) return false;
    /* A full disk must show now. Later, it would be a SIGBUS. */
    int error = posix_fallocate(scratch.file, 0, (off_t)size);
    if (error == 0) return map(scroll, scratch.file, size, true, problem);
    output_close(&scratch);
    return FAIL(problem, VERDICT_ERROR,
                "cannot write a scratch file of %zu bytes: %s; TMPDIR says where they go", size,
                strerror(error));
}

bool scroll_of_file(struct scroll *scroll, int file, size_t size, struct problem *problem)
{
    return map(scroll, fcntl(file, F_DUPFD_CLOEXEC, 0), size, false, problem);
}

void scroll_bequeath(const struct scroll *scroll)
{
    fcntl(scroll->file, F_SETFD, 0);
}

bool scroll_inherit(struct scroll *scroll, bool is_writable, struct problem *problem)
{
    fcntl(scroll->file, F_SETFD, FD_CLOEXEC);
    return map(scroll, scroll->file, scroll->size, is_writable, problem);
}

void scroll_give_back(const struct scroll *scroll, size_t from, size_t to)
{
    size_t first =
        from / SCROLL_WINDOW > WINDOWS_BEHIND ? from / SCROLL_WINDOW - WINDOWS_BEHIND : 0;
    size_t end = (to < scroll->size ? to : scroll->size) / SCROLL_WINDOW;
    if (end > first)
        madvise(scroll->bytes + first * SCROLL_WINDOW, (end - first) * SCROLL_WINDOW,
                MADV_DONTNEED);
}

void scroll_close(struct scroll *scroll)
{
    if (!scroll->bytes) return;
    munmap(scroll->bytes, scroll->size);
    close(scroll->file);
    *scroll = (struct scroll){0};
}
