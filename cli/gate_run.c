/* Verifies files side by side, each in a worker process. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/gate.h"
#include "format/json.h"
#include "run/output.h"

enum { MOST_JOBS = 1024 };

struct worker {
    const struct arguments *arguments;
    const struct corpus_item *item;
    struct output answer;
};

static void work(void *context, struct watch *watch)
{
    struct worker *worker = context;
    struct sink sink = output_sink(&worker->answer);
    cJSON *result = gate_verify_item(worker->arguments, worker->item);
    char *text = cJSON_PrintUnformatted(result);
    if (text) sink.write(sink.context, text, strlen(text), &watch->result.problem);
    cJSON_free(text);
    cJSON_Delete(result);
}

/* What games print is dropped, since many at once would be no use to anyone. */
static bool start(struct worker *worker, struct child *child, struct problem *problem)
{
    if (!output_open_scratch(&worker->answer, problem)) return false;
    if (child_start(child, &(struct child_def){.work = work, .context = worker, .quiet = true},
                    problem))
        return true;
    output_close(&worker->answer);
    return false;
}

static cJSON *finish(struct worker *worker, struct child *child, struct run *run)
{
    struct problem *problem = &run->result.problem;
    child_finish(child, run);
    cJSON *result =
        problem->verdict == VERDICT_PASS ? json_read_file(worker->answer.path, problem) : NULL;
    output_close(&worker->answer);
    if (result) return result;
    problem_set(problem, VERDICT_ERROR, "simctl's worker failed: %s", problem->message);
    return gate_result_of_problem(worker->item->name, problem);
}

struct pool {
    size_t size, running;
    struct worker *workers;
    struct child *children;
    struct run *run; /* scratch space */
    cJSON *results;
    size_t done, failed, total;
};

static void collect(struct pool *pool, cJSON *result)
{
    pool->done++;
    pool->failed += member_verdict(result) != VERDICT_PASS;
    cJSON_AddItemToArray(pool->results, result);
}

static void await_one(struct pool *pool, struct report *report)
{
    struct child *ended = NULL;
    do {
        char status[100] = "";
        text_append(status, sizeof status, "verifying: %zu of %zu files done, %zu failed",
                    pool->done, pool->total, pool->failed);
        progress_line_status(&report->progress, status);
    } while (!(ended = children_wait(pool->children, pool->size, 0.1)));
    collect(pool, finish(&pool->workers[ended - pool->children], ended, pool->run));
    pool->running--;
}

static void run_pool(struct pool *pool, const struct arguments *arguments,
                     const struct corpus *corpus, uint32_t shard, struct report *report)
{
    for (size_t i = 0; i < corpus_count(corpus); i++)
        pool->total += corpus_item(corpus, i)->shard == shard;
    progress_line_start(&report->progress);
    for (size_t i = 0; i < corpus_count(corpus); i++) {
        const struct corpus_item *item = corpus_item(corpus, i);
        struct problem problem;
        size_t slot = 0;
        if (item->shard != shard) continue;
        if (pool->running == pool->size) await_one(pool, report);
        while (pool->children[slot].pid > 0) slot++;
        pool->workers[slot] = (struct worker){.arguments = arguments, .item = item};
        if (start(&pool->workers[slot], &pool->children[slot], &problem))
            pool->running++;
        else
            collect(pool, gate_result_of_problem(item->name, &problem));
    }
    while (pool->running > 0) await_one(pool, report);
}

cJSON *gate_run(const struct arguments *arguments, const struct corpus *corpus, uint32_t shard,
                struct report *report)
{
    uint64_t jobs = core_count();
    double timeout_s = 0;
    if (!argument_number(arguments, "--jobs", 1, MOST_JOBS, &jobs, report_problem(report)) ||
        !argument_seconds(arguments, "--timeout", &timeout_s, report_problem(report)))
        return NULL;
    struct pool pool = {.size = jobs,
                        .workers = calloc(jobs, sizeof(struct worker)),
                        .children = calloc(jobs, sizeof(struct child)),
                        .run = malloc(sizeof(struct run))};
    if (pool.workers && pool.children && pool.run && (pool.results = cJSON_CreateArray()) != NULL)
        run_pool(&pool, arguments, corpus, shard, report);
    else
        problem_set(report_problem(report), VERDICT_ERROR, "out of memory");
    free(pool.workers);
    free(pool.children);
    free(pool.run);
    return pool.results;
}
