#include "explore/worker.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "explore/choice.h"
#include "explore/coverage.h"
#include "explore/hands.h"
#include "explore/rows.h"
#include "explore/study.h"
#include "explore/twin.h"

enum {
    BUSY_LOOK_TICKS = 32,
    FIRST_STUDY_TICKS = 200,
    SHORT_TRIP = 16,
    NEAR_TICKS = 32,
    NEARER_TRIES = 16,
    LONGEST_MARATHON = 1 << 20,
    LEAK_CHECK_TRIPS = 256
};

/* Of all ticks, in parts of their sum. */
static const uint32_t shares[PLAY_COUNT] = {
    [PLAY_TAP] = 30, [PLAY_MASH] = 22,     [PLAY_HOLD] = 10, [PLAY_SPLICE] = 8,
    [PLAY_BOT] = 25, [PLAY_MARATHON] = 14, [PLAY_STUDY] = 2, [PLAY_UNSEEN] = 100};

struct worker {
    const struct post *post;
    struct archive *archive;
    struct desk *desk;
    struct walker walker;
    struct hands hands;
    struct novelty novelty;
    struct study study;
    struct choice choice;
    struct snapshot mark; /* to roll back to */
};

struct trip {
    enum style_of_play style; /* that the hands play in */
    uint32_t length, ticks;
    bool is_study;
    bool is_impatient;              /* it ends as soon as it is back on well-known ground */
    uint32_t node;                  /* the latest on the way */
    uint32_t node_offset, last_row; /* on the trail, of the rows after that node, and of the last */
    bool found_news, was_cut;
    uint32_t mark_after; /* ticks; 0 for no mark */
    uint32_t mark_offset;
    struct relayed_trip relayed;
};

static uint32_t below(struct worker *worker, uint64_t bound)
{
    return (uint32_t)random_below(&worker->desk->random, bound);
}

static bool take_image(struct worker *worker)
{
    struct walker *walker = &worker->walker;
    return !sight_needs_image(&walker->imager) || imager_take(&walker->imager, walker->tick, NULL);
}

/* Makes a node of where the trip has got to, and gives it the news. */
static bool add_node(struct worker *worker, struct trip *trip)
{
    struct archive *archive = worker->archive;
    struct walker *walker = &worker->walker;
    struct node node = {.parent = trip->node,
                        .depth = walker->tick,
                        .size = worker->desk->trail_size - trip->node_offset,
                        .last_row = trip->last_row - trip->node_offset,
                        .hash = sight_needs_image(&walker->imager) ? walker->imager.hash : 0};
    if (!walker->has_snapshots && node.hash == 0) {
        if (!imager_take(&walker->imager, walker->tick, NULL)) return false;
        node.hash = walker->imager.hash;
    }
    uint32_t from_group = worker->desk->cell ? worker->desk->cell->group : NO_GROUP;
    archive_lock(archive);
    uint32_t number = archive_add_node(archive, node, worker->desk->trail + trip->node_offset);
    bool is_new = number != ROOT_NODE && novelty_publish(&worker->novelty, number, from_group);
    archive->states += is_new;
    archive_unlock(archive);
    worker->novelty.news_count = 0;
    if (number == ROOT_NODE) return false;
    trip->found_news |= is_new;
    trip->node = number;
    trip->node_offset = worker->desk->trail_size;
    return walker_arrive(walker, number);
}

static bool observe(struct worker *worker, struct trip *trip, const simctl_input *inputs)
{
    struct walker *walker = &worker->walker;
    struct novelty *novelty = &worker->novelty;
    enum pace pace = trip->is_study                       ? PACE_STUDY
                     : trip->ticks % BUSY_LOOK_TICKS == 0 ? PACE_NOW_AND_THEN
                                                          : PACE_EVERY_TICK;
    if (!take_image(worker)) return false;
    if (!novelty_look(novelty, &walker->imager, walker->tick, pace))
        return walker_lacks_memory(walker);
    if (trip->is_study)
        return study_tick(&worker->study, novelty, inputs, worker->post->match->players) ||
               walker_lacks_memory(walker);
    novelty_judge(novelty, pace);
    if (trip->is_impatient && novelty_is_worn(novelty)) trip->length = trip->ticks;
    return novelty->news_count == 0 || add_node(worker, trip);
}

