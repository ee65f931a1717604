#include "profile/lap.h"

#include "profile/listener.h"
#include "run/instance.h"
#include "run/play.h"

enum { BLOCK_TIMES = 1024, SNAPSHOTS_TIMED = 200, SNAPSHOT_ATTEMPTS = 3 };

struct timer {
    const struct lap *lap;
    struct recording recording;
    struct output times;
    struct game game;
    struct instance instance;
    struct recorder *recorder;
    struct snapshot snapshot;
    struct sieve sieve;
    size_t count, room;
    struct times block[BLOCK_TIMES];
};

static bool flush(struct timer *timer)
{
    struct sink sink = output_sink(&timer->times);
    size_t size = timer->count * sizeof *timer->block;
    timer->count = 0;
    timer->room = BLOCK_TIMES;
    struct problem trouble;
    if (sink.write(sink.context, timer->block, size, &trouble)) return true;
    timer->game.watch->result.problem = trouble;
    return false;
}

static bool put_times(struct timer *timer, struct times times)
{
    timer->block[timer->count++] = times;
    return timer->count < timer->room || flush(timer);
}

/* The match goes on from what is loaded, so the hashes that follow prove the snapshot. */
static bool time_snapshot(struct timer *timer, uint64_t tick)
{
    struct lap_facts *facts = timer->lap->facts;
    uint64_t stride = (timer->lap->ticks + SNAPSHOTS_TIMED - 1) / SNAPSHOTS_TIMED;
    if ((tick - facts->first_tick) % stride != 0) return true;
    struct times best = {UINT64_MAX, UINT64_MAX};
    for (int attempt = 0; attempt < SNAPSHOT_ATTEMPTS; attempt++) {
        uint64_t start_ns = stopwatch_ns();
        if (!instance_snapshot(&timer->instance, &timer->snapshot)) return false;
        uint64_t saved_ns = stopwatch_ns();
        if (facts->can_load && !instance_restore(&timer->instance, &timer->snapshot)) return false;
        best = times_lowest(best, (struct times){saved_ns - start_ns, stopwatch_ns() - saved_ns});
    }
    if (timer->snapshot.bytes.size > facts->snapshot_bytes)
        facts->snapshot_bytes = timer->snapshot.bytes.size;
    return put_times(timer, best);
}

static bool step(struct timer *timer)
{
    const struct lap *lap = timer->lap;
    const simctl_input *inputs = recorder_inputs(timer->recorder, NULL);
    uint64_t tick = recorder_tick(timer->recorder) + 1;
    bool is_measured = tick >= lap->since;
    bool has_zones = lap->kind == LAP_ZONES;
    if (!inputs) return false;

    if (has_zones && is_measured) listener_enter_tick();
    uint64_t start_ns = stopwatch_ns();
    if (!game_tick(&timer->game, timer->instance.state, inputs, tick)) return false;
    uint64_t ticked_ns = stopwatch_ns();
    if (has_zones) listener_leave_tick();
    if (!recorder_ticked(timer->recorder)) return false;
    uint64_t hashed_ns = stopwatch_ns();

    if (!is_measured) {
        if (has_zones) sieve_drain(&timer->sieve);
        return true;
    }
    if (!lap->facts->first_tick) lap->facts->first_tick = tick;
    if (lap->kind == LAP_SNAPSHOTS) return time_snapshot(timer, tick);
    if (!has_zones)
        return put_times(timer, (struct times){ticked_ns - start_ns, hashed_ns - ticked_ns});
    sieve_tick(&timer->sieve,
               (struct zone_span){start_ns, ticked_ns, (uint32_t)tick, SPAN_TICK, LANE_OF_TICKS, 0},
               hashed_ns);
    return true;
}

static void run_ticks(struct timer *timer)
{
    const struct lap *lap = timer->lap;
    struct recorder *recorder = timer->recorder;
    struct watch *watch = timer->game.watch;
    bool is_first = lap->kind == LAP_TICKS && lap->round == 0;
    bool going = recorder_start(recorder);
    watch->tick = recorder_tick(recorder);
    if (lap->kind == LAP_ZONES) sieve_drain(&timer->sieve);
    while (going && (!is_first || play_holds_invariant(&timer->instance, watch->tick)) &&
           !recorder_is_done(recorder))
        going = step(timer);
    if (lap->kind == LAP_ZONES) listener_stop_counting();
    watch->game.last_tick = recorder_tick(recorder);
    recorder_finish(recorder);
    enum verdict verdict = watch->result.problem.verdict;
    if (verdict == VERDICT_PASS || verdict == VERDICT_TRUNCATED) flush(timer);
}

static void replay(struct timer *timer, struct watch *watch)
{
    const struct lap *lap = timer->lap;
    if (!recording_reopen(&timer->recording, &lap->recording, &watch->result.problem)) return;
    const struct header *header = timer->recording.header;
    struct game *game = timer->instance.game = &timer->game;
    if (game_load(game, &lap->stage.sim, watch) &&
        play_open_recorded(game, header, &lap->stage, -1, true) &&
        (timer->instance.state = game_new_state(game)) != NULL) {
        play_skip_globals(game);
        lap->facts->can_save = game->module.copies_state || game->module.def.save;
        lap->facts->can_load = game_has_snapshots(game);
        timer->recorder =
            recorder_open(&(struct recorder_def){.subject = instance_subject(&timer->instance),
                                                 .result = &watch->result,
                                                 .in = recording_playback(&timer->recording),
                                                 .check = true,
                                                 .header = header,
                                                 .last_tick = lap->last_tick});
        if (timer->recorder) run_ticks(timer);
    }
    game_free_state(game, timer->instance.state);
    game_close(game);
    recorder_free(timer->recorder);
    buffer_free(&timer->snapshot.bytes);
    game_free(game);
    recording_close(&timer->recording);
}

void lap_run(void *context, struct watch *watch)
{
    const struct lap *lap = context;
    /* Writing a block slows the next tick, so each round does it at other ticks. */
    struct timer timer = {
        .lap = lap, .times = lap->times, .room = BLOCK_TIMES - lap->round * 97 % BLOCK_TIMES};
    if (lap->kind != LAP_ZONES) {
        if (lap->kind == LAP_TICKS && lap->round == 0) listen_for_any(&lap->facts->marks_zones);
        replay(&timer, watch);
    } else if (listen_into(lap->keep.log)) {
        sieve_open(&timer.sieve, &lap->keep, lap->since == 0);
        replay(&timer, watch);
        sieve_drain(&timer.sieve);
        listener_finish();
    } else {
        problem_no_memory(&watch->result.problem);
    }
}
