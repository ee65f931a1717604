/* userfaultfd's asynchronous write protection makes the kernel note a page's first write and let it
 * pass, and PAGEMAP_SCAN lists those pages and can protect them again in the same step. */
#include "run/tracker.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's interface, which older headers lack: see PAGEMAP_SCAN(2const). */
struct scan_request {
    uint64_t size, flags, start, end, walk_end, regions, region_count, most_pages;
    uint64_t inverted, all_of, any_of, returned;
};

struct scan_region {
    uint64_t start, end, categories;
};

#define SCAN_PAGES _IOWR('f', 16, struct scan_request)
enum { SCAN_PROTECTS = 1, SCAN_NEEDS_TRACKING = 2 };
enum { PAGE_WRITTEN = 1 << 1, PAGE_PRESENT = 1 << 3 };
enum { FEATURE_UNPOPULATED = 1 << 13, FEATURE_ASYNC = 1 << 15, USER_FAULTS_ONLY = 1 };

/* A page's first write costs as much as hashing it about ten times, and games tend to write the
 * same pages again. So written pages stay open, and are listed, for this many calls. */
enum { CALLS_OPEN = 16, REGIONS_AT_ONCE = 256 };

/* A game may close descriptors that are not its own, and get their numbers for other files. */
struct descriptor {
    int number; /* or -1 */
    dev_t device;
    ino_t inode;
};

struct tracker {
    uintptr_t state, first_page, end_page;
    size_t size;
    struct descriptor faults, pagemap;
    /* In a page that a fork finds zeroed, since `pagemap` there is still the parent's. */
    bool *is_started;
    bool has_given_up;
    uint32_t calls;
};

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static bool descriptor_keep(struct descriptor *descriptor, int number)
{
    struct stat status = {0};
    bool ok = number >= 0 && fstat(number, &status) == 0;
    *descriptor = (struct descriptor){number, status.st_dev, status.st_ino};
    return ok;
}

static void descriptor_close(struct descriptor *descriptor)
{
    struct stat status;
    if (descriptor->number >= 0 && fstat(descriptor->number, &status) == 0 &&
        status.st_dev == descriptor->device && status.st_ino == descriptor->inode)
        close(descriptor->number);
    descriptor->number = -1;
}

struct tracker *tracker_new(const void *state, size_t size)
{
    const char *setting = getenv("SIMCTL_TRACK_WRITES");
    struct tracker *tracker = setting && strcmp(setting, "0") == 0 ? NULL : malloc(sizeof *tracker);
    uintptr_t address = (uintptr_t)state;
    size_t page = page_size();
    if (tracker)
        *tracker = (struct tracker){.state = address,
                                    .size = size,
                                    .first_page = address / page * page,
                                    .end_page = (address + size + page - 1) / page * page,
                                    .faults.number = -1,
                                    .pagemap.number = -1};
    return tracker;
}

static void add_range(const struct tracker *tracker, const struct scan_region *region,
                      struct buffer *ranges)
{
    size_t to = (size_t)(region->end - tracker->state);
    struct byte_range range = {
        region->start > tracker->state ? (size_t)(region->start - tracker->state) : 0,
        to < tracker->size ? to : tracker->size};
    buffer_append(ranges, &range, sizeof range);
}

/* An absent page counts as written: madvise can zero a page, and drop its page table with it. */
static bool scan(const struct tracker *tracker, bool protects, struct buffer *ranges)
{
    struct scan_region regions[REGIONS_AT_ONCE] = {{0}};
    for (uint64_t at = tracker->first_page; at < tracker->end_page;) {
        struct scan_request request = {.size = sizeof request,
                                       .flags =
                                           SCAN_NEEDS_TRACKING | (protects ? SCAN_PROTECTS : 0),
                                       .start = at,
                                       .end = tracker->end_page,
                                       .regions = (uintptr_t)regions,
                                       .region_count = REGIONS_AT_ONCE,
                                       .inverted = PAGE_PRESENT,
                                       .any_of = PAGE_WRITTEN | PAGE_PRESENT,
                                       .returned = PAGE_WRITTEN};
        int count = ioctl(tracker->pagemap.number, SCAN_PAGES, &request);
        if (count < 0 || request.walk_end <= at) return false;
        for (int i = 0; i < count; i++) add_range(tracker, &regions[i], ranges);
        at = request.walk_end;
    }
    return !ranges->failed;
}

static bool map_start_flag(struct tracker *tracker)
{
    void *page =
        mmap(NULL, page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return false;
    tracker->is_started = page;
    return madvise(page, page_size(), MADV_WIPEONFORK) == 0;
}

static void stop(struct tracker *tracker)
{
    descriptor_close(&tracker->faults);
    descriptor_close(&tracker->pagemap);
}

/* USER_FAULTS_ONLY needs no privilege, and asynchronous protection still sees the kernel's writes.
 */
static bool start(struct tracker *tracker, struct buffer *ranges)
{
    struct uffdio_api api = {.api = UFFD_API, .features = FEATURE_ASYNC | FEATURE_UNPOPULATED};
    struct uffdio_register range = {
        .range = {tracker->first_page, tracker->end_page - tracker->first_page},
        .mode = UFFDIO_REGISTER_MODE_WP};
    stop(tracker);
    if (!tracker->is_started && !map_start_flag(tracker)) return false;
    *tracker->is_started = true;
    tracker->calls = 0;
    return descriptor_keep(&tracker->faults,
                           (int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_FAULTS_ONLY)) &&
           ioctl(tracker->faults.number, UFFDIO_API, &api) == 0 &&
           ioctl(tracker->faults.number, UFFDIO_REGISTER, &range) == 0 &&
           descriptor_keep(&tracker->pagemap, open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)) &&
           scan(tracker, true, ranges);
}

bool tracker_list_writes(void *context, struct buffer *ranges)
{
    struct tracker *tracker = context;
    if (tracker->has_given_up) return false;
    bool was_started = tracker->is_started && *tracker->is_started;
    ranges->size = 0;
    bool ok = was_started ? scan(tracker, ++tracker->calls % CALLS_OPEN == 0, ranges)
                          : start(tracker, ranges);
    tracker->has_given_up = !ok;
    if (!ok) stop(tracker);
    return ok && was_started;
}

void tracker_free(struct tracker *tracker)
{
    if (!tracker) return;
    stop(tracker);
    if (tracker->is_started) munmap(tracker->is_started, page_size());
    free(tracker);
}
