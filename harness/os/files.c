#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/interruption.h"

enum { LOCK_PAUSE_US = 25000 };

static bool cannot(const char *verb, const char *path, struct problem *problem)
{
    return FAIL(problem, VERDICT_ERROR, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool folders_make(const char *path, mode_t mode, struct words *made, struct problem *problem)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct file_path folder = path_format("%.*s", (int)(slash - path), path);
        if (slash == path || access(folder.text, F_OK) == 0) continue;
        bool is_new = mkdir(folder.text, mode) == 0;
        if (!is_new && errno != EEXIST) return cannot("make the folder", folder.text, problem);
        if (is_new && made) words_add(made, "%s", folder.text);
    }
    return true;
}

FILE *file_create(const char *path, struct problem *problem)
{
    if (!folders_make(path, 0777, NULL, problem)) return NULL;
    FILE *file = fopen(path, "wbe");
    if (!file) cannot("write", path, problem);
    return file;
}

bool file_finish(FILE *file, const char *path, struct problem *problem)
{
    bool is_whole = !ferror(file);
    return (fclose(file) == 0 && is_whole) || cannot("write", path, problem);
}

bool file_write(const char *path, const void *data, size_t size, struct problem *problem)
{
    FILE *file = file_create(path, problem);
    if (!file) return false;
    if (size > 0) fwrite(data, 1, size, file);
    return file_finish(file, path, problem);
}

bool mapping_open(struct mapping *mapping, const char *path, struct problem *problem)
{
    struct stat status;
    *mapping = (struct mapping){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return cannot("read", path, problem);
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
    bool is_mapped = data != MAP_FAILED || cannot("read", path, problem);
    if (is_mapped) *mapping = (struct mapping){data, size};
    close(file);
    return is_mapped;
}

void mapping_close(struct mapping *mapping)
{
    if (mapping->data) munmap((void *)mapping->data, mapping->size);
    *mapping = (struct mapping){0};
}

int file_lock(const char *path, struct problem *problem)
{
    if (!folders_make(path, 0777, NULL, problem)) return -1;
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    while (file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK || interruption_is_pending()) {
            cannot("lock", path, problem);
            close(file);
            return -1;
        }
        usleep(LOCK_PAUSE_US);
    }
    if (file < 0) cannot("lock", path, problem);
    return file;
}
