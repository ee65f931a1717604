#include "show/reel.h"

#include <string.h>

#include "base/text.h"
#include "show/painter.h"

static void start_seeker(struct reel *reel)
{
    const struct child_def def = {seeker_serve, &reel->seeker, reel->deck.timeout_s, true};
    booth_dismiss(&reel->booth, 0.2);
    child_finish(&reel->booth.child, NULL);
    booth_start(&reel->booth, &def, &reel->failure);
}

bool reel_open(struct reel *reel, const struct deck_def *deck, const struct metrics *metrics,
               uint64_t audit_until, struct problem *problem)
{
    memset(reel, 0, sizeof *reel);
    reel->deck = *deck;
    reel->last_tick = deck->film->last_tick;
    reel->seeker = (struct seeker_def){&reel->deck, &reel->booth, &reel->audit,
                                       deck->check ? TRUST_KEYFRAMES : TRUST_SNAPSHOTS};
    if (!booth_open(&reel->booth, metrics, problem) ||
        !survey_audit(&reel->audit, &reel->deck, audit_until, problem))
        return false;
    start_seeker(reel);
    if (reel->failure.verdict == VERDICT_PASS) return true;
    *problem = reel->failure;
    return false;
}

static void distrust(struct reel *reel)
{
    reel->seeker.trust = reel->seeker.trust == TRUST_KEYFRAMES ? TRUST_SNAPSHOTS : TRUST_NOTHING;
    reel->is_stale = true;
    start_seeker(reel);
}

static void end_before(struct reel *reel, uint64_t tick, const char *why)
{
    if (tick > reel->last_tick || tick <= reel->deck.film->first_tick) return;
    reel->last_tick = tick - 1;
    text_copy(reel->death, sizeof reel->death, why);
}

static void finish_audit(struct reel *reel)
{
    const struct result *result = &reel->run.result;
    uint64_t tick = reel->audit.child.watch->tick;
    child_finish(&reel->audit.child, &reel->run);
    if (reel->run.death.kind == DEATH_NONE || reel->run.death.hook == HOOK_RELEASE ||
        reel->run.death.hook == HOOK_CLOSE)
        return;
    /* After another verdict, a death is the last note. */
    bool is_verdict =
        verdict_exit_code(result->problem.verdict) == verdict_exit_code(VERDICT_CRASHED);
    end_before(reel, tick,
               is_verdict || result->note_count == 0 ? result->problem.message
                                                     : result->notes[result->note_count - 1]);
}

static void poll_surveys(struct reel *reel)
{
    struct survey *audit = &reel->audit;
    if (reel->trace.child.pid > 0 && child_has_ended(&reel->trace.child, &reel->trace.looked_s))
        child_finish(&reel->trace.child, NULL);
    if (audit->child.pid <= 0) return;
    if (child_has_ended(&audit->child, &audit->looked_s)) {
        finish_audit(reel);
    } else if (audit->child.watch->result.problem.verdict != VERDICT_PASS) {
        reel->run.result = audit->child.watch->result;
        result_mend(&reel->run.result);
    }
}

static bool is_astray(const struct reel *reel)
{
    const struct caption *caption = &reel->picture.caption;
    uint64_t index = caption->tick - reel->deck.film->first_tick;
    /* Past a divergence, the recording's keyframes are of another history. */
    if (reel->seeker.trust == TRUST_KEYFRAMES &&
        reel->run.result.problem.verdict == VERDICT_DIVERGED)
        return true;
    return reel->seeker.trust != TRUST_NOTHING && !reel->is_stale && caption->took_shortcut &&
           caption->has_hash && index < survey_count(&reel->audit) &&
           caption->hash != reel->audit.ledger->values[index].hash;
}

static void replace_seeker(struct reel *reel)
{
    struct run run;
    uint64_t tick = reel->booth.child.watch->tick;
    uint64_t first_tick = reel->deck.film->first_tick;
    uint64_t had_last = reel->last_tick;
    child_finish(&reel->booth.child, &run);
    bool is_audited = tick - first_tick < survey_count(&reel->audit);
    bool is_in_tick = run.death.hook == HOOK_TICK;
    /* A shortcut may be to blame, unless the unbroken run died there too. */
    if (tick <= had_last && reel->seeker.trust != TRUST_NOTHING &&
        (is_audited || !is_in_tick || reel->seeker.trust == TRUST_KEYFRAMES)) {
        distrust(reel);
        return;
    }
    end_before(reel, tick, run.result.problem.message);
    if (tick > reel->last_tick && tick <= reel->booth.asked.tick)
        start_seeker(reel);
    else if (run.result.problem.verdict != VERDICT_PASS)
        reel->failure = run.result.problem;
    else
        problem_set(&reel->failure, VERDICT_ERROR, "the game's process ended by itself");
}

