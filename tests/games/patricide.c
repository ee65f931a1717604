/* Stands in for the kernel running out of memory: in the match of seed 2, it kills the ancestor of
 * its process that the file `generations` counts up to, if there is that file. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "zoo.h"

struct game {
    uint32_t tick;
};

static pid_t parent_of(pid_t pid)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/stat", (int)pid);
    FILE *file = fopen(line, "r");
    if (!file || !fgets(line, sizeof line, file)) abort();
    fclose(file);
    return (pid_t)strtol(strrchr(line, ')') + strlen(") S "), NULL, 10);
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    ((struct game *)state)->tick++;
    FILE *file = match->seed == 2 ? fopen("generations", "r") : NULL;
    if (!file) return;
    pid_t pid = getppid();
    if (fgetc(file) == '2') pid = parent_of(pid);
    if (pid > 1) kill(pid, SIGKILL);
    for (;;) pause();
}

ZOO_SIM(.name = "patricide")
