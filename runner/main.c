/* The runner: a program around one game that reads a recording and writes one. It is C99, and needs
 * only the C library. Build it with a field table from `simctl layout`, or with -DSIMCTL_NO_TABLE.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "base/text.h"
#include "runner/answer.h"
#include "runner/piped.h"
#include "state/table.h"

static const char usage[] =
    "call it as: runner IN OUT [--content FILE] [--until TICK] [--own-layout] [--lean]";

struct call {
    const char *in, *out;
    bool describes, is_piped;
    uint64_t watchdog_s;
    struct replay_def def;
};

static bool parse_call(struct call *call, char **words)
{
    for (; *words; words++) {
        const char *word = *words;
        if (strcmp(word, "--describe") == 0) {
            call->describes = call->is_piped = true;
        } else if (strcmp(word, "--piped") == 0) {
            call->is_piped = true;
        } else if (strcmp(word, "--own-layout") == 0) {
            call->def.own_layout = true;
        } else if (strcmp(word, "--lean") == 0) {
            call->def.lean = true;
        } else if (strcmp(word, "--content") == 0 && words[1]) {
            call->def.content_path = *++words;
        } else if (strcmp(word, "--until") == 0 && words[1]) {
            if (!text_to_u64(*++words, &call->def.last_tick)) return false;
        } else if (strcmp(word, "--watchdog") == 0 && words[1]) {
            if (!text_to_u64(*++words, &call->watchdog_s)) return false;
        } else if (word[0] == '-' || call->out) {
            return false;
        } else {
            *(call->in ? &call->out : &call->in) = word;
        }
    }
    return call->is_piped || (call->out && strcmp(call->in, call->out) != 0);
}

static bool read_stream(void *file, void *data, size_t size, size_t *got, struct problem *problem)
{
    *got = fread(data, 1, size, file);
    return !ferror((FILE *)file) || FAIL(problem, VERDICT_UNUSABLE, "a file cannot be read");
}

static bool write_stream(void *file, const void *data, size_t size, struct problem *problem)
{
    return (fwrite(data, 1, size, file) == size && fflush(file) == 0) ||
           FAIL(problem, VERDICT_ERROR, "the recording cannot be written: %s", strerror(errno));
}

static FILE *open_file(const char *path, const char *mode, struct problem *problem)
{
    FILE *file = fopen(path, mode);
    if (!file)
        problem_set(problem, *mode == 'r' ? VERDICT_UNUSABLE : VERDICT_ERROR, "cannot open %s: %s",
                    path, strerror(errno));
    return file;
}

static bool read_content(const char *path, struct buffer *content, struct problem *problem)
{
    FILE *file = open_file(path, "rb", problem);
    if (!file) return false;
    uint8_t block[4096];
    size_t got = 0;
    while (read_stream(file, block, sizeof block, &got, problem) && got > 0 && !content->failed)
        buffer_append(content, block, got);
    fclose(file);
    return content->failed ? FAIL_MEMORY(problem) : problem->verdict == VERDICT_PASS;
}

static bool use_table(struct host *host)
{
#ifdef SIMCTL_NO_TABLE
    (void)host;
    return true;
#else
    struct header *build = &host->build;
    struct problem *problem = &host->result->problem;
    return table_layout(simctl_state_fields, build->state_size, &build->state_layout, problem) &&
           table_layout(simctl_input_fields, build->input_size, &build->input_layout, problem);
#endif
}

static void run_files(struct host *host, struct call *call)
{
    struct problem *problem = &host->result->problem;
    struct replay_def *def = &call->def;
    if (def->content_path && !read_content(def->content_path, def->content, problem)) return;
    FILE *in = open_file(call->in, "rb", problem);
    if (!in) return;
    FILE *out = open_file(call->out, "wb", problem);
    if (out) {
        def->in = (struct source){in, read_stream};
        def->out = (struct sink){out, write_stream};
        simctl_replay(host, def);
        fclose(out);
    }
    fclose(in);
}

static void run(struct host *host, struct call *call)
{
    if (!simctl_host_load(host) || !use_table(host)) return;
    if (!call->is_piped) {
        run_files(host, call);
        return;
    }
    simctl_piped_describe(host);
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
#endif
    call->def.in = (struct source){stdin, read_stream};
    if (!call->describes) simctl_piped_replay(host, call->def, (unsigned)call->watchdog_s);
}

static void print_result(struct result *result, bool checked)
{
    if (result->problem.verdict == VERDICT_PASS)
        problem_set(&result->problem, VERDICT_PASS, "%" PRIu64 " ticks %s", result->ticks,
                    checked ? "match" : "are hashed anew");
    /* The message may quote a recording, which must not get to drive a terminal. */
    for (char *at = result->problem.message; *at; at++)
        if (*at < ' ' || *at > '~') *at = '?';
    printf("%s: %s\n", verdict_name(result->problem.verdict), result->problem.message);
    if (result->skip_total > 0)
        printf("%" PRIu64 " parts of the state were not compared\n", result->skip_total);
}

int main(int count, char **words)
{
    static struct result result; /* too large for a small stack */
    struct buffer content = {0};
    struct call call = {.def = {.content = &content, .last_tick = UINT64_MAX}};
    struct host host = {.result = &result};
    bool is_well_formed = count > 0 && parse_call(&call, words + 1);
    if (call.is_piped) setvbuf(stdout, NULL, _IOFBF, 4 * ANSWER_DATA_SIZE);
    if (is_well_formed)
        run(&host, &call);
    else
        problem_set(&result.problem, VERDICT_USAGE, "%s", usage);
    simctl_host_close(&host);
    buffer_free(&content);
    if (!call.is_piped) {
        print_result(&result, !call.def.own_layout);
        return verdict_exit_code(result.problem.verdict);
    }
    simctl_piped_result(&result);
    simctl_answer_begin("done");
    simctl_answer_end();
    return 0;
}
