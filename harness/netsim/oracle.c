/* The oracle. In a fresh process, from no seat and with no rollback, it replays the inputs that the
 * peers confirmed, and holds every state that they confirmed against that.
 *
 * Peers that stay connected must have the same inputs. Those that lose each other may differ, from
 * the tick at which one of them finds a seat empty; then each line of inputs gets its own replay.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "netsim/history.h"
#include "recorder/imager.h"
#include "run/capture.h"

struct oracle {
    struct arena *arena;
    const struct netsim_def *def;
    struct result *result;
    struct histories histories;
    struct game game;
    struct instance instance;
    struct imager imager;
    uint8_t *aligned; /* each seat's input */
    size_t stride;

    struct scroll hashes; /* of the line that was replayed last, by position */
    size_t hash_offset;   /* of the one that was used last */
    struct capture line_capture, capture;
    uint64_t broken_position; /* of the first state that breaks an invariant, plus 1 */
    char broken[MESSAGE_SIZE];
    double tick_s;
    uint64_t ticks_timed;
};

static uint64_t per_match(const struct oracle *oracle)
{
    return oracle->def->scenario->ticks + 1;
}

static uint64_t *hash_at(struct oracle *oracle, uint64_t position)
{
    scroll_advance(&oracle->hashes, oracle->hash_offset, position * sizeof(uint64_t));
    oracle->hash_offset = position * sizeof(uint64_t);
    return &SCROLL_ITEMS(oracle->hashes, uint64_t)[position];
}

static void fail_at(struct oracle *oracle, enum verdict verdict, uint64_t position,
                    const char *what)
{
    uint64_t tick = position % per_match(oracle);
    oracle->arena->match = (uint32_t)(position / per_match(oracle)) + 1;
    result_fail_at(oracle->result, verdict, tick, "%s at tick %" PRIu64, what, tick);
    if (oracle->def->matches > 1)
        text_append(oracle->result->problem.message, MESSAGE_SIZE, " of match %" PRIu32,
                    oracle->arena->match);
}

/* The seat whose input makes a fork wrong, or ANY_PEER if the fork is only a parting. */
static uint32_t disputed_seat(const struct oracle *oracle, const struct history *a,
                              const struct history *b, uint64_t position)
{
    simctl_input ours[PEERS];
    simctl_input theirs[PEERS];
    bool are_together = a->stay->seats >> b->seat & 1 && b->stay->seats >> a->seat & 1;
    entry_inputs(history_inputs(a, position), oracle->arena->players, ours);
    entry_inputs(history_inputs(b, position), oracle->arena->players, theirs);
    for (uint32_t seat = 0; seat < oracle->arena->players; seat++) {
        if (ours[seat].absent || theirs[seat].absent) {
            if (are_together && ours[seat].absent != theirs[seat].absent) return seat;
        } else if (ours[seat].size != theirs[seat].size ||
                   memcmp(ours[seat].data, theirs[seat].data, ours[seat].size) != 0) {
            return seat;
        }
    }
    return ANY_PEER;
}

static bool is_line(const struct history *history)
{
    return history->has_inputs && history->has_root;
}

static bool inputs_agree(struct oracle *oracle)
{
    const struct histories *all = &oracle->histories;
    uint64_t earliest = UINT64_MAX;
    for (const struct history *a = all->items; a < all->items + all->count; a++) {
        for (const struct history *b = all->items; b < a && is_line(a); b++) {
            uint64_t position = is_line(b) ? histories_fork(a, b) : 0;
            uint32_t seat = position ? disputed_seat(oracle, a, b, position) : ANY_PEER;
            if (seat == ANY_PEER || position >= earliest) continue;
            char what[128] = "";
            text_append(what, sizeof what,
                        "the protocol is at fault: peers %" PRIu32 " and %" PRIu32
                        " confirmed different inputs for seat %" PRIu32,
                        b->seat, a->seat, seat);
            fail_at(oracle, VERDICT_DIVERGED, earliest = position, what);
            oracle->arena->peers = 1u << a->seat | 1u << b->seat;
        }
    }
    return earliest == UINT64_MAX;
}

