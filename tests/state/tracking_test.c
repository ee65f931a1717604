/* Large states are hashed only where they were written. No write may ever be missed. */
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "run/tracker.h"
#include "support/support.h"

SUITE(tracking);

enum { HUGE_PAGE = 2 << 20, STATE_SIZE = 3 * HUGE_PAGE + 1000, MISALIGNMENT = 192 };

static void need_kernel_support(void)
{
    enum { USER_FAULTS_ONLY = 1, FEATURE_ASYNC = 1 << 15 };
    int faults = (int)syscall(SYS_userfaultfd, USER_FAULTS_ONLY);
    struct uffdio_api api = {.api = UFFD_API, .features = FEATURE_ASYNC};
    if (faults < 0 || ioctl(faults, UFFDIO_API, &api) != 0)
        cr_skip_test("this kernel cannot track writes");
    close(faults);
}

/* `copy` is brought up to date from the listed ranges alone. */
static struct {
    uint8_t *pages, *state, *copy;
    struct tracker *tracker;
    struct buffer ranges;
    uint64_t random;
} rig;

/* Returns how many bytes were listed, or SIZE_MAX if a change was not among them. */
static size_t follow(void)
{
    size_t total = 0;
    if (!tracker_list_writes(rig.tracker, &rig.ranges)) {
        memcpy(rig.copy, rig.state, STATE_SIZE);
        return STATE_SIZE;
    }
    for (size_t i = 0; i < BUFFER_COUNT(rig.ranges, struct byte_range); i++) {
        struct byte_range range = BUFFER_ITEMS(rig.ranges, struct byte_range)[i];
        if (range.to > STATE_SIZE || range.from >= range.to) return SIZE_MAX;
        memcpy(rig.copy + range.from, rig.state + range.from, range.to - range.from);
        total += range.to - range.from;
    }
    return memcmp(rig.copy, rig.state, STATE_SIZE) == 0 ? total : SIZE_MAX;
}

static bool settles(void)
{
    for (int calls = 0; calls < 64; calls++) {
        size_t listed = follow();
        if (listed == 0 || listed == SIZE_MAX) return listed == 0;
    }
    return false;
}

static void set_up(int advice)
{
    need_kernel_support();
    uint8_t *mapping =
        mmap(NULL, 5 * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    rig.pages = mapping + HUGE_PAGE - (uintptr_t)mapping % HUGE_PAGE;
    madvise(rig.pages, 4 * HUGE_PAGE, advice);
    rig.state = rig.pages + MISALIGNMENT;
    rig.copy = malloc(STATE_SIZE);
    memset(rig.state, 1, 2 * HUGE_PAGE);
    rig.tracker = tracker_new(rig.state, STATE_SIZE);
    cr_assert_eq(follow(), STATE_SIZE);
    cr_assert(settles());
}

static uint8_t *anywhere(void)
{
    return rig.state + random_below(&rig.random, STATE_SIZE);
}

static void *increment(void *byte)
{
    ++*(uint8_t *)byte;
    return NULL;
}

static void by_kernel(uint8_t *byte)
{
    int ends[2];
    cr_assert(pipe(ends) == 0 && write(ends[1], &(uint8_t){*byte + 1}, 1) == 1 &&
              read(ends[0], byte, 1) == 1);
    close(ends[0]);
    close(ends[1]);
}

static void as_a_debugger(const uint8_t *byte)
{
    int memory = open("/proc/self/mem", O_WRONLY);
    cr_assert_eq(pwrite(memory, &(uint8_t){*byte + 1}, 1, (off_t)(uintptr_t)byte), 1);
    close(memory);
}

static void assert_followed(size_t most, const char *how)
{
    cr_assert_leq(follow(), most, "a write %s", how);
    cr_assert(settles(), "after a write %s", how);
}

static void write_in_every_way(int advice)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t grain = advice == MADV_HUGEPAGE ? HUGE_PAGE : page;
    pthread_t thread;
    set_up(advice);
    increment(rig.state);
    increment(rig.state + STATE_SIZE - 1);
    assert_followed(2 * grain, "at each end");
    for (uint64_t round = 0; round < soak_count(3, 100); round++) {
        cr_assert(pthread_create(&thread, NULL, increment, anywhere()) == 0);
        pthread_join(thread, NULL);
        assert_followed(grain, "by a thread");
        by_kernel(anywhere());
        assert_followed(grain, "by read()");
        as_a_debugger(anywhere());
        assert_followed(grain, "by a debugger");
    }
    madvise(rig.pages + page, page, MADV_DONTNEED);
    assert_followed(grain, "by dropping a page");
    madvise(rig.pages + HUGE_PAGE, HUGE_PAGE, MADV_DONTNEED);
    assert_followed(HUGE_PAGE, "by dropping a whole page table");
    for (size_t at = 0; at < STATE_SIZE; at += 2 * page) increment(rig.state + at);
    assert_followed(STATE_SIZE, "to every other page");
    memset(rig.state, 9, STATE_SIZE);
    assert_followed(STATE_SIZE, "of all, as by a load");
    madvise(rig.pages, HUGE_PAGE, MADV_FREE);
    cr_assert_neq(follow(), SIZE_MAX);
    madvise(rig.pages, HUGE_PAGE, MADV_PAGEOUT);
    assert_followed(HUGE_PAGE, "by freeing pages lazily");
    for (int tick = 0; tick < 100; tick++) {
        increment(anywhere());
        increment(rig.state + 5);
        cr_assert_neq(follow(), SIZE_MAX, "in tick %d", tick);
    }
}

