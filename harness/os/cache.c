#include "os/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/files.h"

bool cache_folder(const char *kind, char path[PATH_MAX], struct problem *problem)
{
    const char *base = getenv("XDG_CACHE_HOME");
    const char *below = "";
    if (!base || *base != '/') {
        base = getenv("HOME");
        below = "/.cache";
    }
    if (!base || *base != '/')
        return FAIL(problem, VERDICT_ERROR,
                    "there is nowhere to keep builds; set XDG_CACHE_HOME or HOME to a folder");
    struct file_path wanted = path_format("%s%s/simctl/%s/", base, below, kind);
    errno = ENAMETOOLONG;
    if (strlen(wanted.text) < PATH_MAX / 2 && folders_make(wanted.text, 0700, NULL, problem) &&
        realpath(wanted.text, path))
        return true;
    return FAIL(problem, VERDICT_ERROR,
                "cannot make the cache folder %.400s: %s; XDG_CACHE_HOME says where it goes",
                wanted.text, strerror(errno));
}

static void remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT) return;
    /* Some build tools leave folders that cannot be written to. */
    fchmodat(parent, name, 0700, AT_SYMLINK_NOFOLLOW);
    int file = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = file < 0 ? NULL : fdopendir(file);
    if (!folder) {
        if (file >= 0) close(file);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_at(file, entry->d_name);
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void cache_remove(const char *path)
{
    remove_at(AT_FDCWD, path);
}
