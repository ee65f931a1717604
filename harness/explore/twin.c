#include "explore/twin.h"

#include <errno.h>
#include <string.h>

#include "explore/rows.h"
#include "explore/walker.h"

enum { BATCH_TICKS = 4096, BATCH_SIZE = 1 << 20, EAGERNESS = 16 };

size_t relay_size(const struct header *match)
{
    return sizeof(struct relay) + BATCH_SIZE + sizeof(struct relayed_trip) + TRAIL_SIZE +
           row_capacity(match);
}

void relay_reset(struct relay *relay)
{
    sem_init(&relay->filled, true, 0);
    sem_init(&relay->emptied, true, 0);
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR) {
    }
}

void relay_flush(struct relay *relay)
{
    if (relay->done < relay->size) {
        sem_post(&relay->filled);
        wait_for(&relay->emptied);
    }
    relay->size = relay->done = 0;
    relay->ticks = 0;
}

void relay_put(struct relay *relay, const struct relayed_trip *trip, const uint8_t *rows,
               uint32_t ticks)
{
    memcpy(relay->trips + relay->size, trip, sizeof *trip);
    memcpy(relay->trips + relay->size + sizeof *trip, rows, trip->size);
    relay->size += sizeof *trip + trip->size;
    relay->ticks += ticks;
    if (relay->size >= BATCH_SIZE || relay->ticks >= BATCH_TICKS) relay_flush(relay);
}

static bool play_trip(struct walker *walker, const struct relayed_trip *trip)
{
    struct desk *desk = walker->post->desk;
    struct imager *imager = &walker->shared;
    if (!walker_go(walker, trip->start) || !imager_take(imager, walker->tick, NULL)) return false;
    /* A difference that it starts with has come up before, on the way there. */
    bool is_old = imager->hash != trip->first_hash;
    bool kept_rules = true;
    uint64_t digest = 0;
    const uint8_t *row = desk->trail;
    while (row < desk->trail + trip->size && kept_rules) {
        row = row_read(row, &walker->seats, walker->post->match->players);
        if (!walker_step(walker, walker->seats.inputs) ||
            !imager_take(imager, walker->tick, NULL) || !walker_keeps_rules(walker, &kept_rules))
            return false;
        digest = key_of(digest, imager->hash + imager->has_misfit);
        desk->ticks_compared++;
    }
    bool differs = is_old ? desk->doubts == 0 : digest != trip->digest;
    if (differs && desk->alarm == ALARM_NONE && desk_doubts(desk, EAGERNESS))
        desk->alarm = ALARM_BUILDS_DIFFER;
    return desk->alarm == ALARM_NONE;
}

static bool play_batch(struct walker *walker)
{
    struct relay *relay = walker->post->relay;
    struct desk *desk = walker->post->desk;
    while (relay->done < relay->size) {
        struct relayed_trip trip;
        memcpy(&trip, relay->trips + relay->done, sizeof trip);
        memcpy(desk->trail, relay->trips + relay->done + sizeof trip, trip.size);
        desk->start = trip.start;
        desk->trail_size = trip.size;
        relay->done += sizeof trip + trip.size;
        if (!play_trip(walker, &trip)) return false;
    }
    return true;
}

void twin_work(void *context, struct watch *watch)
{
    const struct post *post = context;
    struct walker walker;
    for (bool going = walker_open(&walker, post, watch); going;) {
        wait_for(&post->relay->filled);
        going = play_batch(&walker);
        if (going) sem_post(&post->relay->emptied);
    }
    walker_close(&walker);
}
