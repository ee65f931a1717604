/* The files that a game opens in a trial. What getenv has made up may end in a path, and a file of
 * that name is the user's: so it is never written, moved or removed. */
#include <ctype.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "hunt/check/probes.h"

#define CALLER __builtin_return_address(0)

enum { MOST_COPIES = 16, MOST_COPIED = 64 << 20 };

static struct {
    int (*openat)(int folder, const char *path, int flags, ...);
    FILE *(*fopen)(const char *path, const char *mode);
    FILE *(*freopen)(const char *path, const char *mode, FILE *stream);
    int (*truncate)(const char *path, off_t size);
    int (*mkdirat)(int folder, const char *path, mode_t mode);
    int (*unlinkat)(int folder, const char *path, int flags);
    int (*remove)(const char *path);
    int (*renameat)(int from_folder, const char *from, int to_folder, const char *to);
    int (*system)(const char *command);
    FILE *(*popen)(const char *command, const char *mode);
} real;

static struct {
    _Atomic char digit; /* that getenv has answered, or 0 */
    pthread_mutex_t lock;
    size_t count;
    struct {
        char path[PATH_MAX], stand_in[32];
    } copies[MOST_COPIES];
} invented = {.lock = PTHREAD_MUTEX_INITIALIZER};

void files_distrust(char digit)
{
    invented.digit = digit;
}

/* "1", "logs/1.txt" and "save1.dat" hold a 1. "save12.dat" does not, nor "/tmp/x1Yz/log". */
static bool is_invented(const char *path)
{
    char digit = invented.digit;
    if (!digit || !path || !game_is_running() || strncmp(path, "/proc/", strlen("/proc/")) == 0)
        return false;
    for (const char *at = strchr(path, digit); at; at = strchr(at + 1, digit)) {
        int (*joins)(int) = *path == '/' && strchr(at, '/') ? isalnum : isdigit;
        if ((at == path || !joins((unsigned char)at[-1])) && !joins((unsigned char)at[1]))
            return true;
    }
    return false;
}

static bool add_copy(int folder, const char *path)
{
    int copy = invented.count < MOST_COPIES ? memfd_create("copy", MFD_CLOEXEC) : -1;
    if (copy < 0) return false;
    int original = real.openat(folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (original >= 0) {
        sendfile(copy, original, NULL, MOST_COPIED);
        close(original);
    }
    text_copy(invented.copies[invented.count].path, PATH_MAX, path);
    snprintf(invented.copies[invented.count++].stand_in, sizeof invented.copies->stand_in,
             "/proc/self/fd/%d", copy);
    return true;
}

/* From its first write on, such a file is a copy in memory, so the game can read it back. */
static const char *safe_path(int folder, const char *path, bool writes)
{
    if (!is_invented(path)) return path;
    pthread_mutex_lock(&invented.lock);
    size_t i = 0;
    while (i < invented.count && strcmp(invented.copies[i].path, path) != 0) i++;
    if (i < invented.count || (writes && add_copy(folder, path)))
        path = invented.copies[i].stand_in;
    else if (writes)
        path = "/dev/null";
    pthread_mutex_unlock(&invented.lock);
    return path;
}

static int open_file(const void *caller, int folder, const char *path, int flags, mode_t mode)
{
    bool writes = (flags & O_ACCMODE) != O_RDONLY || flags & (O_CREAT | O_TRUNC);
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    const char *safe = is_nameless ? path : safe_path(folder, path, writes);
    if (safe != path) flags &= ~(O_EXCL | O_NOFOLLOW);
    return real.openat(folder, random_device_path(safe, caller), flags, mode);
}

static bool has_mode(int flags)
{
    return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
}

static int wrap_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = has_mode(flags) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return open_file(CALLER, AT_FDCWD, path, flags, mode);
}

static int wrap_openat(int folder, const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = has_mode(flags) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return open_file(CALLER, folder, path, flags, mode);
}

static int wrap_creat(const char *path, mode_t mode)
{
    return open_file(CALLER, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

static const char *stream_path(const char *path, const char *mode, const void *caller)
{
    return random_device_path(safe_path(AT_FDCWD, path, *mode != 'r' || strchr(mode, '+')), caller);
}

static FILE *wrap_fopen(const char *path, const char *mode)
{
    return real.fopen(stream_path(path, mode, CALLER), mode);
}

static FILE *wrap_freopen(const char *path, const char *mode, FILE *stream)
{
    return real.freopen(stream_path(path, mode, CALLER), mode, stream);
}

static int wrap_truncate(const char *path, off_t size)
{
    return real.truncate(safe_path(AT_FDCWD, path, true), size);
}

/* These claim success, since a game that could not make its log's folder may well give up. */
static int wrap_mkdirat(int folder, const char *path, mode_t mode)
{
    return is_invented(path) ? 0 : real.mkdirat(folder, path, mode);
}

static int wrap_mkdir(const char *path, mode_t mode)
{
    return wrap_mkdirat(AT_FDCWD, path, mode);
}

static int wrap_unlinkat(int folder, const char *path, int flags)
{
    return is_invented(path) ? 0 : real.unlinkat(folder, path, flags);
}

static int wrap_unlink(const char *path)
{
    return wrap_unlinkat(AT_FDCWD, path, 0);
}

static int wrap_rmdir(const char *path)
{
    return wrap_unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

static int wrap_remove(const char *path)
{
    return is_invented(path) ? 0 : real.remove(path);
}

static int wrap_renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    if (is_invented(from) || is_invented(to)) return 0;
    return real.renameat(from_folder, from, to_folder, to);
}

static int wrap_rename(const char *from, const char *to)
{
    return wrap_renameat(AT_FDCWD, from, AT_FDCWD, to);
}

/* What a shell would do with the name is beyond reach, so it gets a command that does nothing. */
static int wrap_system(const char *command)
{
    return real.system(is_invented(command) ? ":" : command);
}

static FILE *wrap_popen(const char *command, const char *mode)
{
    return real.popen(is_invented(command) ? "cat >/dev/null" : command, mode);
}

bool files_bind(void)
{
    static const struct binding bindings[] = {BINDING(openat, real),
                                              BINDING(fopen, real),
                                              BINDING(freopen, real),
                                              BINDING(truncate, real),
                                              BINDING(mkdirat, real),
                                              BINDING(unlinkat, real),
                                              BINDING(remove, real),
                                              BINDING(renameat, real),
                                              BINDING(system, real),
                                              BINDING(popen, real),
                                              REPLACEMENT("open", wrap_open),
                                              REPLACEMENT("open64", wrap_open),
                                              REPLACEMENT("__open_2", wrap_open),
                                              REPLACEMENT("__open64_2", wrap_open),
                                              REPLACEMENT("openat64", wrap_openat),
                                              REPLACEMENT("creat", wrap_creat),
                                              REPLACEMENT("creat64", wrap_creat),
                                              REPLACEMENT("fopen64", wrap_fopen),
                                              REPLACEMENT("freopen64", wrap_freopen),
                                              REPLACEMENT("truncate64", wrap_truncate),
                                              REPLACEMENT("mkdir", wrap_mkdir),
                                              REPLACEMENT("unlink", wrap_unlink),
                                              REPLACEMENT("rmdir", wrap_rmdir),
                                              REPLACEMENT("rename", wrap_rename)};
    return bindings_install(bindings, sizeof bindings / sizeof *bindings);
}
