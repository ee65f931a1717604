/* What a game is told of its process and machine in a trial. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hunt/check/probes.h"

#define CALLER __builtin_return_address(0)

/* Ids lie above any that Linux hands out, so a signal to one reaches no process. A core is one
 * that the first machine has too, since the number of cores is varied apart. */
static const struct {
    int id, cores, core;
    const char *host;
} machines[OTHER_ANSWERS + 1] = {{0x40001000, 3, 0, "first"},
                                 {0x4a5b6c7d, 1, 0, "second-host"},
                                 {0x51234566, 8, 2, "3rd"},
                                 {0x6fedcbab, 2, 1, "another"}};

static struct {
    char *(*getenv)(const char *name);
    pid_t (*getpid)(void);
    pid_t (*getppid)(void);
    pid_t (*gettid)(void);
    uid_t (*getuid)(void);
    int (*gethostname)(char *name, size_t capacity);
    int (*sched_getcpu)(void);
    long (*sysconf)(int name);
    int (*get_nprocs)(void);
    int (*sched_getaffinity)(pid_t process, size_t size, cpu_set_t *cores);
    int (*pthread_getaffinity_np)(pthread_t thread, size_t size, cpu_set_t *cores);
} real;

/* simctl's own code needs the truth, also while a hook runs. */
static unsigned ask(enum impure function, const void *caller)
{
    return game_is_caller(caller) ? impure_ask(function, caller) : ANSWER_REAL;
}

static bool is_from_login(const char *name)
{
    static const char *const names[] = {"HOME",    "PATH", "TMPDIR", "USER",
                                        "LOGNAME", "PWD",  "SHELL"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0) return true;
    return strncmp(name, "XDG_", strlen("XDG_")) == 0;
}

/* A variable that is set is taken away or changed, and one that is not appears. */
static char *wrap_getenv(const char *name)
{
    static char others[OTHER_ANSWERS + 1][4] = {"", "1", "7", "0"};
    char *value = real.getenv(name);
    if (!game_is_running() || role_at(CALLER) != ROLE_GAME) return value;
    unsigned answer = impure_ask(IMPURE_GETENV, CALLER);
    if (answer == ANSWER_FIXED || answer == ANSWER_REAL) return value;
    if (is_from_login(name) && !impure_may_change_login()) return value;
    if (value && answer == 1) return NULL;
    files_distrust(*others[answer]);
    return others[answer];
}

static pid_t wrap_getpid(void)
{
    unsigned answer = ask(IMPURE_GETPID, CALLER);
    return answer == ANSWER_REAL ? real.getpid() : machines[answer].id;
}

static pid_t wrap_getppid(void)
{
    unsigned answer = ask(IMPURE_GETPPID, CALLER);
    return answer == ANSWER_REAL ? real.getppid() : machines[answer].id - 1;
}

/* Threads keep ids of their own. */
static pid_t wrap_gettid(void)
{
    unsigned answer = ask(IMPURE_GETTID, CALLER);
    return real.gettid() + (answer == ANSWER_REAL ? 0 : machines[answer].id - real.getpid());
}

static uid_t wrap_getuid(void)
{
    unsigned answer = ask(IMPURE_GETUID, CALLER);
    return real.getuid() + (answer == ANSWER_REAL ? 0 : answer);
}

static int wrap_gethostname(char *name, size_t capacity)
{
    unsigned answer = impure_ask(IMPURE_GETHOSTNAME, CALLER);
    if (answer == ANSWER_REAL) return real.gethostname(name, capacity);
    snprintf(name, capacity, "%s", machines[answer].host);
    return 0;
}

static int wrap_sched_getcpu(void)
{
    unsigned answer = ask(IMPURE_SCHED_GETCPU, CALLER);
    return answer == ANSWER_REAL ? real.sched_getcpu() : machines[answer].core;
}

static long wrap_sysconf(int name)
{
    bool is_cores = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
    unsigned answer = is_cores ? ask(IMPURE_SYSCONF, CALLER) : ANSWER_REAL;
    return answer == ANSWER_REAL ? real.sysconf(name) : machines[answer].cores;
}

/* std::thread::hardware_concurrency hands over to this, and so the caller may be the game. */
static int wrap_get_nprocs(void)
{
    unsigned answer = ask(IMPURE_GET_NPROCS, CALLER);
    return answer == ANSWER_REAL ? real.get_nprocs() : machines[answer].cores;
}

static int list_cores(unsigned answer, size_t size, cpu_set_t *cores)
{
    memset(cores, 0, size);
    for (size_t i = 0; i < (size_t)machines[answer].cores; i++) CPU_SET_S(i, size, cores);
    return 0;
}

static int wrap_sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores)
{
    unsigned answer = ask(IMPURE_GETAFFINITY, CALLER);
    return answer == ANSWER_REAL ? real.sched_getaffinity(process, size, cores)
                                 : list_cores(answer, size, cores);
}

static int wrap_pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *cores)
{
    unsigned answer = ask(IMPURE_GETAFFINITY, CALLER);
    return answer == ANSWER_REAL ? real.pthread_getaffinity_np(thread, size, cores)
                                 : list_cores(answer, size, cores);
}

bool machine_bind(void)
{
    static const struct binding bindings[] = {BINDING(getenv, real),
                                              BINDING(getpid, real),
                                              BINDING(getppid, real),
                                              BINDING(gettid, real),
                                              BINDING(getuid, real),
                                              BINDING(gethostname, real),
                                              BINDING(sched_getcpu, real),
                                              BINDING(sysconf, real),
                                              BINDING(get_nprocs, real),
                                              BINDING(sched_getaffinity, real),
                                              BINDING(pthread_getaffinity_np, real),
                                              REPLACEMENT("secure_getenv", wrap_getenv),
                                              REPLACEMENT("get_nprocs_conf", wrap_get_nprocs)};
    return bindings_install(bindings, sizeof bindings / sizeof *bindings);
}
