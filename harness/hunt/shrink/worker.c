#include "hunt/shrink/worker.h"

#include <semaphore.h>
#include <string.h>
#include <time.h>

#include "recorder/input_adapter.h"
#include "run/play.h"

#define ANSWER_WAIT_NS 50000000L

enum { SPARE_PALETTE_SIZE = 1 << 20 };

/* The memory through which a worker gets its tasks. The swatches follow the cells. */
struct board {
    sem_t asked, answered;
    bool is_question;
    size_t resume, ticks;
    double timeout_s;

    enum acceptance acceptance;
    struct run run;
    uint32_t cells[];
};

static uint8_t *board_swatches(const struct worker *worker)
{
    return (uint8_t *)(worker->board->cells + worker->most_cells);
}

static size_t board_size(const struct worker *worker)
{
    return sizeof(struct board) + worker->most_cells * sizeof(uint32_t) + worker->palette_room;
}

/* The worker's side. */

struct match {
    const struct worker *worker;
    struct header header;
    struct game game;
    struct instance instance;
    struct recorder *recorder;
    struct result aside; /* the recorder's, which a fork must not share */
    struct seats seats;
    struct entry entry;
    size_t entries, row;
};

static const struct entry *next_entry(void *context, struct problem *problem)
{
    struct match *match = context;
    const struct worker *worker = match->worker;
    const struct palette *palette = worker->palette;
    struct entry *entry = &match->entry;
    (void)problem;
    *entry = (struct entry){.kind = ENTRY_START, .tick = palette->start_tick};
    if (match->entries++ == 0) return entry;
    if (match->entries == 2 && palette->start_tick > 0) {
        entry->kind = ENTRY_KEYFRAME;
        entry->data = palette->keyframe.data;
        entry->size = palette->keyframe.size;
        return entry;
    }
    seats_fill(&match->seats, worker->board->cells + match->row * worker->players, worker->players,
               board_swatches(worker));
    entry->kind = ENTRY_TICK;
    entry->tick += ++match->row;
    entry->inputs = match->seats.inputs;
    return entry;
}

static bool unpack_entry(void *context, struct problem *problem)
{
    (void)context;
    (void)problem;
    return true;
}

static bool open_match(struct match *match, struct watch *watch)
{
    const struct worker *worker = match->worker;
    match->header = worker->palette->header;
    match->header.players = worker->players;
    match->instance.game = &match->game;
    if (!seats_init(&match->seats, &match->header) ||
        !game_load(&match->game, &worker->stage->sim, watch) ||
        !play_open_recorded(&match->game, &match->header, worker->stage, -1, false) ||
        !(match->instance.state = game_new_state(&match->game)))
        return false;
    struct recorder_def def = {.subject = instance_subject(&match->instance),
                               .result = &match->aside,
                               .in = {&match->header, match, next_entry, unpack_entry},
                               .header = &match->game.build,
                               .last_tick = UINT64_MAX};
    if (!(match->recorder = recorder_open(&def)) || !recorder_start(match->recorder)) return false;
    watch->tick = recorder_tick(match->recorder);
    return true;
}

/* The game gets the same calls as in a replay, or in a comparison of builds. */
static bool judge_state(struct match *match, struct sender *sender)
{
    uint64_t tick = recorder_tick(match->recorder);
    if (!match->worker->channel) return play_holds_invariant(&match->instance, tick);
    return !sender || sender_send(sender, recorder_imager(match->recorder), tick);
}

/* Judges each state but the last. */
static bool play_to(struct match *match, size_t row, struct sender *sender)
{
    struct recorder *recorder = match->recorder;
    while (match->row < row) {
        const simctl_input *inputs = NULL;
        if (!judge_state(match, sender) || !(inputs = recorder_inputs(recorder, NULL)) ||
            !game_tick(&match->game, match->instance.state, inputs, recorder_tick(recorder) + 1) ||
            !recorder_ticked(recorder))
            return false;
    }
    return true;
}

static void run_trial(void *context, struct watch *watch)
{
    struct match *match = context;
    struct sender sender = {.channel = match->worker->channel};
    watch->game = match->game.watch->game;
    watch->tick = match->game.watch->tick;
    match->game.watch = watch;
    if (play_to(match, match->worker->board->ticks, &sender)) judge_state(match, &sender);
    if (watch->result.problem.verdict == VERDICT_PASS) watch->result.problem = match->aside.problem;
    game_free_state(&match->game, match->instance.state);
    game_close(&match->game);
}

