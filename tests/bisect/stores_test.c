/* The watch itself, against instructions that a compiler cannot be made to emit on demand. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "hunt/stores.h"
#include "run/child.h"
#include "support/support.h"

#ifdef __x86_64__

SUITE(stores);

enum { PAGE_SIZE = 4096, MEMORY_SIZE = 4 * PAGE_SIZE };

struct trial {
    void (*act)(uint8_t *memory);
    size_t offset, size; /* of what is watched */
    uint64_t most_faults;
    struct store_log *log;
    uint8_t *memory;
    enum verdict verdict;
};

static void watch_act(void *context, struct watch *watch)
{
    struct trial *trial = context;
    struct store_range range = {trial->memory + trial->offset, trial->size, 0, 0};
    struct stores_def def = {
        .ranges = &range, .range_count = 1, .watch = watch, .most_faults = trial->most_faults};
    if (!stores_begin(trial->log, &def)) return;
    watch_enter(watch, HOOK_TICK);
    trial->act(trial->memory);
    watch_leave(watch);
    stores_end();
}

static struct trial watched(struct trial trial)
{
    static struct run run;
    trial.log = store_log_new();
    trial.memory = shared_memory(MEMORY_SIZE);
    child_run(&(struct child_def){.work = watch_act, .context = &trial, .timeout_s = 600}, &run);
    cr_assert_eq(run.result.problem.verdict, trial.verdict, "%s", run.result.problem.message);
    cr_assert_str_eq(trial.log->failure, "");
    return trial;
}

static void wide_zeros(uint8_t *memory)
{
    __asm__ volatile("pxor %%xmm0, %%xmm0; movups %%xmm0, (%0)" ::"r"(memory) : "xmm0", "memory");
}

Test(stores, a_wide_store_of_the_same_value_is_seen_to_its_last_byte_and_no_further)
{
    struct trial last = watched((struct trial){wide_zeros, 15, 1});
    cr_assert_eq(last.log->count, 1);
    cr_assert_not(last.log->stores[0].changed);
    cr_assert_eq(watched((struct trial){wide_zeros, 16, 4}).log->count, 0);
}

static void add_across_pages(uint8_t *memory)
{
    __asm__ volatile("addq %1, (%0)" ::"r"(memory + PAGE_SIZE - 4), "r"(0x100000001) : "memory");
}

Test(stores, an_update_across_two_pages_happens_once)
{
    for (size_t offset = PAGE_SIZE - 4; offset <= PAGE_SIZE; offset += 4) {
        struct trial trial = watched((struct trial){add_across_pages, offset, 4});
        cr_assert_eq(trial.log->count, 1);
        cr_assert_eq(trial.memory[PAGE_SIZE - 4], 1);
        cr_assert_eq(trial.memory[PAGE_SIZE], 1);
    }
}

static void add_nothing(uint8_t *memory)
{
    __asm__ volatile("addl $0, 8(%0); addl $0, 4(%0)" ::"r"(memory) : "memory");
}

Test(stores, adding_zero_is_a_store)
{
    cr_assert_eq(watched((struct trial){add_nothing, 8, 4}).log->count, 1);
}

static void pop_floats(uint8_t *memory)
{
    __asm__ volatile("fld1; fldz; fstps 4(%0); fstps (%0)" ::"r"(memory) : "memory");
}

Test(stores, a_trial_run_leaves_the_registers_as_they_were)
{
    struct trial trial = watched((struct trial){pop_floats, 0, 8});
    float values[2];
    memcpy(values, trial.memory, sizeof values);
    cr_assert(values[0] == 1 && values[1] == 0);
}

static void fill_thrice(uint8_t *memory)
{
    static volatile size_t sizes[] = {300, 300, MEMORY_SIZE};
    for (volatile int i = 0; i < 3; i++) memset(memory, i == 2 ? 9 : 7, sizes[i]);
}

Test(stores, each_memset_is_one_store)
{
    struct trial trial = watched((struct trial){fill_thrice, 0, MEMORY_SIZE});
    cr_assert_eq(trial.log->count, 3);
    cr_assert_eq(trial.log->stores[0].size, 300);
    cr_assert_not(trial.log->stores[1].changed);
    cr_assert_eq(trial.log->stores[2].size, MEMORY_SIZE);
    for (size_t i = 0; i < MEMORY_SIZE; i++) cr_assert_eq(trial.memory[i], 9);
}

enum { THREADS = 3, ADDITIONS = 100 };

static void *add_often(void *memory)
{
    for (int i = 0; i < ADDITIONS; i++) {
        __atomic_fetch_add((uint32_t *)memory, 1, __ATOMIC_SEQ_CST);
        __atomic_fetch_add((uint32_t *)memory + 1, 1, __ATOMIC_SEQ_CST);
    }
    return NULL;
}

static void add_on_threads(uint8_t *memory)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, add_often, memory);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

Test(stores, no_store_of_any_thread_is_lost)
{
    struct trial trial = watched((struct trial){add_on_threads, 0, 4});
    cr_assert_eq(trial.log->count, THREADS * ADDITIONS);
    for (uint32_t i = 0; i < trial.log->count; i++) {
        uint32_t value = 0;
        memcpy(&value, trial.log->stores[i].after, sizeof value);
        cr_assert_eq(value, i + 1);
        cr_assert_neq(trial.log->stores[i].thread, 0);
    }
}

static void add_alone(uint8_t *memory)
{
    add_often(memory);
}

Test(stores, a_watch_that_gives_up_says_so_and_lets_the_game_finish)
{
    struct trial trial = watched((struct trial){add_alone, 0, 4, .most_faults = 10});
    cr_assert(trial.log->incomplete);
    cr_assert_eq(trial.memory[0], ADDITIONS);
    cr_assert_not(watched((struct trial){add_alone, 0, 4}).log->incomplete);
}

static void write_to_constant(uint8_t *memory)
{
    mprotect(memory + PAGE_SIZE, PAGE_SIZE, PROT_READ);
    *(volatile uint8_t *)(memory + PAGE_SIZE) = 1;
}

Test(stores, a_crash_under_watch_is_still_a_crash)
{
    watched((struct trial){write_to_constant, 0, 4, .verdict = VERDICT_CRASHED});
}

#endif
