#include "run/builtin.h"

#include <string.h>

/* Each game's simctl_sim, renamed by the build. */
const simctl_sim_def *derelict_sim(void);
const simctl_sim_def *belt_sim(void);

static const struct builtin builtins[] = {{"derelict", derelict_sim}, {"belt", belt_sim}};

const struct builtin *builtin_at(size_t index)
{
    return index < sizeof builtins / sizeof *builtins ? &builtins[index] : NULL;
}

const struct builtin *builtin_named(const char *name)
{
    const struct builtin *builtin = NULL;
    for (size_t i = 0; (builtin = builtin_at(i)) != NULL; i++)
        if (strcmp(builtin->name, name) == 0) break;
    return builtin;
}
