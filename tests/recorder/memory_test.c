/* Memory runs out at each of the recorder's allocations in turn. The game goes on, the status says
 * so, and no file passes for more than it holds. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "support/taped.h"

SUITE(recorder_memory);

enum { TICKS = 130, MOST_FILES = 1024 };

struct sweep {
    const char *arguments;
    uint64_t seen[MOST_FILES]; /* most runs leave a file that another has left */
    size_t seen_count;
    uint64_t refusals;
};

static bool is_new_file(struct sweep *sweep, bool is_whole)
{
    struct buffer bytes = read_file("b.simrec");
    uint64_t hash = hash_bytes_seeded(bytes.data, bytes.size, is_whole);
    for (size_t i = 0; i < sweep->seen_count; i++)
        if (sweep->seen[i] == hash) return false;
    if (sweep->seen_count < MOST_FILES) sweep->seen[sweep->seen_count++] = hash;
    return true;
}

static void run_denied(struct sweep *sweep, uint64_t allocation, bool denies_all)
{
    const char *call =
        format("%s deny=%" PRIu64 " deny_all=%d", sweep->arguments, allocation, denies_all);
    unlink("b.simrec");
    struct outcome run = shell("exec '%s' %s", taped_program(), call);
    cr_assert_eq(run.status, 0, "%s: %d %s", call, run.status, run.err);
    bool is_whole = strstr(run.out, format("\"status\": %d,", SIMCTL_RECORDER_OK));
    bool is_told = strstr(run.out, format("\"status\": %d,", SIMCTL_RECORDER_NO_MEMORY)) ||
                   strstr(run.err, "cannot start a thread");
    cr_assert(is_whole || is_told, "%s: %s%s", call, run.out, run.err);
    sweep->refusals += !is_whole;
    cr_assert_neq(access("b.simrec.next", F_OK), 0, "%s", call);
    if (!is_whole && access("b.simrec", F_OK) != 0) return;
    if (!is_new_file(sweep, is_whole)) return;
    struct outcome replay = taped_replay("b.simrec --content cave.txt");
    const char *verdict = member(replay, "verdict");
    if (is_whole)
        cr_assert_str_eq(verdict, "pass", "%s: %s", call, replay.out);
    else
        cr_assert(strcmp(verdict, "truncated") == 0 || strstr(replay.out, "the file is empty"),
                  "%s: %s", call, replay.out);
}

static void deny_each_allocation(const char *arguments)
{
    struct sweep sweep = {.arguments = arguments};
    write_text("cave.txt", "rocks");
    uint64_t count = number_of(taped(SIMCTL_RECORDER_OK, "%s", arguments), "allocations");
    for (uint64_t allocation = 1; allocation <= count; allocation += soak_count(5, 1)) {
        run_denied(&sweep, allocation, false);
        if (allocation % soak_count(4, 1) == 0) run_denied(&sweep, allocation, true);
    }
    cr_assert_gt(sweep.refusals, 0, "%s", arguments);
}

Test(recorder_memory, runs_out_while_a_match_is_recorded)
{
    const int flags = SIMCTL_RECORDER_GUARD | SIMCTL_RECORDER_EMBED_CONTENT;
    deny_each_allocation(
        format("path=b.simrec ticks=%d held=2 content=rocks flags=%d", TICKS, flags));
    setenv("FORM", "described", 1);
    deny_each_allocation(format(
        "path=b.simrec ticks=%d held=2 content=rocks rollback=3 keep=1 note=9 fact=20 desync=70",
        TICKS));
}

Test(recorder_memory, runs_out_while_a_file_is_played)
{
    static const char *const forms[] = {"flat", "described"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        setenv("FORM", forms[i], 1);
        taped(SIMCTL_RECORDER_OK, "path=a.simrec ticks=%d from=%d content=rocks flags=%d", TICKS,
              i ? 10 : 0, SIMCTL_RECORDER_EMBED_CONTENT);
        deny_each_allocation(format("play=a.simrec path=b.simrec ticks=%d", TICKS));
    }
}