static bool end_match(struct oracle *oracle)
{
    imager_free(&oracle->imager);
    oracle->imager = (struct imager){0};
    game_free_state(&oracle->game, oracle->instance.state);
    oracle->instance.state = NULL;
    return game_close(&oracle->game);
}

static bool begin_match(struct oracle *oracle, uint32_t match)
{
    const struct netsim_def *def = oracle->def;
    struct game *game = &oracle->game;
    struct match_def match_def = {oracle->arena->seed + match - 1, oracle->arena->players, -1,
                                  def->scenario->params, match_content(def->game, match)};
    return end_match(oracle) && game_open(game, &match_def) &&
           (oracle->instance.state = game_new_state(game)) != NULL &&
           imager_open(&oracle->imager, instance_subject(&oracle->instance), &game->build, false,
                       oracle->result);
}

static bool run_tick(struct oracle *oracle, const struct log_entry *entry, uint64_t tick)
{
    const struct header *build = &oracle->game.build;
    simctl_input inputs[PEERS];
    entry_inputs(entry, build->players, inputs);
    for (uint32_t seat = 0; seat < build->players; seat++) {
        uint8_t *bytes = memset(oracle->aligned + seat * oracle->stride, 0, build->input_size);
        if (!inputs[seat].absent && inputs[seat].size <= build->input_size)
            memcpy(bytes, inputs[seat].data, inputs[seat].size);
        else
            inputs[seat].size = build->variable_input ? 0 : build->input_size;
        inputs[seat].data = bytes;
    }
    if (!oracle->def->measures)
        return game_tick(&oracle->game, oracle->instance.state, inputs, tick);
    double start_s = clock_seconds();
    bool ok = game_tick(&oracle->game, oracle->instance.state, inputs, tick);
    oracle->tick_s += clock_seconds() - start_s;
    oracle->arena->measured_tick_ms = 1000 * oracle->tick_s / (double)++oracle->ticks_timed;
    return ok;
}

static bool replay(struct oracle *oracle, const struct history *line)
{
    const struct suspect *suspect = &oracle->arena->suspect;
    capture_free(&oracle->line_capture);
    uint32_t match = 0;
    for (uint64_t position = 0, tick = 0; position <= line->last; position++, tick++) {
        const char *broken = NULL;
        if (tick == per_match(oracle)) tick = 0;
        if (!(tick == 0 ? begin_match(oracle, ++match)
                        : run_tick(oracle, history_inputs(line, position), tick)) ||
            !imager_take(&oracle->imager, tick, NULL) ||
            !game_invariant(&oracle->game, oracle->instance.state, &broken))
            return false;
        *hash_at(oracle, position) = oracle->imager.hash;
        if (broken && position < oracle->broken_position - 1) {
            oracle->broken_position = position + 1;
            text_copy(oracle->broken, sizeof oracle->broken, broken);
        }
        if (suspect->is_set && suspect->position == position &&
            !capture_take(&oracle->line_capture, &oracle->instance, true))
            return false;
    }
    return oracle->imager.has_values || line->last == log_position(oracle->def, match, 0) ||
           FAIL(&oracle->result->problem, VERDICT_UNUSABLE,
                "there is nothing to hash: the game reported no values");
}

/* Keeps the earliest mismatch, with all the seats that have it. */
static void check_states(struct oracle *oracle, const struct history *history, uint64_t last)
{
    struct arena *arena = oracle->arena;
    struct suspect *culprit = &arena->culprit;
    for (size_t i = 0; i < history->count; i++) {
        const struct log_entry *entry = history_entry(history, i);
        arena->states_checked++;
        if (entry->position <= last && entry->hash == *hash_at(oracle, entry->position)) continue;
        if (culprit->is_set && culprit->position == entry->position)
            arena->peers |= 1u << history->seat;
        if (culprit->is_set && culprit->position <= entry->position) return;
        *culprit = (struct suspect){true, history->seat, entry->position};
        arena->culprit_hash = entry->hash;
        arena->peers = 1u << history->seat;
        if (oracle->line_capture.bytes.data) {
            capture_free(&oracle->capture);
            oracle->capture = oracle->line_capture;
            memset(&oracle->line_capture, 0, sizeof oracle->line_capture);
        }
        return;
    }
}

