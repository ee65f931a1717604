#include "explore/walker.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "explore/rows.h"
#include "run/play.h"

enum { GRANT_TICKS = 64, WAYMARK_TICKS = 256 };

/* What precedes each snapshot in the ring. */
struct ring_entry {
    size_t size;
    uintptr_t address;
};

bool walker_lacks_memory(struct walker *walker)
{
    return FAIL_MEMORY(&walker->game.watch->result.problem);
}

static bool open_imagers(struct walker *walker)
{
    const struct post *post = walker->post;
    struct result *result = &walker->game.watch->result;
    struct subject subject = instance_subject(&walker->instance);
    return imager_open(&walker->imager, subject, &walker->game.build, false, result) &&
           (!post->shared || imager_open(&walker->shared, subject, post->shared, false, result));
}

bool walker_open(struct walker *walker, const struct post *post, struct watch *watch)
{
    struct game *game = &walker->game;
    memset(walker, 0, sizeof *walker);
    walker->post = post;
    walker->instance.game = game;
    if (!game_load(game, &post->stage->sim, watch) ||
        !play_open_recorded(game, post->match, post->stage, -1, false) ||
        !input_adapter_open(&walker->adapter, post->match, &game->build, false, &watch->result) ||
        !(walker->instance.state = game_new_state(game)) || !open_imagers(walker))
        return false;
    walker->has_snapshots = game_has_snapshots(game);
    walker->ring = malloc(post->snapshots_size);
    walker->places = calloc(post->archive->node_capacity, sizeof *walker->places);
    if (!seats_init(&walker->seats, post->match) || !walker->ring || !walker->places)
        return walker_lacks_memory(walker);
    return !walker->has_snapshots || instance_snapshot(&walker->instance, &walker->root);
}

void walker_close(struct walker *walker)
{
    imager_free(&walker->imager);
    imager_free(&walker->shared);
    game_free_state(&walker->game, walker->instance.state);
    game_close(&walker->game);
    input_adapter_free(&walker->adapter);
    game_free(&walker->game);
    seats_free(&walker->seats);
    free(walker->ring);
    free(walker->places);
    buffer_free(&walker->root.bytes);
    buffer_free(&walker->scratch.bytes);
    buffer_free(&walker->chain);
}

/* Ticks are drawn from the common budget a few at a time, so that workers seldom meet there. */
static bool spend_tick(const struct post *post)
{
    struct orders *orders = post->orders;
    struct desk *desk = post->desk;
    if (orders->stop) return false;
    if (desk->ticks == desk->ticks_granted) {
        if (orders->deadline_s > 0 && clock_seconds() > orders->deadline_s) return false;
        uint64_t left = orders->ticks_left;
        uint64_t grant = 0;
        do grant = left < GRANT_TICKS ? left : GRANT_TICKS;
        while (!atomic_compare_exchange_weak(&orders->ticks_left, &left, left - grant));
        if (grant == 0) return false;
        desk->ticks_granted += grant;
    }
    desk->ticks++;
    desk->ticks_by_style[desk->style]++;
    return true;
}

bool walker_step(struct walker *walker, const simctl_input *inputs)
{
    if (walker->post->is_twin)
        inputs = input_adapter_run(&walker->adapter, inputs, &walker->game.watch->result.problem);
    else if (!spend_tick(walker->post))
        return false;
    walker->node = NOWHERE;
    if (!inputs || !game_tick(&walker->game, walker->instance.state, inputs, ++walker->tick))
        return false;
    struct desk *desk = walker->post->desk;
    if (walker->tick > desk->deepest) desk->deepest = walker->tick;
    return true;
}

bool walker_arrive(struct walker *walker, uint32_t node)
{
    const struct game *game = &walker->game;
    size_t capacity = walker->post->snapshots_size;
    const void *bytes = walker->instance.state;
    struct ring_entry entry = {game->build.state_size, (uintptr_t)walker->instance.state};
    walker->node = node;
    if (!walker->has_snapshots) return true;
    if (!game->module.copies_state) {
        if (!instance_snapshot(&walker->instance, &walker->scratch)) return false;
        bytes = walker->scratch.bytes.data;
        entry.size = walker->scratch.bytes.size;
    }
    /* A game's `load` may expect its bytes to be aligned. */
    size_t size = (sizeof entry + entry.size + sizeof entry - 1) / sizeof entry * sizeof entry;
    if (size > capacity) return true;
    size_t room = capacity - walker->ring_end % capacity;
    if (size > room) walker->ring_end += room;
    uint8_t *place = walker->ring + walker->ring_end % capacity;
    memcpy(place, &entry, sizeof entry);
    memcpy(place + sizeof entry, bytes, entry.size);
    walker->places[node] = walker->ring_end + 1;
    walker->ring_end += size;
    return true;
}

