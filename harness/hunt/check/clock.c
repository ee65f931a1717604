/* The clocks that a game sees in a trial. They follow the tick, and not the time. */
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>

#include "hunt/check/probes.h"

#define CALLER __builtin_return_address(0)
#define SECOND_NS INT64_C(1000000000)

enum { TIMES_TICK_NS = 10000000 };

/* All are later than the real ones, so that a deadline which the kernel is given is not yet past.
 * One machine is slow, one fast, and on one each tick takes hours, to pass through the calendar.
 * On the last, seconds go by between any two readings. */
static const struct {
    int64_t date_s, uptime_s;
    uint64_t tick_ns, read_ns;
    int zone_minutes;
} machines[ANSWER_JUMPING + 1] = {
    {2000000000, 400000000, 16666667, 1000, 0},
    {2034646397, 431415926, 117000313, 3100007, 9 * 60 + 30},
    {1981733189, 377182818, 1000003, 37, -8 * 60},
    {2012345678, 390123457, 11177 * (uint64_t)SECOND_NS + 1, 251003, 13 * 60},
    {2023456789, 412345678, 16666667, 11 * (uint64_t)SECOND_NS + 370000003, 0},
};

static struct {
    int (*clock_gettime)(clockid_t clock, struct timespec *now);
    int (*getrusage)(int who, struct rusage *usage);
    clock_t (*times)(struct tms *usage);
    struct tm *(*localtime_r)(const time_t *time, struct tm *out);
    time_t (*mktime)(struct tm *parts);
} real;

/* This thread's latest reading of the date and of the uptime, if that was not the real one. */
static _Thread_local int64_t last_read_ns[2];

static int64_t nanoseconds(const struct timespec *time)
{
    return (int64_t)((uint64_t)time->tv_sec * SECOND_NS + (uint64_t)time->tv_nsec);
}

static struct timespec timespec_of(int64_t time_ns)
{
    return (struct timespec){(time_t)(time_ns / SECOND_NS), (long)(time_ns % SECOND_NS)};
}

static int64_t real_ns(clockid_t clock)
{
    struct timespec now = {0};
    real.clock_gettime(clock, &now);
    return nanoseconds(&now);
}

static bool is_date(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

/* Each reading takes longer than the last, so that a loop which waits for the clock soon ends. */
static int64_t read_ns(enum impure function, const void *caller, clockid_t clock)
{
    enum { CALENDAR_TICKS = 20000 };
    unsigned answer = impure_ask(function, caller);
    last_read_ns[is_date(clock)] = 0;
    if (answer == ANSWER_REAL) return real_ns(clock);
    struct moment *moment = impure_moment();
    uint64_t reads = ++moment->clock_reads;
    /* Hours a tick would overflow in a long match. */
    uint64_t paced =
        answer == OTHER_ANSWERS && moment->tick > CALENDAR_TICKS ? CALENDAR_TICKS : moment->tick;
    uint64_t steps = reads + reads * reads / 16;
    uint64_t elapsed_ns = paced * machines[answer].tick_ns +
                          (moment->tick - paced) * machines[ANSWER_FIXED].tick_ns +
                          steps * machines[answer].read_ns + moment->slept_ns;
    uint64_t *latest_ns = &moment->latest_ns[answer != ANSWER_FIXED];
    if (elapsed_ns <= *latest_ns || answer == ANSWER_JUMPING)
        elapsed_ns = *latest_ns + machines[answer].read_ns;
    *latest_ns = elapsed_ns;
    bool is_work = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    int64_t start_s = is_date(clock) ? machines[answer].date_s : machines[answer].uptime_s;
    if (is_work) start_s = start_s % 97;
    int64_t now_ns = start_s * SECOND_NS + (int64_t)(elapsed_ns % (UINT64_C(1) << 61));
    if (!is_work) last_read_ns[is_date(clock)] = now_ns;
    return now_ns;
}

static time_t wrap_time(time_t *out)
{
    time_t now = (time_t)(read_ns(IMPURE_TIME, CALLER, CLOCK_REALTIME) / SECOND_NS);
    if (out) *out = now;
    return now;
}

static clock_t wrap_clock(void)
{
    return (clock_t)(read_ns(IMPURE_CLOCK, CALLER, CLOCK_PROCESS_CPUTIME_ID) /
                     (SECOND_NS / CLOCKS_PER_SEC));
}

static int wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    if (real.clock_gettime(clock, now) != 0) return -1;
    *now = timespec_of(read_ns(IMPURE_CLOCK_GETTIME, CALLER, clock));
    return 0;
}

