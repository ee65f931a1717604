/* A mark runs in the middle of the game's tick. So it allocates nothing and uses no floating point,
 * and takes a lock only for a name or a thread that is new. */
#include "profile/listener.h"

#include <pthread.h>
#include <simctl/zones.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/hash.h"
#include "run/child.h"

enum { RING_SPANS = 16384, NAME_SLOTS = 2048, ROOM_FOR_OUTER = 64, SYSTEM_NAME_SIZE = 16 };

struct open_zone {
    uint64_t start_ns, inner_ns;
    uint16_t name;
};

struct lane {
    bool is_taken, is_muted;
    _Atomic uint32_t depth; /* may pass ZONE_DEPTH */
    struct open_zone open[ZONE_DEPTH];
    _Atomic uint64_t written, drained;
    struct zone_span ring[RING_SPANS];
};

struct listener {
    struct zone_log *log;
    char main_name[SYSTEM_NAME_SIZE];
    pthread_mutex_t lock;
    pthread_key_t leaving;
    _Atomic uint32_t lane_count;
    _Atomic uint64_t since_ns, until_ns;
    _Atomic uint16_t slots[NAME_SLOTS]; /* a name's number, plus one */
    struct lane lanes[ZONE_LANES];
};

/* A mark brings no context with it, so these cannot be passed in. */
const simctl_zone_calls *simctl_zone_listener;
static struct listener *listener;
static _Atomic bool *heard_any;
static _Thread_local struct lane *own_lane;

/* How much of a name is kept: whole characters only. */
static size_t kept_size(const char *name)
{
    size_t size = strnlen(name, ZONE_NAME_SIZE - 1);
    for (int back = 0; back < 3 && size > 0 && ((unsigned char)name[size] & 0xc0) == 0x80; back++)
        size--;
    return size;
}

static bool is_named(const char *kept, const char *name, size_t size)
{
    return memcmp(kept, name, size) == 0 && kept[size] == '\0';
}

static void set_name(char *kept, const char *name, size_t size)
{
    memcpy(kept, name, size);
    kept[size] = '\0';
}

/* The slot that has the name, or else the empty one where it belongs. */
static _Atomic uint16_t *slot_of(const char *name, size_t size, uint16_t *held)
{
    for (uint64_t at = hash_bytes(name, size);; at++) {
        _Atomic uint16_t *slot = &listener->slots[at % NAME_SLOTS];
        *held = *slot;
        if (!*held || is_named(listener->log->names[*held - 1], name, size)) return slot;
    }
}

static uint16_t number_of(const char *name)
{
    static const char late[] = "(other names)";
    struct zone_log *log = listener->log;
    size_t size = kept_size(name);
    uint16_t held = 0;
    slot_of(name, size, &held);
    if (held) return held - 1;
    pthread_mutex_lock(&listener->lock);
    _Atomic uint16_t *slot = slot_of(name, size, &held);
    if (!held && log->name_count < ZONE_NAMES - 1) {
        set_name(log->names[log->name_count], name, size);
        *slot = held = (uint16_t)++log->name_count;
    } else if (!held) {
        set_name(log->names[ZONE_NAMES - 1], late, strlen(late));
        log->name_count = held = ZONE_NAMES;
    }
    pthread_mutex_unlock(&listener->lock);
    return held - 1;
}

static size_t index_of(const struct lane *lane)
{
    return (size_t)(lane - listener->lanes);
}

/* A game may start new threads in every tick, so each follows on from one of its name. */
static void take_lane(const char *name)
{
    size_t size = kept_size(name);
    struct lane *found = NULL;
    struct lane *any = NULL;
    pthread_mutex_lock(&listener->lock);
    for (uint32_t i = 0; !found && i < listener->lane_count; i++) {
        if (listener->lanes[i].is_taken) continue;
        any = &listener->lanes[i];
        if (is_named(listener->log->lanes[i], name, size)) found = any;
    }
    if (!found && listener->lane_count < ZONE_LANES) {
        found = &listener->lanes[listener->lane_count];
        listener->log->lane_count = ++listener->lane_count;
    } else if (!found && any) {
        found = any;
        name = "(several threads)";
        size = strlen(name);
    }
    if (found) {
        found->is_taken = true;
        set_name(listener->log->lanes[index_of(found)], name, size);
    }
    pthread_mutex_unlock(&listener->lock);
    pthread_setspecific(listener->leaving, own_lane = found);
}

/* A thread that nobody has named has the name of the one that started it. */
static void take_lane_by_system_name(void)
{
    char name[SYSTEM_NAME_SIZE] = "";
    prctl(PR_GET_NAME, name);
    take_lane(strcmp(name, listener->main_name) != 0 ? name : "");
}

static void leave_lane(void *taken)
{
    struct lane *lane = taken;
    listener->log->unended += atomic_exchange(&lane->depth, 0);
    own_lane = NULL;
    pthread_mutex_lock(&listener->lock);
    lane->is_taken = false;
    pthread_mutex_unlock(&listener->lock);
}