static bool check_lines(struct oracle *oracle)
{
    const struct histories *all = &oracle->histories;
    bool is_checked[PEERS * MOST_STAYS] = {false};
    for (size_t i = 0; i < all->count; i++) {
        const struct history *line = &all->items[i];
        if (is_checked[i] || !is_line(line)) continue;
        if (!replay(oracle, line)) return false;
        if (i == 0) {
            oracle->result->ticks = line->last - line->last / per_match(oracle);
            oracle->result->hash = *hash_at(oracle, line->last);
        }
        for (size_t j = i; j < all->count; j++) {
            const struct history *other = &all->items[j];
            if (is_checked[j] || !other->has_root ||
                (j > i && other->has_inputs && histories_fork(line, other) != 0))
                continue;
            check_states(oracle, other, line->last);
            is_checked[j] = true;
        }
    }
    for (size_t i = 0; i < all->count && !is_alone(oracle->def); i++)
        if (!is_checked[i])
            return FAIL(&oracle->result->problem, VERDICT_FINDINGS,
                        "the protocol is at fault: peer %" PRIu32
                        " began from a state that nobody had confirmed",
                        all->items[i].seat);
    return true;
}

static void report_desync(struct oracle *oracle)
{
    struct arena *arena = oracle->arena;
    bool is_one = (arena->peers & (arena->peers - 1)) == 0;
    char what[128] = "";
    text_append(what, sizeof what, "%s",
                is_alone(oracle->def) ? "this peer"
                : is_one              ? "peer"
                                      : "peers");
    for (uint32_t seat = 0, count = 0; seat < PEERS && !is_alone(oracle->def); seat++)
        if (arena->peers >> seat & 1)
            text_append(what, sizeof what, "%s %" PRIu32, count++ ? "," : "", seat);
    text_append(what, sizeof what, " differ%s from an offline replay of the confirmed inputs",
                is_one ? "s" : "");
    fail_at(oracle, VERDICT_DIVERGED, arena->culprit.position, what);

    struct capture evidence;
    if (!suspects_equal(&arena->suspect, &arena->culprit) || !oracle->capture.bytes.data ||
        !capture_receive(&evidence, &arena->evidence))
        return;
    diff_views(capture_view(&oracle->capture), capture_view(&evidence),
               oracle->game.build.form == FORM_FLAT, differences_add, &oracle->result->fields);
    oracle->result->fields_tick = oracle->result->tick;
    capture_free(&evidence);
}

static void judge(struct oracle *oracle)
{
    const struct suspect *culprit = &oracle->arena->culprit;
    struct problem *problem = &oracle->result->problem;
    oracle->stride = (oracle->game.build.input_size / 16 + 1) * 16;
    oracle->aligned = calloc(PEERS, oracle->stride);
    if (!oracle->aligned) {
        problem_set(problem, VERDICT_ERROR, "out of memory");
        return;
    }
    if (!scroll_open(&oracle->hashes, per_match(oracle) * oracle->def->matches * sizeof(uint64_t),
                     problem) ||
        !inputs_agree(oracle) || !check_lines(oracle))
        return;
    if (culprit->is_set && culprit->position <= oracle->broken_position - 1) {
        report_desync(oracle);
    } else if (oracle->broken_position > 0) {
        fail_at(oracle, VERDICT_INVARIANT, oracle->broken_position - 1,
                "the state breaks an invariant");
        text_append(problem->message, MESSAGE_SIZE, ": %s", oracle->broken);
    }
}

void consult_oracle(void *errand, struct watch *watch)
{
    struct arena *arena = ((struct errand *)errand)->arena;
    struct oracle oracle = {.arena = arena, .def = arena->def, .result = &watch->result};
    oracle.instance.game = &oracle.game;
    if (game_load(&oracle.game, &arena->def->game->builds[0].sim, watch) &&
        histories_read(&oracle.histories, arena, &watch->result.problem))
        judge(&oracle);
    end_match(&oracle);
    game_free(&oracle.game);
    histories_free(&oracle.histories);
    capture_free(&oracle.line_capture);
    capture_free(&oracle.capture);
    free(oracle.aligned);
    scroll_close(&oracle.hashes);
}
