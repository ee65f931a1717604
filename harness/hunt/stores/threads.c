/* Keeps the game's other threads still while a page is open, when their stores would go unseen. */
#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "hunt/stores/trap.h"
#include "run/child.h"

/* glibc keeps this signal for pthread_cancel, and lets no thread block it. So it reaches even the
 * workers that block all they can. Its handler can only be set by the system call itself. */
enum { SIGNAL_PAUSE = 32, KERNEL_MASK_SIZE = 8 };

static void wait_for_owner(struct trap *trap)
{
    for (int owner; (owner = atomic_load(&trap->owner)) != 0 && owner != gettid();)
        syscall(SYS_futex, &trap->owner, FUTEX_WAIT, owner, NULL, NULL, 0);
}

/* Inside pthread_create a thread blocks even glibc's own signals, and so may yet start another
 * that no list has shown. */
static bool is_starting_a_thread(int folder, const char *thread)
{
    char text[4096];
    text_copy(text, sizeof text, thread);
    memcpy(text + strlen(text), "/status", sizeof "/status");
    int file = openat(folder, text, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[size > 0 ? size : 0] = '\0';
    const char *blocked = strstr(text, "SigBlk:");
    return blocked && strtoull(blocked + strlen("SigBlk:"), NULL, 16) >> SIGNAL_PAUSE & 1;
}

static void await_thread_start(int folder, const char *thread)
{
    enum { MOST_WAITS = 1000 };
    for (int i = 0; i < MOST_WAITS && is_starting_a_thread(folder, thread); i++)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

/* Returns a number that stands for the threads that it found. */
static uint64_t list_others(bool signals)
{
    _Alignas(struct dirent64) char block[2048];
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    uint64_t found = 0;
    if (folder < 0) return found;
    pid_t self = gettid();
    for (ssize_t size; (size = getdents64(folder, block, sizeof block)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(block + at);
            pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
            if (signals && thread > 0 && thread != self) {
                tgkill(getpid(), thread, SIGNAL_PAUSE);
                await_thread_start(folder, entry->d_name);
            }
            found = found * 1000003 + (uint64_t)thread;
            at += entry->d_reclen;
        }
    }
    close(folder);
    return found;
}

static void signal_others(void)
{
    /* A list misses threads if one starts or ends meanwhile, so it must come out the same twice. */
    for (uint64_t signalled = list_others(true); signalled != list_others(false);)
        signalled = list_others(true);
    /* A thread that is running has been interrupted when this returns, and one that is not will
     * take its signal first. So there is no answer to wait for. */
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
}

void threads_arm(struct trap *trap, int like_signal)
{
    uint64_t action[4];
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
    syscall(SYS_rt_sigaction, like_signal, NULL, action, KERNEL_MASK_SIZE);
    action[3] |= UINT64_C(1) << (SIGNAL_PAUSE - 1);
    syscall(SYS_rt_sigaction, like_signal, action, NULL, KERNEL_MASK_SIZE);
    syscall(SYS_rt_sigaction, SIGNAL_PAUSE, action, trap->old_pause, KERNEL_MASK_SIZE);
    if (!has_one_thread()) signal_others();
}

void threads_disarm(struct trap *trap)
{
    /* Ignoring a signal drops those that are still on their way. */
    const uint64_t ignore[4] = {(uintptr_t)SIG_IGN};
    syscall(SYS_rt_sigaction, SIGNAL_PAUSE, ignore, NULL, KERNEL_MASK_SIZE);
    syscall(SYS_rt_sigaction, SIGNAL_PAUSE, trap->old_pause, NULL, KERNEL_MASK_SIZE);
}

void threads_hold(struct trap *trap)
{
    int self = gettid();
    for (int none = 0; !atomic_compare_exchange_strong(&trap->owner, &none, self); none = 0) {
        if (none == self) return;
        wait_for_owner(trap);
    }
    if (!has_one_thread()) signal_others();
}

void threads_release(struct trap *trap)
{
    atomic_store(&trap->owner, 0);
    syscall(SYS_futex, &trap->owner, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

bool threads_pause(struct trap *trap, int signal, ucontext_t *context)
{
    if (signal != SIGNAL_PAUSE) return false;
    /* A fault with these blocked would end the process. */
    sigdelset(&context->uc_sigmask, SIGSEGV);
    sigdelset(&context->uc_sigmask, SIGTRAP);
    wait_for_owner(trap);
    return true;
}
