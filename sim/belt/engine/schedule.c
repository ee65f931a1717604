#include "schedule.h"

#include <simctl/zones.h>

void schedule_subsystem(struct schedule *schedule, const struct subsystem_def *def, void *view)
{
    assert(schedule->subsystem_count < MAX_SUBSYSTEMS);
    schedule->subsystems[schedule->subsystem_count].def = def;
    schedule->subsystems[schedule->subsystem_count++].view = view;
}

void schedule_system(struct schedule *schedule, const struct system_def *def, const void *view,
                     struct table *table)
{
    uint32_t end = def->rows_per_job ? table->count : table->def->capacity;
    uint32_t step = def->rows_per_job ? def->rows_per_job : end;
    for (uint32_t first = 0; first < end; first += step) {
        struct system_job job = {.def = def, .view = view};
        job.rows = table_plan_copy(table, def->reads | def->writes, first, step, schedule->arena);
        job.out = changes_open(&schedule->changes, step * def->changes_per_row, schedule->arena);
        schedule->jobs[schedule->job_count++] = job;
    }
}

static void fill_view(void *context, uint32_t index)
{
    const struct schedule *schedule = context;
    const struct subsystem_def *def = schedule->subsystems[index].def;
    SIMCTL_ZONE(def->name);
    SIMCTL_ZONE("copy");
    def->fill_view(schedule->subsystems[index].view);
}

static void run_job(void *context, uint32_t index)
{
    struct schedule *schedule = context;
    const struct system_job *job = &schedule->jobs[index];
    const struct system_def *def = job->def;
    SIMCTL_ZONE(def->subsystem);
    SIMCTL_ZONE(def->name);
    table_fetch(job->rows);
    def->run(job->view, job->rows, job->out);
    changes_close(&schedule->changes, job->out, job->rows, def->writes, def->rows_per_job == 0);
}

void schedule_run(struct schedule *schedule, struct jobs *jobs)
{
    jobs_run(jobs, fill_view, schedule, schedule->subsystem_count);
    jobs_run(jobs, run_job, schedule, schedule->job_count);
}