Test(tracking, every_kind_of_write_is_listed_and_little_else)
{
    write_in_every_way(MADV_NOHUGEPAGE);
}

Test(tracking, the_same_with_huge_pages)
{
    write_in_every_way(MADV_HUGEPAGE);
}

Test(tracking, a_fork_and_its_parent_each_see_their_own_writes)
{
    int status = 1;
    set_up(MADV_NOHUGEPAGE);
    increment(anywhere());
    pid_t child = fork();
    if (child == 0) {
        increment(anywhere());
        bool ok = follow() == STATE_SIZE && settles();
        increment(anywhere());
        _exit(!(ok && follow() < HUGE_PAGE && settles()));
    }
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
    increment(anywhere());
    assert_followed(HUGE_PAGE, "before and after a fork");
}

Test(tracking, it_gives_up_on_pages_that_were_replaced)
{
    set_up(MADV_NOHUGEPAGE);
    cr_assert_eq(mmap(rig.pages + HUGE_PAGE, HUGE_PAGE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
                 rig.pages + HUGE_PAGE);
    cr_assert_eq(follow(), STATE_SIZE);
    cr_assert_eq(follow(), STATE_SIZE);
}

static const char *estate(const char *flags)
{
    return build_game("tests/games/estate.cpp", format("-std=c++17 %s", flags));
}

static struct outcome record(const char *game, const char *tracks)
{
    setenv("SIMCTL_TRACK_WRITES", tracks, true);
    struct outcome recorded = simctl("record --sim %s --ticks %d -o %s.simrec", game,
                                     (int)soak_count(300, 20000), tracks);
    assert_verdict(recorded, "pass");
    unsetenv("SIMCTL_TRACK_WRITES");
    return recorded;
}

/* A replay would hide a wrong hash by hashing the whole state, so the files are compared. */
static void assert_same_hashes(const char *game)
{
    cr_assert_str_eq(member(record(game, "1"), "notes"), member(record(game, "0"), "notes"));
    assert_verdict(simctl("compare 0.simrec 1.simrec"), "pass");
    assert_verdict(simctl("replay 0.simrec --sim %s", game), "pass");
}

Test(tracking, hashes_are_those_of_the_whole_image)
{
    assert_same_hashes(estate(""));
    assert_same_hashes(estate("-DPLAIN"));
    assert_same_hashes(estate("-DPLAIN -g0"));
}

Test(tracking, a_difference_of_one_tick_in_a_quiet_page_is_found_with_or_without_the_kernel)
{
    record(estate(""), "1");
    assert_member(simctl("replay 1.simrec --sim %s", estate("-DFAULT")), "tick", "90");
    assert_member(simctl("replay 1.simrec --sim %s", estate("-DFAULT -DSANDBOXED")), "tick", "90");
}

Test(tracking, a_write_that_the_kernel_cannot_see_is_no_false_alarm_and_is_owned_up_to)
{
    need_kernel_support();
    const char *game = estate("-DPLAIN -DALIASED");
    assert_member(record(game, "0"), "notes", "[]");
    assert_verdict(simctl("replay 0.simrec --sim %s", game), "pass");
    assert_contains(member(record(game, "1"), "notes"), "SIMCTL_TRACK_WRITES=0");
}