static void name_thread(const char *name)
{
    if (!name) return;
    if (own_lane && own_lane != listener->lanes && own_lane->depth == 0) leave_lane(own_lane);
    if (own_lane)
        set_name(listener->log->lanes[index_of(own_lane)], name, kept_size(name));
    else
        take_lane(name);
}

static void begin(const char *name)
{
    if (!own_lane) take_lane_by_system_name();
    struct lane *lane = own_lane;
    if (!lane) {
        listener->log->laneless++;
        return;
    }
    uint32_t depth = lane->depth;
    atomic_store_explicit(&lane->depth, depth + 1, memory_order_relaxed);
    if (depth >= ZONE_DEPTH) {
        listener->log->too_deep++;
        return;
    }
    lane->open[depth] = (struct open_zone){.name = number_of(name && *name ? name : "(no name)")};
    lane->open[depth].start_ns = stopwatch_ns();
}

static void count(struct lane *lane, const struct zone_span *span)
{
    uint64_t since_ns = listener->since_ns;
    uint64_t until_ns = listener->until_ns;
    uint64_t start_ns = span->start_ns > since_ns ? span->start_ns : since_ns;
    uint64_t end_ns = span->end_ns < until_ns ? span->end_ns : until_ns;
    if (lane->is_muted || end_ns < start_ns) return;
    struct zone_total *total = &listener->log->totals[span->lane][span->name];
    uint64_t ns = end_ns - start_ns;
    uint64_t inner_ns = lane->open[span->depth].inner_ns;
    bool is_within_itself = false;
    for (uint32_t outer = 0; outer < span->depth; outer++)
        is_within_itself |= lane->open[outer].name == span->name;
    total->calls++;
    total->total_ns += is_within_itself ? 0 : ns;
    total->self_ns += ns > inner_ns ? ns - inner_ns : 0;
    if (ns > total->longest_ns) total->longest_ns = ns;
    if (span->depth > 0) lane->open[span->depth - 1].inner_ns += ns;
}

/* Outer zones end last and matter most, so room is kept for them. */
static void list(struct lane *lane, const struct zone_span *span)
{
    uint64_t written = lane->written;
    if (written - lane->drained + (uint64_t)span->depth * ROOM_FOR_OUTER >= RING_SPANS) {
        listener->log->unlisted++;
        return;
    }
    lane->ring[written % RING_SPANS] = *span;
    atomic_store_explicit(&lane->written, written + 1, memory_order_release);
}

static void end(void)
{
    uint64_t now_ns = stopwatch_ns();
    struct lane *lane = own_lane;
    if (!lane || lane->depth == 0) {
        if (!listener->log->laneless) listener->log->stray_ends++;
        return;
    }
    uint32_t depth = lane->depth - 1;
    atomic_store_explicit(&lane->depth, depth, memory_order_relaxed);
    if (depth >= ZONE_DEPTH) return;
    struct zone_span span = {.start_ns = lane->open[depth].start_ns,
                             .end_ns = now_ns,
                             .name = lane->open[depth].name,
                             .lane = (uint8_t)index_of(lane),
                             .depth = (uint8_t)depth};
    count(lane, &span);
    list(lane, &span);
}

static void hear_any(const char *name)
{
    (void)name;
    if (!*heard_any) *heard_any = true;
}

static void ignore_name(const char *name)
{
    (void)name;
}

static void ignore_end(void)
{
}

void listen_for_any(_Atomic bool *heard)
{
    static const simctl_zone_calls calls = {sizeof calls, hear_any, ignore_end, ignore_name};
    heard_any = heard;
    simctl_zone_listener = &calls;
}

bool listen_into(struct zone_log *log)
{
    static const simctl_zone_calls calls = {sizeof calls, begin, end, name_thread};
    listener = shared_memory(sizeof *listener);
    if (!listener || pthread_mutex_init(&listener->lock, NULL) != 0 ||
        pthread_key_create(&listener->leaving, leave_lane) != 0)
        return false;
    listener->log = log;
    listener->since_ns = listener->until_ns = UINT64_MAX;
    prctl(PR_GET_NAME, listener->main_name);
    take_lane("main");
    listener_leave_tick();
    simctl_zone_listener = &calls;
    return true;
}

void listener_enter_tick(void)
{
    if (listener->since_ns == UINT64_MAX) listener->since_ns = stopwatch_ns();
    listener->lanes[0].is_muted = false;
}

void listener_leave_tick(void)
{
    listener->lanes[0].is_muted = true;
}

void listener_stop_counting(void)
{
    listener->until_ns = stopwatch_ns();
}

void listener_drain(void (*take)(void *context, const struct zone_span *span), void *context)
{
    for (uint32_t i = 0; i < listener->lane_count; i++) {
        struct lane *lane = &listener->lanes[i];
        uint64_t written = lane->written;
        for (uint64_t at = lane->drained; at < written; at++)
            take(context, &lane->ring[at % RING_SPANS]);
        lane->drained = written;
    }
}

void listener_finish(void)
{
    for (uint32_t i = 0; i < listener->lane_count; i++)
        listener->log->unended += atomic_exchange(&listener->lanes[i].depth, 0);
}