static bool play_tick(struct worker *worker, struct trip *trip)
{
    struct walker *walker = &worker->walker;
    struct desk *desk = worker->desk;
    const simctl_input *inputs = hands_next(&worker->hands);
    if (walker->game.failed) return false;
    trip->was_cut = inputs == NULL;
    if (trip->was_cut) return true;
    trip->last_row = desk->trail_size;
    desk->trail_size +=
        row_write(desk->trail + desk->trail_size, inputs, worker->post->match->players);
    coverage_reset();
    if (!walker_step(walker, inputs)) return false;
    trip->ticks++;
    if (worker->post->relay) {
        if (!imager_take(&walker->shared, walker->tick, NULL)) return false;
        trip->relayed.digest = key_of(trip->relayed.digest, walker->shared.hash);
    }
    trip->relayed.size = desk->trail_size;
    bool kept_rules = true;
    if (!walker_keeps_rules(walker, &kept_rules)) return false;
    trip->was_cut = !kept_rules;
    if (trip->was_cut) return true;
    if (!observe(worker, trip, inputs)) return false;
    if (trip->ticks != trip->mark_after) return true;
    trip->mark_offset = desk->trail_size;
    return instance_snapshot(&walker->instance, &worker->mark);
}

static void doubt_rollback(struct worker *worker)
{
    if (!worker->post->orders->trusts_rollback && desk_doubts(worker->desk, 2))
        worker->desk->alarm = ALARM_ROLLBACK;
}

/* Plays the trip again from its mark or its start, at times in a new state, as a late joiner would.
 */
static bool roll_back(struct worker *worker, const struct trip *trip)
{
    struct walker *walker = &worker->walker;
    struct desk *desk = worker->desk;
    if (!imager_take(&walker->imager, walker->tick, NULL)) return false;
    uint64_t hash = walker->imager.hash;
    /* Without a layout, pointers in a copied struct could not move with it. */
    bool can_move =
        !walker->game.module.copies_state || layout_count(&walker->game.build.state_layout) > 0;
    if (can_move && below(worker, trip->found_news ? 4 : 1 + LONGEST_TRIP / trip->ticks) == 0 &&
        !walker_renew(walker))
        return false;
    walker->node = NOWHERE;
    if (trip->mark_offset > 0) {
        walker->tick = worker->archive->nodes[desk->start].depth + trip->mark_after;
        if (!instance_restore(&walker->instance, &worker->mark)) return false;
    } else if (!walker_go(walker, desk->start)) {
        return false;
    }
    for (const uint8_t *row = desk->trail + trip->mark_offset;
         row < desk->trail + desk->trail_size;) {
        row = row_read(row, &walker->seats, worker->post->match->players);
        if (!walker_step(walker, walker->seats.inputs)) return false;
        desk->ticks_rolled_back++;
    }
    if (!imager_take(&walker->imager, walker->tick, NULL)) return false;
    if (walker->imager.hash != hash) doubt_rollback(worker);
    return true;
}

/* What is new is the likeliest to have left something outside the snapshot. */
static bool deserves_rollback(const struct worker *worker, const struct trip *trip)
{
    const struct desk *desk = worker->desk;
    if (!worker->walker.has_snapshots || worker->post->orders->trusts_rollback ||
        desk->alarm != ALARM_NONE || trip->ticks == 0)
        return false;
    if (trip->mark_offset > 0) return true;
    uint64_t one_in = trip->ticks <= SHORT_TRIP ? 6 : 8;
    return trip->found_news && desk->ticks_rolled_back < desk->ticks / one_in;
}

static bool set_out(struct worker *worker, struct trip *trip, uint32_t start)
{
    struct walker *walker = &worker->walker;
    struct desk *desk = worker->desk;
    desk->start = trip->node = trip->relayed.start = start;
    desk->trail_size = 0;
    if (!walker_go(walker, start) || !take_image(worker)) return false;
    if (walker->has_strayed) doubt_rollback(worker);
    walker->has_strayed = false;
    if (!novelty_begin(&worker->novelty, &walker->imager)) return walker_lacks_memory(walker);
    if (worker->post->relay) {
        if (!imager_take(&walker->shared, walker->tick, NULL)) return false;
        trip->relayed.first_hash = walker->shared.hash;
    }
    uint32_t length = hands_begin(&worker->hands, trip->style,
                                  trip->style == PLAY_UNSEEN ? desk->unseen_node : start);
    if (trip->length == 0) trip->length = length;
    if (walker->has_snapshots && desk->ticks_rolled_back <= desk->ticks / 16)
        trip->mark_after = below(worker, trip->length);
    return !walker->game.failed && desk->alarm == ALARM_NONE;
}

