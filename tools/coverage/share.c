/* Linked in by `make coverage`. gcov writes a process's counts when it exits, but simctl's children
 * end in _exit, crash or are killed. So forks share their counters with the first process, which
 * writes them for all. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming): gcov's and the linker's */
extern char counters_start[], counters_end[];
void __gcov_dump(void);
_Noreturn void __real__exit(int status);
_Noreturn void __wrap__exit(int status);
int __real_execv(const char *path, char *const *arguments);
int __wrap_execv(const char *path, char *const *arguments);
int __real_execvp(const char *name, char *const *arguments);
int __wrap_execvp(const char *name, char *const *arguments);

static pid_t first;

__attribute__((constructor(101))) static void share_counters(void)
{
    first = getpid();
    if (mmap(counters_start, (size_t)(counters_end - counters_start), PROT_READ | PROT_WRITE,
             MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        abort();
}

static void write_counts(void)
{
    if (getpid() == first) __gcov_dump();
}

void __wrap__exit(int status)
{
    write_counts();
    __real__exit(status);
}

int __wrap_execv(const char *path, char *const *arguments)
{
    write_counts();
    return __real_execv(path, arguments);
}

int __wrap_execvp(const char *name, char *const *arguments)
{
    write_counts();
    return __real_execvp(name, arguments);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming) */
