#include "show/seeker.h"

#include "show/painter.h"

/* An answer is due this often, so that the viewer can change its mind during a long seek. */
#define SLICE_S 0.025

enum {
    /* Ticks that are run after any snapshot. They make anew what it may lack, such as an
     * emulator's picture. */
    RUN_UP_TICKS = 4,
    NEAR_TICKS = 32, /* between the snapshots that make stepping back cheap */
    NEAR_SLOTS = 8,
    FAR_SLOTS = 512, /* for a state that cannot leave this process */
    LEAST_FAR_TICKS = 240,
    POCKET_BYTES = 512 << 20,
    POCKETS = 1 + NEAR_SLOTS + FAR_SLOTS
};

/* A snapshot of this process's own. */
struct pocket {
    uint64_t tick;
    struct snapshot snapshot; /* empty if there is none */
};

struct seeker {
    const struct seeker_def *def;
    struct deck deck;
    struct imager imager;
    struct painter painter;
    bool took_shortcut, takes_keyframes;
    bool is_lost; /* the state is of no tick */
    size_t pocket_bytes;
    struct pocket pockets[POCKETS]; /* the first state, the near ones, the far ones */
    struct buffer loaded;
};

static bool fill_pocket(struct seeker *seeker, struct pocket *pocket)
{
    struct instance *instance = &seeker->deck.instance;
    struct buffer *bytes = &pocket->snapshot.bytes;
    size_t had = bytes->size;
    if (had > 0 ? pocket->tick == seeker->deck.tick : seeker->pocket_bytes > POCKET_BYTES)
        return true;
    pocket->tick = seeker->deck.tick;
    /* A keyframe is saved in a fork, for the games in which saving changes the state. */
    bool ok = instance->game->module.copies_state
                  ? instance_snapshot(instance, &pocket->snapshot)
                  : instance_subject(instance).keyframe(instance, bytes);
    seeker->pocket_bytes += bytes->size - had;
    return ok;
}

static bool has_pockets(const struct seeker *seeker)
{
    return seeker->pockets[0].snapshot.bytes.size > 0;
}

static bool pocket_state(struct seeker *seeker, uint64_t target, bool is_going_back)
{
    const struct film *film = seeker->def->deck->film;
    uint64_t done = seeker->deck.tick - film->first_tick;
    uint64_t far_ticks = (film->last_tick - film->first_tick) / FAR_SLOTS + LEAST_FAR_TICKS;
    if (!has_pockets(seeker)) return true;
    if (done % far_ticks == 0 && !shelf_find(&seeker->def->audit->snapshots, UINT64_MAX))
        return fill_pocket(seeker, &seeker->pockets[1 + NEAR_SLOTS + done / far_ticks]);
    if (is_going_back && done % NEAR_TICKS == 0 && target - seeker->deck.tick < 2 * NEAR_TICKS)
        return fill_pocket(seeker, &seeker->pockets[1 + done / NEAR_TICKS % NEAR_SLOTS]);
    return true;
}

/* The last at or before a tick, or else the first state. */
static const struct pocket *find_pocket(const struct seeker *seeker, uint64_t tick)
{
    const struct pocket *best = &seeker->pockets[0];
    for (size_t i = 1; i < POCKETS; i++) {
        const struct pocket *pocket = &seeker->pockets[i];
        if (pocket->snapshot.bytes.size > 0 && pocket->tick <= tick && pocket->tick > best->tick)
            best = pocket;
    }
    return best;
}

/* Returns whether it loaded, and the state then had the hash that it should. */
static bool load_shelved(struct seeker *seeker, const struct shelf *shelf,
                         const struct shelved *item, uint64_t hash)
{
    struct deck *deck = &seeker->deck;
    struct subject subject = instance_subject(&deck->instance);
    if (!shelf_read(shelf, item, &seeker->loaded) ||
        (deck->game.module.copies_state && item->size != deck->game.build.state_size))
        return false;
    deck->tick = item->tick;
    seeker->took_shortcut = true;
    seeker->is_lost = !subject.load_keyframe(subject.context, seeker->loaded.data, item->size) ||
                      !imager_take(&seeker->imager, item->tick, &hash) ||
                      seeker->imager.hash != hash;
    return !seeker->is_lost;
}

/* Does the state lead to the target about as soon as one at this tick would? */
static bool is_as_good(const struct seeker *seeker, uint64_t tick, uint64_t target)
{
    return !seeker->is_lost && seeker->deck.tick <= target &&
           seeker->deck.tick + NEAR_TICKS >= tick;
}

