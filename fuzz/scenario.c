/* The scenario reader, and what then makes inputs and expectations of its script. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/target.h"
#include "scenario/expect.h"
#include "scenario/feed.h"

enum { PAD_SIZE = 16, TICKS = 40, SEATS = 8 };

/* The fields of derelict's input, which the seeds name, and some of other kinds. */
static struct layout make_pad(void)
{
    static const char *const sticks[] = {"move_x", "move_y", "aim_x", "aim_y"};
    struct layout pad = {0};
    layout_add(&pad, "", (struct field){.kind = FIELD_STRUCT, .size = PAD_SIZE});
    for (uint32_t i = 0; i < 4; i++)
        layout_add(&pad, sticks[i], (struct field){.is_signed = true, .offset = i, .size = 1});
    layout_add(&pad, "buttons", (struct field){.offset = 4, .size = 1});
    layout_add(&pad, "mode", (struct field){.offset = 5, .size = 1, .bit_size = 3});
    layout_add_enumerator(&pad, "WALK", 1);
    layout_add_enumerator(&pad, "RUN", 2);
    layout_add(&pad, "zoom", (struct field){.kind = FIELD_FLOAT, .offset = 8, .size = 4});
    layout_add(&pad, "chat",
               (struct field){.kind = FIELD_ARRAY, .offset = 12, .size = 4, .count = 4});
    layout_add(&pad, "", (struct field){.kind = FIELD_CHAR, .size = 1});
    layout_close(&pad, layout_count(&pad) - 2);
    layout_close(&pad, 0);
    return pad;
}

static void play(const struct scenario *scenario, const struct layout *layout, bool is_variable)
{
    static struct differences unmet;
    static const uint8_t state[PAD_SIZE];
    struct problem problem;
    const struct feed_def def = {.scenario = scenario,
                                 .players = SEATS,
                                 .input_size = PAD_SIZE,
                                 .variable_input = is_variable,
                                 .input_layout = is_variable ? &(struct layout){0} : layout};
    struct feed *feed = feed_open(&def, &problem);
    for (uint32_t tick = 0; feed && tick < TICKS; tick++) {
        const simctl_input *inputs = feed_next(feed);
        for (uint32_t seat = 0; seat < SEATS; seat++) REQUIRE(inputs[seat].size <= PAD_SIZE);
    }
    if (feed) feed_free(feed);
    uint64_t checked = 0;
    uint64_t tick = expect_next_tick(scenario, 0);
    unmet.total = unmet.count = 0;
    if (tick != UINT64_MAX)
        expect_check(scenario, tick, (struct view){layout, state}, is_variable, &checked, &unmet,
                     &problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct layout pad;
    static int file = -1;
    static char path[64];
    if (file < 0) {
        pad = make_pad();
        file = memfd_create("scenario", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    struct scenario scenario;
    struct problem problem;
    if (!scenario_read(&scenario, path, &problem)) return 0;
    if (scenario_seats_used(&scenario) <= SEATS) {
        play(&scenario, &pad, false);
        play(&scenario, &pad, true);
    }
    scenario_free(&scenario);
    return 0;
}
