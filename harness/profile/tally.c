#include "profile/tally.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_TIMES = 1024 };

static size_t block_count(uint64_t at, uint64_t total)
{
    return total - at < BLOCK_TIMES ? (size_t)(total - at) : BLOCK_TIMES;
}

static bool read_block(const struct output *file, uint64_t at, struct times *block, size_t count,
                       struct problem *problem)
{
    size_t size = count * sizeof *block;
    return pread(file->file, block, size, (off_t)(at * sizeof *block)) == (ssize_t)size ||
           FAIL(problem, VERDICT_ERROR,
                "a run's times do not read back; the recording must not change meanwhile, nor the "
                "game close files that it did not open");
}

static bool write_block(const struct output *file, uint64_t at, const struct times *block,
                        size_t count, struct problem *problem)
{
    size_t size = count * sizeof *block;
    errno = ENOSPC;
    return pwrite(file->file, block, size, (off_t)(at * sizeof *block)) == (ssize_t)size ||
           FAIL(problem, VERDICT_ERROR,
                "cannot write a scratch file: %s; TMPDIR says where they go", strerror(errno));
}

bool tally_run(const struct profile *profile, struct build_profile *build, uint32_t round,
               const struct output *times, const struct output *best, struct problem *problem)
{
    struct times now[BLOCK_TIMES];
    struct times before[BLOCK_TIMES];
    uint64_t total_ns = 0;
    for (uint64_t at = 0; at < profile->ticks; at += BLOCK_TIMES) {
        size_t count = block_count(at, profile->ticks);
        if (!read_block(times, at, now, count, problem) ||
            !read_block(round == 0 ? times : best, at, before, count, problem))
            return false;
        for (size_t i = 0; i < count; i++) {
            spread_add(&build->as_run, now[i].first_ns);
            build->over_budget_as_run += now[i].first_ns > profile->budget_ns;
            total_ns += now[i].first_ns;
            now[i] = times_lowest(now[i], before[i]);
        }
        if (!write_block(best, at, now, count, problem)) return false;
    }
    build->run_means_ns[round] = (double)total_ns / (double)profile->ticks;
    return true;
}

static void rank_tick(struct build_profile *build, struct slow_tick tick)
{
    uint32_t at = build->slowest_count;
    if (at < SLOWEST_KEPT) build->slowest_count++;
    for (; at > 0 && build->slowest[at - 1].ns < tick.ns; at--)
        if (at < SLOWEST_KEPT) build->slowest[at] = build->slowest[at - 1];
    if (at < SLOWEST_KEPT) build->slowest[at] = tick;
}

bool tally_best(const struct profile *profile, struct build_profile *build,
                const struct output *best, struct problem *problem)
{
    struct times block[BLOCK_TIMES];
    for (uint64_t at = 0; at < profile->ticks; at += BLOCK_TIMES) {
        size_t count = block_count(at, profile->ticks);
        if (!read_block(best, at, block, count, problem)) return false;
        for (size_t i = 0; i < count; i++) {
            uint64_t ns = block[i].first_ns;
            struct course_slice *slice = &build->course[(at + i) * COURSE_SLICES / profile->ticks];
            spread_add(&build->tick, ns);
            spread_add(&build->hash, block[i].second_ns);
            build->over_budget += ns > profile->budget_ns;
            rank_tick(build, (struct slow_tick){profile->first_tick + at + i, ns});
            slice->count++;
            slice->total_ns += ns;
            if (ns > slice->most_ns) slice->most_ns = ns;
        }
    }
    return true;
}

bool tally_snapshots(struct build_profile *build, const struct lap_facts *facts,
                     const struct output *times, struct problem *problem)
{
    struct times block[BLOCK_TIMES];
    off_t size = lseek(times->file, 0, SEEK_END);
    size_t count = block_count(0, size > 0 ? (uint64_t)size / sizeof *block : 0);
    if (!read_block(times, 0, block, count, problem)) return false;
    for (size_t i = 0; i < count; i++) {
        spread_add(&build->save, block[i].first_ns);
        if (facts->can_load) spread_add(&build->load, block[i].second_ns);
    }
    build->snapshot_bytes = facts->snapshot_bytes;
    return true;
}