static bool has_snapshot(const struct walker *walker, uint32_t node)
{
    uint64_t place = walker->places[node];
    return place > 0 && walker->ring_end - (place - 1) <= walker->post->snapshots_size;
}

bool walker_renew(struct walker *walker)
{
    struct game *game = &walker->game;
    void *old = walker->instance.state;
    /* While the old state lives, the new one cannot get its addresses. */
    bool overlaps = walker->has_snapshots && !(game->module.def.flags & SIMCTL_SINGLETON);
    walker->node = NOWHERE;
    if (!overlaps) {
        walker->instance.state = NULL;
        if (!game_free_state(game, old)) return false;
    }
    game->watch->tick = 0;
    void *state = game_new_state(game);
    if (!state) return false;
    walker->imager.subject.state = walker->shared.subject.state = walker->instance.state = state;
    return !overlaps || game_free_state(game, old);
}

static bool restore(struct walker *walker, uint32_t node)
{
    walker->game.watch->tick = walker->tick = walker->post->archive->nodes[node].depth;
    if (!walker->has_snapshots) return walker_renew(walker);
    if (node == ROOT_NODE) return instance_restore(&walker->instance, &walker->root);
    uint8_t *place = walker->ring + (walker->places[node] - 1) % walker->post->snapshots_size;
    struct ring_entry entry;
    memcpy(&entry, place, sizeof entry);
    struct snapshot snapshot = {{.data = place + sizeof entry, .size = entry.size}, entry.address};
    return instance_restore(&walker->instance, &snapshot);
}

static bool play_node(struct walker *walker, const struct node *node)
{
    const uint8_t *row = walker->post->archive->tape + node->offset;
    while (walker->tick < node->depth) {
        row = row_read(row, &walker->seats, walker->post->match->players);
        if (!walker_step(walker, walker->seats.inputs)) return false;
    }
    return true;
}

bool walker_go(struct walker *walker, uint32_t node)
{
    const struct node *nodes = walker->post->archive->nodes;
    uint32_t from = node;
    walker->chain.size = 0;
    for (; from != ROOT_NODE && from != walker->node && !has_snapshot(walker, from);
         from = nodes[from].parent)
        if (!buffer_append(&walker->chain, &from, sizeof from)) return walker_lacks_memory(walker);
    if (from != walker->node && !restore(walker, from)) return false;
    walker->node = from;
    if (from == node) return true;

    uint32_t waymark_tick = walker->tick;
    for (size_t i = BUFFER_COUNT(walker->chain, uint32_t); i-- > 0;) {
        uint32_t next = BUFFER_ITEMS(walker->chain, uint32_t)[i];
        if (!play_node(walker, &nodes[next])) return false;
        if (i > 0 && walker->tick - waymark_tick < WAYMARK_TICKS) continue;
        waymark_tick = walker->tick;
        if (!walker_arrive(walker, next)) return false;
    }
    if (nodes[node].hash == 0 || walker->post->is_twin) return true;
    if (!imager_take(&walker->imager, walker->tick, NULL)) return false;
    walker->has_strayed = walker->imager.hash != nodes[node].hash;
    return true;
}

uint64_t rule_key(const char *rule)
{
    enum { LONGEST_RULE = 200 };
    uint64_t key = 0;
    for (size_t i = 0; rule[i] && i < LONGEST_RULE; i++) {
        bool starts_word = i == 0 || !(isalnum((unsigned char)rule[i - 1]) || rule[i - 1] == '_');
        size_t sign = rule[i] == '-';
        if (starts_word && isdigit((unsigned char)rule[i + sign])) {
            i += sign + strspn(rule + i + sign, "0123456789abcdefABCDEFx.") - 1;
            continue;
        }
        key = key_of(key, (unsigned char)rule[i]);
    }
    return key;
}

bool walker_keeps_rules(struct walker *walker, bool *kept)
{
    const char *broken = NULL;
    if (!game_invariant(&walker->game, walker->instance.state, &broken)) return false;
    *kept = broken == NULL;
    if (*kept) return true;
    struct desk *desk = walker->post->desk;
    uint64_t key = rule_key(broken);
    const struct table *table = &walker->post->archive->known;
    const struct known *known = table_find(table, key);
    if (known ? known->settled : table->count == table->capacity) return true;
    desk->alarm = ALARM_INVARIANT;
    desk->alarm_key = key;
    return true;
}