static struct timeval timeval_of(int64_t time_ns)
{
    return (struct timeval){(time_t)(time_ns / SECOND_NS), (long)(time_ns % SECOND_NS / 1000)};
}

static int wrap_gettimeofday(struct timeval *now, struct timezone *zone)
{
    if (now) *now = timeval_of(read_ns(IMPURE_GETTIMEOFDAY, CALLER, CLOCK_REALTIME));
    if (zone) *zone = (struct timezone){0};
    return 0;
}

static int wrap_timespec_get(struct timespec *now, int base)
{
    *now = timespec_of(read_ns(IMPURE_TIMESPEC_GET, CALLER, CLOCK_REALTIME));
    return base;
}

static clock_t wrap_times(struct tms *usage)
{
    if (!game_is_running()) return real.times(usage);
    clock_t used =
        (clock_t)(read_ns(IMPURE_TIMES, CALLER, CLOCK_PROCESS_CPUTIME_ID) / TIMES_TICK_NS);
    if (usage) *usage = (struct tms){.tms_utime = used};
    return used;
}

static int wrap_getrusage(int who, struct rusage *usage)
{
    if (!game_is_running()) return real.getrusage(who, usage);
    int64_t used_ns = read_ns(IMPURE_GETRUSAGE, CALLER, CLOCK_PROCESS_CPUTIME_ID);
    *usage = (struct rusage){.ru_utime = timeval_of(used_ns)};
    return 0;
}

static int64_t wrap_steady_clock(void)
{
    return read_ns(IMPURE_STEADY_CLOCK, CALLER, CLOCK_MONOTONIC);
}

static int64_t wrap_system_clock(void)
{
    return read_ns(IMPURE_SYSTEM_CLOCK, CALLER, CLOCK_REALTIME);
}

static struct tm *local_parts(const void *caller, const time_t *time, struct tm *out)
{
    unsigned answer = impure_ask(IMPURE_LOCALTIME, caller);
    if (answer == ANSWER_REAL) return real.localtime_r(time, out);
    time_t local = *time + machines[answer].zone_minutes * 60;
    if (!gmtime_r(&local, out)) return NULL;
    out->tm_gmtoff = machines[answer].zone_minutes * 60;
    return out;
}

static struct tm *wrap_localtime_r(const time_t *time, struct tm *out)
{
    return local_parts(CALLER, time, out);
}

static struct tm *wrap_localtime(const time_t *time)
{
    static struct tm parts;
    return local_parts(CALLER, time, &parts);
}

static time_t wrap_mktime(struct tm *parts)
{
    unsigned answer = impure_ask(IMPURE_MKTIME, CALLER);
    if (answer == ANSWER_REAL) return real.mktime(parts);
    return timegm(parts) - machines[answer].zone_minutes * 60;
}

struct timespec clock_real_deadline(clockid_t clock, const struct timespec *deadline)
{
    enum { LONGEST_WAIT_S = 1000000 };
    int64_t read = last_read_ns[is_date(clock)];
    if (read == 0 || deadline->tv_sec - read / SECOND_NS > LONGEST_WAIT_S) return *deadline;
    int64_t wait_ns = nanoseconds(deadline) - read;
    return timespec_of(real_ns(clock) + (wait_ns > 0 ? wait_ns : 0));
}

int clock_after_wait(int error, int timeout_error, clockid_t clock, const struct timespec *deadline)
{
    int64_t *read = &last_read_ns[is_date(clock)];
    if (error != timeout_error || *read == 0 || nanoseconds(deadline) < *read) return error;
    impure_moment()->slept_ns += (uint64_t)(nanoseconds(deadline) - *read);
    *read = nanoseconds(deadline);
    return error;
}

bool clock_bind(void)
{
    static const struct binding bindings[] = {
        BINDING(clock_gettime, real),
        BINDING(getrusage, real),
        BINDING(times, real),
        BINDING(localtime_r, real),
        BINDING(mktime, real),
        REPLACEMENT("time", wrap_time),
        REPLACEMENT("clock", wrap_clock),
        REPLACEMENT("gettimeofday", wrap_gettimeofday),
        REPLACEMENT("timespec_get", wrap_timespec_get),
        REPLACEMENT("localtime", wrap_localtime),
        REPLACEMENT("_ZNSt6chrono3_V212steady_clock3nowEv", wrap_steady_clock),
        REPLACEMENT("_ZNSt6chrono3_V212system_clock3nowEv", wrap_system_clock)};
    return bindings_install(bindings, sizeof bindings / sizeof *bindings);
}