static uint64_t target_of(const struct reel *reel)
{
    uint64_t first_tick = reel->deck.film->first_tick;
    uint64_t tick = reel->wanted.tick < reel->last_tick ? reel->wanted.tick : reel->last_tick;
    return tick > first_tick ? tick : first_tick;
}

static bool lacks_before(const struct reel *reel)
{
    uint64_t target = target_of(reel);
    return reel->wants_before && reel->wanted.wants_state && target > reel->deck.film->first_tick &&
           !(reel->has_before && reel->before_tick == target - 1);
}

bool reel_has_arrived(const struct reel *reel)
{
    return reel->picture.exists && !reel->is_stale && reel->picture.caption.tick == target_of(reel);
}

static bool shows_target(const struct reel *reel)
{
    const struct request *shown = &reel->picture.request;
    return reel_has_arrived(reel) && shown->wants_state >= reel->wanted.wants_state &&
           same_lenses(shown, &reel->wanted);
}

bool reel_is_settled(const struct reel *reel)
{
    return reel->failure.verdict != VERDICT_PASS ||
           (!reel->booth.is_asked && shows_target(reel) && !lacks_before(reel));
}

static void ask(struct reel *reel)
{
    if (reel->wanted.lens_count == 0 || reel->booth.is_asked || reel_is_settled(reel)) return;
    struct request request = reel->wanted;
    request.tick = target_of(reel);
    /* The picture comes first, since it is what the user waits for. */
    if (shows_target(reel) && lacks_before(reel))
        request = (struct request){.tick = request.tick - 1, .wants_state = true};
    booth_ask(&reel->booth, &request);
}

void reel_want(struct reel *reel, const struct request *request, bool wants_before)
{
    reel->wanted = *request;
    reel->wants_before = wants_before;
    ask(reel);
}

static void keep_as_before(struct reel *reel, struct picture *picture)
{
    capture_free(&reel->before);
    reel->before = picture->state;
    reel->before_tick = picture->caption.tick;
    reel->has_before = true;
    memset(&picture->state, 0, sizeof picture->state);
}

/* Returns whether what has come is a picture to show. */
static bool take_spare(struct reel *reel)
{
    reel->spare.caption.tick = reel->spare.request.tick;
    struct picture arrived = reel->spare;
    if (arrived.request.lens_count == 0) {
        keep_as_before(reel, &reel->spare);
        return false;
    }
    uint64_t shown_tick = reel->picture.caption.tick;
    if (reel->is_stale || arrived.caption.tick < shown_tick)
        reel->has_before = false;
    else if (reel->picture.request.wants_state && arrived.caption.tick > shown_tick)
        keep_as_before(reel, &reel->picture);
    reel->spare = reel->picture;
    reel->picture = arrived;
    reel->is_stale = false;
    return true;
}

bool reel_poll(struct reel *reel, double wait_s)
{
    if (reel->booth.child.pid <= 0) wait_to_read(-1, wait_s);
    enum answer answer = booth_poll(&reel->booth, wait_s, &reel->spare);
    bool is_new = answer == ANSWER_PAINTED && take_spare(reel);
    poll_surveys(reel);
    if (answer == ANSWER_TOO_FAR) start_seeker(reel);
    if (answer == ANSWER_ENDED) replace_seeker(reel);
    if (reel->failure.verdict == VERDICT_PASS && is_astray(reel)) distrust(reel);
    ask(reel);
    return is_new;
}

bool reel_is_surveying(const struct reel *reel)
{
    return reel->audit.child.pid > 0 || reel->trace.child.pid > 0;
}

void reel_trace(struct reel *reel, const char *path)
{
    struct problem unheard;
    if (strcmp(reel->trace.path, path) == 0) return;
    survey_close(&reel->trace);
    if (*path) survey_trace(&reel->trace, &reel->deck, path, &unheard);
}

void reel_conclude(struct reel *reel)
{
    if (reel->audit.child.pid <= 0) return;
    /* One that is stuck in a tick has yet to prove hung, or slow. */
    while (!survey_stop(&reel->audit)) continue;
    finish_audit(reel);
}

void reel_close(struct reel *reel)
{
    booth_close(&reel->booth);
    survey_close(&reel->audit);
    survey_close(&reel->trace);
    picture_free(&reel->picture);
    picture_free(&reel->spare);
    capture_free(&reel->before);
}