/* Returns whether the worker can go on. */
static bool travel(struct worker *worker, struct trip *trip, uint32_t start)
{
    const struct post *post = worker->post;
    struct desk *desk = worker->desk;
    bool going = set_out(worker, trip, start);
    while (going && !trip->was_cut && trip->ticks < trip->length) {
        trip->was_cut = desk->trail_size >= TRAIL_SIZE || (worker->walker.tick >= desk->horizon &&
                                                           desk->ticks < desk->horizon_until_ticks);
        if (!trip->was_cut) going = play_tick(worker, trip);
    }
    if (going && trip->style == PLAY_MARATHON && !trip->was_cut &&
        trip->node_offset < desk->trail_size)
        going = add_node(worker, trip);
    if (going && trip->style == PLAY_UNSEEN && !trip->was_cut)
        going = walker_arrive(&worker->walker, desk->unseen_node);
    if (post->relay && trip->ticks > 0)
        relay_put(post->relay, &trip->relayed, desk->trail, trip->ticks);
    if (going && deserves_rollback(worker, trip)) going = roll_back(worker, trip);
    return going && desk->alarm == ALARM_NONE;
}

static uint32_t choose_start(struct worker *worker)
{
    struct desk *desk = worker->desk;
    uint32_t elsewhere = below(worker, 32);
    if (elsewhere > 1)
        desk->cell = choice_pick(&worker->choice, worker->archive, worker->novelty.plan.in_use,
                                 &desk->random);
    bool is_cheap = worker->walker.has_snapshots;
    if (desk->cell && !is_cheap) {
        /* Each visit costs the whole way there. A far cell is mostly passed up for a nearer one,
         * from which a shorter way to it may be found. */
        for (uint32_t i = 0; desk->cell && i < NEARER_TRIES; i++) {
            if (below(worker, worker->archive->nodes[desk->cell->node].depth) < NEAR_TICKS) break;
            desk->cell = choice_pick(&worker->choice, worker->archive, worker->novelty.plan.in_use,
                                     &desk->random);
        }
    }
    if (desk->cell) return desk->cell->node;
    return elsewhere % 2 && is_cheap ? worker->archive->marathon : ROOT_NODE;
}

static bool run_study(struct worker *worker)
{
    enum { RUNS = 3 };
    bool is_first = worker->desk->studies++ == 0;
    uint32_t start = is_first ? ROOT_NODE : choose_start(worker);
    uint32_t length = is_first ? FIRST_STUDY_TICKS : (uint32_t)LONGEST_TRIP >> below(worker, 6);
    for (uint32_t run = 0; run < RUNS; run++) {
        struct trip trip = {
            .style = run ? PLAY_STUDY : PLAY_IDLE, .length = length, .is_study = true};
        study_begin(&worker->study, run > 0);
        bool going = travel(worker, &trip, start);
        study_end(&worker->study, &worker->novelty);
        if (!going) return false;
        if (run == 0) length = trip.ticks;
        if (length == 0) break;
    }
    return novelty_revise(&worker->novelty) || walker_lacks_memory(&worker->walker);
}

static bool run_marathon(struct worker *worker)
{
    struct archive *archive = worker->archive;
    struct trip trip = {.style = PLAY_MARATHON};
    uint32_t start = archive->marathon;
    if (start == ROOT_NODE || archive->nodes[start].depth > LONGEST_MARATHON ||
        below(worker, 512) == 0)
        start = choose_start(worker);
    /* With no snapshots each leg starts from tick 0, so it must get as far again to be worth it. */
    uint32_t goal = worker->walker.has_snapshots ? 0 : 2 * archive->nodes[start].depth;
    bool going = travel(worker, &trip, start);
    while (going && !trip.was_cut && worker->walker.tick < goal) {
        start = trip.node;
        trip = (struct trip){.style = PLAY_MARATHON};
        going = travel(worker, &trip, start);
    }
    /* A leg that ended badly is tried again from the same place, a few times. */
    if (!trip.was_cut || below(worker, 4) == 0)
        archive->marathon = trip.was_cut ? ROOT_NODE : trip.node;
    return going;
}

static bool run_unseen(struct worker *worker)
{
    struct archive *archive = worker->archive;
    uint32_t number = archive->next_unseen;
    if (number >= archive->node_count || !archive->nodes[number].unseen ||
        !atomic_compare_exchange_strong(&archive->next_unseen, &number, number + 1))
        return true;
    struct node *node = &archive->nodes[number];
    struct trip trip = {.style = PLAY_UNSEEN};
    node->dead_end = archive->nodes[node->parent].dead_end;
    worker->desk->unseen_node = number;
    bool going = node->dead_end || travel(worker, &trip, node->parent);
    node->dead_end |= trip.was_cut;
    node->unseen = !going && !trip.was_cut;
    return going;
}

