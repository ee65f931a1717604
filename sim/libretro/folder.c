#include "folder.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

/* It makes the folder too, so that there is no moment at which a death would leave one. It answers
 * with an errno and the path. */
static _Noreturn void sweep(int line, char path[PATH_MAX])
{
    setsid();
    dup2(line, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    int error = mkdtemp(path) ? 0 : errno;
    send(STDIN_FILENO, &error, sizeof error, MSG_NOSIGNAL);
    if (error != 0) _exit(EXIT_FAILURE);
    send(STDIN_FILENO, path, PATH_MAX, MSG_NOSIGNAL);
    recv(STDIN_FILENO, &error, sizeof error, 0);
    nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    _exit(EXIT_SUCCESS);
}

/* Returns an errno, or 0. */
static int start_sweeper(struct save_folder *folder)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return errno;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    folder->sweeper = fork();
    if (folder->sweeper == 0) sweep(ends[1], folder->path);
    int error = folder->sweeper < 0 ? errno : ECHILD;
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    folder->line = ends[0];
    TEMP_FAILURE_RETRY(recv(folder->line, &error, sizeof error, 0));
    if (error != 0) return error;
    return TEMP_FAILURE_RETRY(recv(folder->line, folder->path, PATH_MAX, 0)) > 0 ? 0 : ECHILD;
}

bool save_folder_make(struct save_folder *folder, struct retro_error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !parent[0]) parent = "/tmp";
    snprintf(folder->path, sizeof folder->path, "%s/simctl-libretro-XXXXXX", parent);
    int number = start_sweeper(folder);
    return number == 0 ||
           REFUSE(error, "cannot make a save folder in %.400s: %s; TMPDIR says where it goes",
                  parent, strerror(number));
}

void save_folder_remove(struct save_folder *folder)
{
    if (folder->sweeper == 0) return;
    /* A fork of this process may hold the line too. */
    shutdown(folder->line, SHUT_RDWR);
    close(folder->line);
    if (folder->sweeper > 0) TEMP_FAILURE_RETRY(waitpid(folder->sweeper, NULL, 0));
    memset(folder, 0, sizeof *folder);
}
