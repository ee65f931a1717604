/* Keeps the game's other threads still while a page is open, when their stores would go unseen. */
#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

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

static void signal_others(void)
{
    _Alignas(struct dirent64) char block[2048];
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    pid_t self = gettid();
    for (ssize_t size; (size = getdents64(folder, block, sizeof block)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(block + at);
            pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
            if (thread > 0 && thread != self) tgkill(getpid(), thread, SIGNAL_PAUSE);
            at += entry->d_reclen;
        }
    }
    close(folder);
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
