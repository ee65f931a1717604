#include "os/interruption.h"

#include <stddef.h>
#include <sys/prctl.h>

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

void interruption_defer(sigset_t *before)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof interruptions / sizeof *interruptions; i++) {
        /* One that is ignored, as under nohup, would be kept pending if it were blocked. */
        struct sigaction action;
        sigaction(interruptions[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) sigaddset(&set, interruptions[i]);
    }
    sigprocmask(SIG_BLOCK, &set, before);
}

bool interruption_is_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < sizeof interruptions / sizeof *interruptions; i++)
        if (sigismember(&pending, interruptions[i])) return true;
    return false;
}

void interruption_allow(const sigset_t *before)
{
    sigprocmask(SIG_SETMASK, before, NULL);
}

void interruption_on_orphaning(void)
{
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}
