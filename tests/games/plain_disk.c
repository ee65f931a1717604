/* Preloaded, it stands for a file system that has no nameless files, as FAT and some network
 * shares. FAILING names a call that also fails there: sendfile or rename. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse(int error)
{
    errno = error;
    return -1;
}

static int is_failing(const char *call)
{
    const char *failing = getenv("FAILING");
    return failing && strcmp(failing, call) == 0;
}

int open(const char *path, int flags, ...)
{
    if ((flags & O_TMPFILE) == O_TMPFILE) return refuse(EOPNOTSUPP);
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

ssize_t sendfile(int to, int from, off_t *offset, size_t size)
{
    return is_failing("sendfile") ? refuse(ENOSPC) : syscall(SYS_sendfile, to, from, offset, size);
}

int rename(const char *from, const char *to)
{
    if (is_failing("rename")) return refuse(EIO);
    return (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}