static enum acceptance answer(struct match *match)
{
    const struct worker *worker = match->worker;
    struct input_adapter adapter;
    struct problem ignored;
    if (!match->game.module.def.accepts) return ANY_INPUT_ACCEPTED;
    seats_fill(&match->seats, worker->board->cells, 1, board_swatches(worker));
    const simctl_input *input =
        input_adapter_open(&adapter, &match->header, &match->game.build, false, &match->aside)
            ? input_adapter_run(&adapter, match->seats.inputs, &ignored)
            : NULL;
    bool accepted = input && game_accepts(&match->game, input->data, input->size);
    input_adapter_free(&adapter);
    return accepted && !match->game.failed ? INPUT_ACCEPTED : INPUT_REFUSED;
}

/* Returns whether it can take another. If not, its own end is the answer. */
static bool do_task(struct match *match)
{
    struct board *board = match->worker->board;
    if (board->is_question) {
        board->acceptance = answer(match);
        return !match->game.failed;
    }
    if (!play_to(match, board->resume, NULL)) return false;
    if (!has_one_thread()) {
        run_trial(match, match->game.watch);
        return false;
    }
    child_run(&(struct child_def){run_trial, match, board->timeout_s, true}, &board->run);
    return true;
}

static void serve(void *context, struct watch *watch)
{
    struct match match = {.worker = context};
    struct board *board = match.worker->board;
    for (bool going = open_match(&match, watch); going;) {
        if (sem_wait(&board->asked) != 0) continue;
        going = do_task(&match);
        if (going) sem_post(&board->answered);
    }
    if (watch->result.problem.verdict == VERDICT_PASS) watch->result.problem = match.aside.problem;
}

/* The supervisor's side. */

void worker_stop(struct worker *worker)
{
    child_finish(&worker->child, NULL);
    shared_memory_free(worker->board, board_size(worker));
    worker->board = NULL;
}

/* Makes sure that a worker with so many players is running, and has not passed `resume`. */
static bool prepare(struct worker *worker, uint32_t players, size_t resume, struct problem *problem)
{
    const struct buffer *swatches = &worker->palette->swatches;
    if (worker->child.pid == 0 || worker->players != players || worker->position > resume ||
        swatches->size > worker->palette_room) {
        worker_stop(worker);
        worker->players = players;
        worker->palette_room = 2 * swatches->size + SPARE_PALETTE_SIZE;
        worker->position = worker->palette_sent = 0;
        if (!(worker->board = shared_memory(board_size(worker)))) return FAIL_MEMORY(problem);
        sem_init(&worker->board->asked, true, 0);
        sem_init(&worker->board->answered, true, 0);
        struct child_def def = {serve, worker, worker->timeout_s, true};
        if (!child_start(&worker->child, &def, problem)) return false;
    }
    memcpy(board_swatches(worker) + worker->palette_sent, swatches->data + worker->palette_sent,
           swatches->size - worker->palette_sent);
    worker->palette_sent = swatches->size;
    worker->has_answered = false;
    return true;
}

bool worker_try(struct worker *worker, const struct tape *tape, size_t resume, double timeout_s,
                struct problem *problem)
{
    if (!prepare(worker, tape->players, resume, problem)) return false;
    struct board *board = worker->board;
    memcpy(board->cells + worker->position * tape->players, tape_row(tape, worker->position),
           (tape->ticks - worker->position) * tape->players * sizeof *board->cells);
    board->is_question = false;
    board->resume = worker->position = resume;
    board->ticks = tape->ticks;
    board->timeout_s = timeout_s;
    sem_post(&board->asked);
    return true;
}

bool worker_has_ended(struct worker *worker, bool patient)
{
    if (!worker->has_answered) worker->has_answered = sem_trywait(&worker->board->answered) == 0;
    return worker->has_answered || children_wait(&worker->child, 1, patient ? 0.001 : 0);
}

/* An answer wakes the supervisor at once. A worker that ends instead is looked for in between, ever
 * less often. */
static void await_answer(struct worker *worker)
{
    for (long wait_ns = ANSWER_WAIT_NS / 64; !worker_has_ended(worker, wait_ns > ANSWER_WAIT_NS);) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += wait_ns > ANSWER_WAIT_NS ? 0 : wait_ns;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        worker->has_answered = sem_timedwait(&worker->board->answered, &until) == 0;
        if (wait_ns <= ANSWER_WAIT_NS) wait_ns += wait_ns / 4;
    }
}

void worker_collect(struct worker *worker, struct run *run)
{
    await_answer(worker);
    if (worker->has_answered)
        *run = worker->board->run;
    else
        child_finish(&worker->child, run);
}

enum acceptance worker_ask(struct worker *worker, uint32_t players, uint32_t cell)
{
    struct problem ignored;
    if (!prepare(worker, players, 0, &ignored)) return INPUT_REFUSED;
    worker->board->is_question = true;
    worker->board->cells[0] = cell;
    sem_post(&worker->board->asked);
    await_answer(worker);
    if (worker->has_answered) return worker->board->acceptance;
    worker_stop(worker);
    return INPUT_REFUSED;
}
