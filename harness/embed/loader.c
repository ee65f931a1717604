#include "embed/loader.h"

#include <stdlib.h>
#include <string.h>

#if defined __linux__ && !defined SIMCTL_NO_PLATFORM && !defined SIMCTL_NO_DRIVER
#define LOADS_LIBRARIES
#include <dlfcn.h>
#include <sys/auxv.h>
#endif

#ifdef SIMCTL_LINKED_DRIVER

bool loader_has_driver(void)
{
    return true;
}

const struct driver *loader_load_driver(struct problem *problem)
{
    const struct driver *driver = simctl_linked_driver();
    if (!driver) problem_no_memory(problem);
    return driver;
}

#else

static const char *driver_path(void)
{
#ifdef SIMCTL_NO_DRIVER
    return NULL;
#else
#ifdef LOADS_LIBRARIES
    /* As secure_getenv, which not every libc has: a setuid game must not load a user's code. */
    if (getauxval(AT_SECURE)) return NULL;
#endif
    const char *path = getenv(DRIVER_VARIABLE);
    return path && *path ? path : NULL;
#endif
}

bool loader_has_driver(void)
{
    return driver_path() != NULL;
}

const struct driver *loader_load_driver(struct problem *problem)
{
#ifdef LOADS_LIBRARIES
    void *library = dlopen(driver_path(), RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, DRIVER_SYMBOL) : NULL;
    const char *error = symbol ? NULL : dlerror();
    driver_entry *entry = NULL;
    memcpy(&entry, &symbol, sizeof entry);
    const struct driver *driver = entry ? entry(DRIVER_ABI) : NULL;
    if (driver) return driver;
    const char *reason = error ? error : "it has nothing to play";
#else
    const char *reason = "this build of the recorder loads no libraries";
#endif
    problem_set(problem, VERDICT_UNUSABLE, "the library in %s cannot be used: %s", DRIVER_VARIABLE,
                reason);
    return NULL;
}

#endif
