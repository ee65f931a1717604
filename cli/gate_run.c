/* Verifies files side by side, each in a worker process. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/gate.h"
#include "format/json.h"
#include "os/files.h"
#include "os/output.h"
#include "run/pool.h"

struct shift {
    const struct arguments *arguments;
    struct report *report;
    struct buffer items;    /* of const struct corpus_item * */
    struct output *answers; /* one a slot */
    /* A result a line. In the heap, they would make each fork slower than the last. */
    struct output results;
    size_t failed;
};

static size_t item_count(const struct shift *shift)
{
    return BUFFER_COUNT(shift->items, void *);
}

static const struct corpus_item *item_of(const struct shift *shift, const struct pool_task *task)
{
    return BUFFER_ITEMS(shift->items, const struct corpus_item *)[task->index];
}

static bool prepare(void *context, const struct pool_task *task, struct problem *problem)
{
    struct shift *shift = context;
    return output_open_scratch(&shift->answers[task->slot], problem);
}

/* A result as one line. Frees it. */
static bool write_result(struct output *output, cJSON *result, struct problem *problem)
{
    struct sink sink = output_sink(output);
    char *text = cJSON_PrintUnformatted(result);
    bool is_written = text ? sink.write(sink.context, text, strlen(text), problem) &&
                                 sink.write(sink.context, "\n", 1, problem)
                           : FAIL_MEMORY(problem);
    cJSON_free(text);
    cJSON_Delete(result);
    return is_written;
}

static cJSON *read_results(const struct shift *shift, struct problem *problem)
{
    struct mapping file = {0};
    cJSON *results = cJSON_CreateArray();
    bool ok = (results || FAIL_MEMORY(problem)) &&
              (item_count(shift) == 0 || mapping_open(&file, shift->results.path, problem));
    const char *text = (const char *)file.data;
    for (size_t i = 0, at = 0; ok && i < item_count(shift); i++) {
        const char *end = at < file.size ? memchr(text + at, '\n', file.size - at) : NULL;
        struct problem fault;
        cJSON *result = end ? json_parse(text + at, (size_t)(end - text) - at, &fault) : NULL;
        ok = cJSON_AddItemToArray(results, result) ||
             FAIL(problem, VERDICT_ERROR, "the results do not read back from their scratch file");
        if (end) at = (size_t)(end - text) + 1;
    }
    mapping_close(&file);
    if (!ok) cJSON_Delete(results);
    return ok ? results : NULL;
}

/* The line is followed by a byte that says whether it passed, so that it is parsed only once. */
static void work(void *context, const struct pool_task *task, struct watch *watch)
{
    struct shift *shift = context;
    struct output *answer = &shift->answers[task->slot];
    cJSON *result = gate_verify_item(shift->arguments, item_of(shift, task));
    uint8_t passed = member_verdict(result) == VERDICT_PASS;
    if (write_result(answer, result, &watch->result.problem))
        output_sink(answer).write(answer, &passed, 1, &watch->result.problem);
}

static bool finish(void *context, const struct pool_task *task, const struct run *run,
                   struct problem *problem)
{
    struct shift *shift = context;
    struct output *answer = &shift->answers[task->slot];
    struct mapping line = {0};
    struct problem fault;
    bool is_answered = pool_worker_ended_well(run, &fault) &&
                       mapping_open(&line, answer->path, &fault) &&
                       (line.size > 1 || FAIL(&fault, VERDICT_ERROR, "its worker gave no result"));
    fault.verdict = VERDICT_ERROR;
    shift->failed += !is_answered || !line.data[line.size - 1];
    bool is_kept =
        is_answered
            ? output_sink(&shift->results).write(&shift->results, line.data, line.size - 1, problem)
            : write_result(&shift->results,
                           gate_result_of_problem(item_of(shift, task)->name, &fault), problem);
    mapping_close(&line);
    output_close(answer);
    return is_kept;
}

static void show(void *context, size_t done, const struct pool_task *running, size_t count)
{
    struct shift *shift = context;
    char status[100] = "";
    (void)running;
    (void)count;
    text_append(status, sizeof status, "verifying: %zu of %zu files done, %zu failed", done,
                item_count(shift), shift->failed);
    progress_line_status(&shift->report->progress, status);
}

cJSON *gate_run(const struct arguments *arguments, const struct corpus *corpus, uint32_t shard,
                struct report *report)
{
    struct problem *problem = report_problem(report);
    uint64_t jobs = core_count();
    double timeout_s = 0;
    if (!argument_number(arguments, "--jobs", 1, POOL_MOST_JOBS, &jobs, problem) ||
        !argument_seconds(arguments, "--timeout", &timeout_s, problem))
        return NULL;
    struct shift shift = {
        .arguments = arguments, .report = report, .answers = calloc(jobs, sizeof(struct output))};
    for (size_t i = 0; i < corpus_count(corpus); i++) {
        const struct corpus_item *item = corpus_item(corpus, i);
        if (item->shard == shard) buffer_append(&shift.items, &item, sizeof(void *));
    }
    /* What games print is dropped, since many at once would be no use to anyone. */
    struct pool_def def = {.count = item_count(&shift),
                           .jobs = (uint32_t)jobs,
                           .context = &shift,
                           .work = work,
                           .quiet = true,
                           .prepare = prepare,
                           .finish = finish,
                           .show = show};
    progress_line_start(&report->progress);
    bool done = ((shift.answers && !shift.items.failed) || FAIL_MEMORY(problem)) &&
                output_open_scratch(&shift.results, problem) && pool_run(&def, problem);
    cJSON *results = done ? read_results(&shift, problem) : NULL;
    output_close(&shift.results);
    for (size_t i = 0; shift.answers && i < jobs; i++) output_close(&shift.answers[i]);
    free(shift.answers);
    buffer_free(&shift.items);
    return results;
}
