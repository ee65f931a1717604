/* What must never change a hash. Each test also shows that the thing it varies really varied. */
#include "stage.h"

#include <sys/wait.h>
#include <unistd.h>

SUITE(belt_sameness);

static void assert_in_step(struct stage **stages, size_t count, uint32_t ticks)
{
    for (uint32_t tick = 0; tick < ticks; tick++) {
        for (size_t i = 0; i < count; i++) stage_run(stages[i], 1);
        for (size_t i = 1; i < count; i++)
            if (stage_hash(stages[i]) != stage_hash(stages[0]))
                cr_assert_fail("%s differs at tick %u", stages[i]->match.params,
                               stages[i]->game.tick);
    }
}

static void close_all(struct stage **stages, size_t count)
{
    for (size_t i = 0; i < count; i++) stage_close(stages[i]);
}

Test(belt_sameness, any_number_of_threads)
{
    static const uint32_t threads[] = {1, 2, 3, 16};
    struct stage *stages[4];
    for (size_t i = 0; i < 4; i++) {
        stages[i] = stage_open("", format("{\"threads\": %u}", threads[i]), 4);
        cr_assert_eq(stages[i]->game.jobs.worker_count, threads[i] - 1);
        cr_assert_eq(stages[i]->game.models.has_loader, threads[i] > 1);
    }
    assert_in_step(stages, 4, (uint32_t)soak_count(60, 3000));
    const struct belt *game = &stages[0]->game;
    cr_assert(game->asteroids.table.count >= 2400 && game->asteroids.table.count <= 2448);
    cr_assert_eq(game->ships.body.table.count, 60);
    cr_assert_geq(game->shots.table.count, 3900);
    close_all(stages, 4);
}

Test(belt_sameness, compaction_at_any_pace)
{
    struct stage *stages[] = {
        stage_open(melee, "{\"threads\": 1, \"ships\": 40, \"compact_words\": 0}", 2),
        stage_open(melee, "{\"threads\": 1, \"ships\": 40, \"compact_words\": 8}", 2),
        stage_open(melee, "{\"threads\": 1, \"ships\": 40, \"compact_words\": 100000}", 2)};
    uint32_t ticks_apart = 0;
    for (uint32_t tick = 0; tick < soak_count(1000, 5000); tick++) {
        assert_in_step(stages, 3, 1);
        const void *places[3];
        for (size_t i = 0; i < 3; i++) places[i] = &stages[i]->game.heap.slots[0];
        ticks_apart += memcmp(places[0], places[1], sizeof stages[0]->game.heap.slots) != 0 &&
                       memcmp(places[1], places[2], sizeof stages[0]->game.heap.slots) != 0;
    }
    cr_assert_gt(ticks_apart, 100, "%u", ticks_apart);
    cr_assert_gt(stages[0]->game.heap.moved, 0, "the heap never filled up");
    cr_assert_eq(stages[2]->game.heap.top, stages[2]->game.heap.live);
    close_all(stages, 3);
}

Test(belt_sameness, loads_that_are_early_late_or_never_made)
{
    struct stage *stages[] = {stage_open(melee, "{\"threads\": 1}", 2), stage_open(melee, "{}", 2),
                              stage_open(melee, "{\"load_delay_us\": 30000}", 2)};
    const struct resources *never = &stages[0]->game.models;
    const struct resources *early = &stages[1]->game.models;
    while (early->served != early->requested) usleep(100);
    uint32_t at_start = never->loads_in_tick;
    for (uint32_t tick = 0; tick < soak_count(250, 3000); tick++) {
        assert_in_step(stages, 3, 1);
        while (early->served != early->requested) usleep(100);
    }
    cr_assert_gt(never->loads_in_tick, at_start + 10, "%u", never->loads_in_tick - at_start);
    cr_assert_eq(never->loads_in_background, 0);
    cr_assert_gt(early->loads_in_background, 10);
    cr_assert_lt(early->loads_in_tick, never->loads_in_tick - 10);
    close_all(stages, 3);
}

Test(belt_sameness, a_snapshot_loaded_into_a_state_with_another_past)
{
    struct stage *stages[] = {stage_open(melee, "{\"threads\": 1}", 2), stage_open(melee, "{}", 2)};
    for (uint32_t round = 0; round < 4; round++) {
        stages[1]->absent[1] = true;
        stage_run(stages[1], round % 2 ? 5 : 60);
        stages[1]->absent[1] = false;
        stage_run(stages[0], 23);
        struct buffer saved = stage_save(stages[0]);
        belt_sim()->load(&stages[1]->match, &stages[1]->game, saved.data, saved.size);
        cr_assert_str_empty(stages[1]->failure);
        assert_in_step(stages, 2, 45);
        buffer_free(&saved);
    }
    close_all(stages, 2);
}

Test(belt_sameness, a_fork_plays_on_and_ends_without_the_threads)
{
    struct stage *stage = stage_open(melee, "{\"threads\": 4}", 2);
    int ends[2];
    stage_run(stage, 30);
    cr_assert_eq(pipe(ends), 0);
    pid_t child = fork();
    stage_run(stage, 100);
    uint64_t hash = stage_hash(stage);
    stage_close(stage);
    if (child == 0) _exit(write(ends[1], &hash, sizeof hash) != sizeof hash);
    close(ends[1]);
    uint64_t forks = 0;
    cr_assert_eq(read(ends[0], &forks, sizeof forks), sizeof forks);
    cr_assert_eq(forks, hash);
    waitpid(child, NULL, 0);
}
