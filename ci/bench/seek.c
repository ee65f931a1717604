/* The slowest of 100 random seeks in an hour of derelict, against a whole replay of it. A seek
 * lasts from the request until the picture and the named state have arrived. */
#include "base/random.h"
#include "ci/bench/measure.h"
#include "show/reel.h"

enum { HOUR_TICKS = 60 * 60 * 60, SEEKS = 100 };

struct seeking {
    struct film film;
    struct stage stage;
    struct metrics metrics;
    struct reel reel;
    uint64_t random;
};

static double seek(struct reel *reel, uint64_t tick)
{
    const struct lens lens = {.width = 910, .height = 602, .pixel_scale = 1, .zoom = 1};
    const struct request request = {
        .tick = tick, .wants_state = true, .lens_count = 1, .lenses = {lens}};
    double start_s = clock_seconds();
    reel_want(reel, &request, false);
    while (!reel_is_settled(reel)) reel_poll(reel, 0.1);
    if (reel->picture.caption.tick != tick || reel->picture.lists[0].size == 0)
        bench_fail("a seek gave no picture");
    return clock_seconds() - start_s;
}

/* A hundred times its seconds, so that the ratio is a percentage. */
static double slowest_seek(void *context)
{
    struct seeking *seeking = context;
    double slowest_s = 0;
    for (int i = 0; i < SEEKS; i++) {
        double seconds = seek(&seeking->reel, random_below(&seeking->random, HOUR_TICKS + 1));
        if (seconds > slowest_s) slowest_s = seconds;
    }
    return 100 * slowest_s;
}

static double replay(void *context)
{
    (void)context;
    return bench_shell(0, "simctl replay hour.simrec");
}

static void measure(struct seeking *seeking, const char *name, uint64_t audit_until)
{
    struct problem problem;
    const struct deck_def deck = {.film = &seeking->film, .stage = &seeking->stage, .check = true};
    if (!reel_open(&seeking->reel, &deck, &seeking->metrics, audit_until, &problem))
        bench_fail("%s", problem.message);
    while (reel_is_surveying(&seeking->reel)) reel_poll(&seeking->reel, 0.01);
    seek(&seeking->reel, 0);
    bench_ratio(&(struct bench_def){name, "< 1", 2, slowest_seek, replay, seeking});
    reel_close(&seeking->reel);
}

int main(void)
{
    static struct seeking seeking;
    struct problem problem;
    bench_shell(0, "simctl record --sim derelict --players 4 --ticks %d -o hour.simrec",
                HOUR_TICKS);
    if (!film_open(&seeking.film, "hour.simrec", &problem) || !film_read(&seeking.film, &problem) ||
        !film_stage(&seeking.film, &seeking.stage, NULL, NULL, &problem))
        bench_fail("%s", problem.message);
    measure(&seeking, "slowest seek, % of a replay: keyframes alone", 1);
    measure(&seeking, "slowest seek, % of a replay: once checked", UINT64_MAX);
    stage_free(&seeking.stage);
    film_free(&seeking.film);
    return 0;
}