static bool has_unseen(struct archive *archive)
{
    for (uint32_t next = archive->next_unseen; next < archive->node_count;
         next = archive->next_unseen) {
        if (archive->nodes[next].unseen) return true;
        atomic_compare_exchange_strong(&archive->next_unseen, &next, next + 1);
    }
    return false;
}

/* The one that is furthest behind its share. */
static enum style_of_play choose_style(const struct worker *worker)
{
    const uint64_t *spent = worker->desk->ticks_by_style;
    enum style_of_play best = has_unseen(worker->archive) ? PLAY_UNSEEN : PLAY_TAP;
    if (worker->desk->studies == 0) return PLAY_STUDY;
    for (enum style_of_play style = PLAY_TAP; style < PLAY_UNSEEN; style++) {
        if (style == PLAY_BOT && !worker->walker.game.module.def.bot) continue;
        if (spent[style] * shares[best] < spent[best] * shares[style]) best = style;
    }
    return best;
}

/* In a small puzzle, each field's values are soon all seen, and only whole states are new. The
 * newest of those are mostly dead ends, so all get a few taps, oldest first. */
static bool sweeps(struct worker *worker)
{
    const struct plan *plan = &worker->novelty.plan;
    struct desk *desk = worker->desk;
    if (desk->style == PLAY_TAP && !plan->is_busy && worker->walker.has_snapshots &&
        below(worker, 2) == 0)
        desk->cell = choice_sweep(&worker->choice, worker->archive, plan->whole_group);
    return desk->cell != NULL;
}

static bool run_trip(struct worker *worker)
{
    struct desk *desk = worker->desk;
    desk->cell = NULL;
    desk->style = choose_style(worker);
    /* A trip that gets nowhere must not keep its style at the head of the queue. */
    desk->ticks_by_style[desk->style]++;
    if (desk->style == PLAY_STUDY) return run_study(worker);
    if (desk->style == PLAY_MARATHON) return run_marathon(worker);
    if (desk->style == PLAY_UNSEEN) return run_unseen(worker);
    const struct plan *plan = &worker->novelty.plan;
    struct trip trip = {.style = desk->style};
    if (sweeps(worker)) return travel(worker, &trip, desk->cell->node);
    uint32_t start = choose_start(worker);
    if (desk->style == PLAY_BOT || !desk->cell) return travel(worker, &trip, start);
    trip.is_impatient = !plan->is_busy && below(worker, 16) > 0;
    if (desk->cell->group == plan->code_group && below(worker, 3) > 0) trip.style = PLAY_NUDGE;
    return travel(worker, &trip, start);
}

static size_t peak_memory_size(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_maxrss * 1024;
}

static bool open_worker(struct worker *worker, struct watch *watch)
{
    struct walker *walker = &worker->walker;
    bool kept_rules = true;
    if (!walker_open(walker, worker->post, watch) || !walker_keeps_rules(walker, &kept_rules) ||
        worker->desk->alarm != ALARM_NONE || !take_image(worker))
        return false;
    coverage_start((uintptr_t)walker->game.module.def.tick);
    return (hands_open(&worker->hands, walker) &&
            novelty_open(&worker->novelty, worker->archive, &walker->imager)) ||
           walker_lacks_memory(walker);
}

void worker_work(void *context, struct watch *watch)
{
    const struct post *post = context;
    struct worker *worker = calloc(1, sizeof *worker);
    if (!worker) {
        problem_set(&watch->result.problem, VERDICT_ERROR, "out of memory");
        return;
    }
    worker->post = post;
    worker->archive = post->archive;
    worker->desk = post->desk;
    if (post->relay) relay_flush(post->relay);
    bool going = open_worker(worker, watch);
    size_t most_memory_size = peak_memory_size() + post->leak_limit_size;
    for (uint64_t trips = 1; going && !post->orders->stop && !post->archive->is_full; trips++)
        going = run_trip(worker) &&
                (trips % LEAK_CHECK_TRIPS != 0 || peak_memory_size() < most_memory_size);
    if (post->relay && post->desk->alarm == ALARM_NONE) relay_flush(post->relay);
    choice_free(&worker->choice);
    study_free(&worker->study);
    novelty_free(&worker->novelty);
    hands_free(&worker->hands);
    buffer_free(&worker->mark.bytes);
    walker_close(&worker->walker);
    free(worker);
}
