/* Ctrl-C and its kin, put off until there is nothing to leave behind. Whatever waits in between
 * asks whether one is pending, and unwinds; it takes effect in interruption_allow. */
#ifndef OS_INTERRUPTION_H
#define OS_INTERRUPTION_H

#include <signal.h>
#include <stdbool.h>

void interruption_defer(sigset_t *before);
void interruption_allow(const sigset_t *before);
bool interruption_is_pending(void);

/* In a fork: its parent's death interrupts it, where it would have killed it. */
void interruption_on_orphaning(void);

#endif
