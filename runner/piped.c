#include "runner/piped.h"

#if defined __unix__ || defined __APPLE__
#include <unistd.h>
#define set_watchdog(seconds) alarm(seconds)
#else
#define set_watchdog(seconds) ((void)(seconds))
#endif

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "base/bytes.h"
#include "format/chunk.h"
#include "format/layout_codec.h"
#include "runner/answer.h"

static int draw(int *counter)
{
    return ++*counter;
}

static bool is_ascending(int first, int second)
{
    return first < second;
}

static bool evaluates_left_first(void)
{
    int counter = 0;
    return is_ascending(draw(&counter), draw(&counter));
}

static void answer_game(const struct host *host)
{
    const simctl_sim_def *def = host->def;
    bool has_input_fields = def->input_size > 0 && !host->build.variable_input;
    simctl_answer_begin("game");
    simctl_answer_text(host_needs_layout(host) ? def->state_type : NULL);
    simctl_answer_number(def->state_size);
    simctl_answer_text(has_input_fields ? def->input_type : NULL);
    simctl_answer_number(def->input_size);
    simctl_answer_number(sizeof(long));
    simctl_answer_number(evaluates_left_first());
    simctl_answer_number(sizeof(size_t));
    simctl_answer_end();
}

static void answer_difference(const struct difference *difference)
{
    simctl_answer_begin("field");
    simctl_answer_text(difference->path);
    for (int side = 0; side < 2; side++) {
        simctl_answer_number(difference->values[side].kind);
        simctl_answer_text(difference->values[side].text);
    }
    simctl_answer_end();
}

static void answer_result(const struct result *result)
{
    simctl_answer_begin("result");
    simctl_answer_number(result->problem.verdict);
    simctl_answer_number(result->has_tick);
    simctl_answer_number(result->tick);
    simctl_answer_number(result->ticks);
    simctl_answer_number(result->fields_tick);
    simctl_answer_number(result->fields.total);
    simctl_answer_text(result->problem.message);
    simctl_answer_end();
    for (uint32_t i = 0; i < result->fields.count; i++) answer_difference(&result->fields.items[i]);
    for (uint32_t i = 0; i < result->note_count; i++) {
        simctl_answer_begin("note");
        simctl_answer_text(result->notes[i]);
        simctl_answer_end();
    }
    for (uint32_t i = 0; i < result->skip_count; i++) {
        simctl_answer_begin("skip");
        simctl_answer_text(result->skipped[i].what);
        simctl_answer_text(result->skipped[i].why);
        simctl_answer_end();
    }
}

static bool answer_data(void *context, const void *data, size_t size, struct problem *problem)
{
    (void)context, (void)problem;
    for (size_t sent = 0; sent < size; sent += ANSWER_DATA_SIZE) {
        simctl_answer_begin("data");
        simctl_answer_bytes((const uint8_t *)data + sent, size - sent);
        simctl_answer_end();
    }
    return true;
}

static void answer_state(void *context, uint64_t tick, bool is_first_mismatch)
{
    const struct pipeline *pipeline = context;
    /* At once, since a game that has gone astray may not live to the end. */
    if (is_first_mismatch) answer_result(pipeline->result);
    simctl_answer_begin("state");
    simctl_answer_number(tick);
    simctl_answer_number(pipeline->result->hash);
    simctl_answer_end();
    if (pipeline->watchdog_s) set_watchdog(pipeline->watchdog_s);
}

static bool read_exactly(struct source in, void *data, size_t size, struct problem *problem)
{
    size_t got = 0;
    if (!in.read(in.context, data, size, &got, problem)) return false;
    return got == size ||
           FAIL(problem, VERDICT_ERROR, "the run prefix does not pass standard input on");
}

/* A table that is compiled in stands where simctl found no debug info. */
static bool read_layout(struct source in, struct layout *layout, struct problem *problem)
{
    uint8_t prefix[4];
    if (!read_exactly(in, prefix, sizeof prefix, problem)) return false;
    uint32_t size = load_u32(prefix);
    if (size == 0) return true;
    struct buffer bytes = {0};
    if (size > MAX_HEADER_SIZE || !buffer_extend(&bytes, size)) return FAIL_MEMORY(problem);
    layout_free(layout);
    bool done = read_exactly(in, bytes.data, size, problem) &&
                layout_decode(&(struct cursor){bytes.data, size, false}, layout, problem);
    buffer_free(&bytes);
    return done;
}

void simctl_piped_begin(void)
{
    fflush(stdout);
    setvbuf(stdout, NULL, _IOFBF, 4 * ANSWER_DATA_SIZE);
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
#endif
}

bool simctl_piped_open(struct pipeline *pipeline, struct rerun *rerun, const struct call *call)
{
    enum { OPENING_TIMEOUTS = 5 };
    struct host *host = rerun->host;
    struct rerun_def *def = &rerun->def;
    struct problem *problem = &host->result->problem;
    answer_game(host);
    if (call->describes) return false;
    *pipeline = (struct pipeline){host->result, (unsigned)call->watchdog_s};
    def->in = stdio_source(stdin);
    def->out = (struct sink){NULL, answer_data};
    def->context = pipeline;
    def->on_state = answer_state;
    if (pipeline->watchdog_s) set_watchdog(pipeline->watchdog_s * OPENING_TIMEOUTS);
    return read_layout(def->in, &host->build.state_layout, problem) &&
           read_layout(def->in, &host->build.input_layout, problem);
}

void simctl_piped_end(const struct result *result)
{
    answer_result(result);
    simctl_answer_begin("done");
    simctl_answer_end();
}
