/* Linked by `make coverage` into the recorder's library, along with a gcov of its own. The games of
 * the tests often end in _exit, as from a crash handler, and should be counted then too. */
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming): gcov's and the linker's */
void __real___gcov_exit(void);
void __wrap___gcov_exit(void);

/* A test of a full disk leaves no room for the counts. */
void __wrap___gcov_exit(void)
{
    struct rlimit size;
    if (getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur == RLIM_INFINITY) __real___gcov_exit();
}

void _exit(int status)
{
    __wrap___gcov_exit();
    while (true) syscall(SYS_exit_group, status);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming) */