static void take_shortcut(struct seeker *seeker, uint64_t target)
{
    const struct film *film = seeker->def->deck->film;
    const struct survey *audit = seeker->def->audit;
    uint64_t latest = target > RUN_UP_TICKS ? target - RUN_UP_TICKS : 0;
    const struct pocket *pocket = find_pocket(seeker, latest);
    const struct shelved *own = shelf_find(&audit->snapshots, latest);
    const struct shelved *recorded =
        seeker->takes_keyframes ? shelf_find(&film->keyframes, latest) : NULL;
    uint64_t hash = 0;
    if (own && (own->tick <= pocket->tick || own->tick - film->first_tick >= survey_count(audit)))
        own = NULL;
    if (recorded && recorded->tick > (own ? own->tick : pocket->tick) &&
        !is_as_good(seeker, recorded->tick, target) && film_hash(film, recorded->tick, &hash) &&
        load_shelved(seeker, &film->keyframes, recorded, hash))
        return;
    if (own && !seeker->deck.game.failed && !is_as_good(seeker, own->tick, target) &&
        load_shelved(seeker, &audit->snapshots, own,
                     audit->ledger->values[own->tick - film->first_tick].hash))
        return;
    if (seeker->deck.game.failed || is_as_good(seeker, pocket->tick, target)) return;
    /* With no run-up to mend what a snapshot lacks, a new process is the surer way to the start. */
    if (pocket == seeker->pockets && !seeker->is_lost && !seeker->deck.game.module.copies_state)
        return;
    seeker->deck.tick = pocket->tick;
    seeker->took_shortcut = true;
    seeker->is_lost = !instance_restore(&seeker->deck.instance, &pocket->snapshot);
}

/* With `goes_on`, the last request was for the same tick, and ran out of time. */
static enum answer seek(struct seeker *seeker, const struct request *request, bool goes_on)
{
    struct deck *deck = &seeker->deck;
    uint64_t target = request->tick;
    bool is_going_back = target < deck->tick;
    if (has_pockets(seeker) && !goes_on && (is_going_back || !request->runs_through))
        take_shortcut(seeker, target);
    if (deck->game.failed) return ANSWER_ENDED;
    if (deck->tick > target) return ANSWER_TOO_FAR;
    double due_s = clock_seconds() + SLICE_S;
    while (deck->tick < target) {
        if (!deck_step(deck) || !pocket_state(seeker, target, is_going_back || goes_on))
            return ANSWER_ENDED;
        if (deck->tick < target && clock_seconds() > due_s) return ANSWER_UNDER_WAY;
    }
    return ANSWER_PAINTED;
}

static void serve(struct seeker *seeker)
{
    struct message message;
    enum answer answer = ANSWER_NONE;
    uint64_t last_target = 0;
    while (answer != ANSWER_ENDED) {
        if (!painter_listen(&seeker->painter, 60, &message)) continue;
        if (message.kind != MESSAGE_PAINT) return;
        const struct request *request = &message.request;
        answer = seek(seeker, request, answer == ANSWER_UNDER_WAY && request->tick == last_target);
        last_target = request->tick;
        if (answer == ANSWER_PAINTED) {
            painter_start(&seeker->painter, request, seeker->deck.tick, seeker->took_shortcut);
            painter_wait(&seeker->painter);
        } else if (answer != ANSWER_ENDED) {
            painter_answer(&seeker->painter, answer);
        }
    }
}

void seeker_serve(void *context, struct watch *watch)
{
    const struct seeker_def *def = context;
    struct seeker seeker = {.def = def};
    struct deck *deck = &seeker.deck;
    seeker.painter = (struct painter){.booth = def->booth,
                                      .instance = &deck->instance,
                                      .imager = &seeker.imager,
                                      .timeout_s = def->deck->timeout_s};
    leave_signals_to_viewer();
    if (deck_open(deck, def->deck, watch) && deck_cue(deck) &&
        imager_open(&seeker.imager, instance_subject(&deck->instance), deck_header(deck), false,
                    &watch->result)) {
        bool takes_snapshots = def->trust != TRUST_NOTHING && game_has_snapshots(&deck->game);
        seeker.takes_keyframes =
            def->trust == TRUST_KEYFRAMES && def->deck->check && deck_takes_keyframes(deck);
        if (!takes_snapshots || fill_pocket(&seeker, &seeker.pockets[0])) serve(&seeker);
        imager_free(&seeker.imager);
    }
    for (size_t i = 0; i < POCKETS; i++) buffer_free(&seeker.pockets[i].snapshot.bytes);
    buffer_free(&seeker.loaded);
    deck_close(deck);
}
