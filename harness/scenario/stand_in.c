#include "scenario/stand_in.h"

#include <string.h>

#include "base/random.h"
#include "scenario/input_roll.h"

enum {
    TRIES = 64,         /* for each move, at an input that the game accepts */
    FIRST_TRIES = 4096, /* while it has no accepted input to fall back on */
    LONGEST_COMMAND = 16
};

struct stand_in stand_in_start(const struct feed_def *def, uint64_t random, uint8_t *held)
{
    input_rest(def->input_layout, held);
    return (struct stand_in){.def = def, .random = random, .held = held};
}

/* A tap, a press or a long hold. */
static uint32_t roll_wait_ticks(uint64_t *random)
{
    uint64_t percent = random_below(random, 100);
    if (percent < 35) return 3 + (uint32_t)random_below(random, 5);
    if (percent < 90) return 8 + (uint32_t)random_below(random, 22);
    return 30 + (uint32_t)random_below(random, 90);
}

static bool is_accepted(const struct feed_def *def, const uint8_t *input, uint32_t size)
{
    return !def->accepts || def->accepts(def->context, input, size);
}

/* Changes what it holds, if it finds a change that the game accepts. */
static void move_hands(struct stand_in *stand_in, uint8_t *scratch)
{
    const struct feed_def *def = stand_in->def;
    uint32_t tries = stand_in->was_accepted ? TRIES : FIRST_TRIES;
    for (uint32_t attempt = 0; attempt < tries; attempt++) {
        /* A strict game may take only a few changes at once, or only several together. */
        static const uint8_t one_in[] = {2, 2, 4, 1, 8, 2, 16, 64};
        memcpy(scratch, stand_in->held, def->input_size);
        input_roll(def->input_layout, def->input_size, one_in[attempt % sizeof one_in],
                   &stand_in->random, scratch);
        bool same = memcmp(scratch, stand_in->held, def->input_size) == 0;
        if ((same && stand_in->was_accepted) || !is_accepted(def, scratch, def->input_size))
            continue;
        memcpy(stand_in->held, scratch, def->input_size);
        stand_in->was_accepted = true;
        return;
    }
}

/* Returns its size, or 0 if it finds none that the game accepts. */
static uint32_t give_command(struct stand_in *stand_in, uint8_t *input)
{
    const struct feed_def *def = stand_in->def;
    uint32_t longest = def->input_size < LONGEST_COMMAND ? def->input_size : LONGEST_COMMAND;
    bool typed = layout_count(def->input_layout) > 0;
    for (uint32_t attempt = 0; attempt < TRIES; attempt++) {
        uint32_t size = 1 + (uint32_t)random_below(&stand_in->random, longest);
        if (typed && attempt % 2 == 0) size = def->input_size;
        input_roll(def->input_layout, size, 1, &stand_in->random, input);
        if (typed) memset(input + size, 0, def->input_size - size);
        if (is_accepted(def, input, size)) return size;
        memset(input, 0, size);
    }
    return 0;
}

uint32_t stand_in_next(struct stand_in *stand_in, uint8_t *input)
{
    const struct feed_def *def = stand_in->def;
    if (def->input_size == 0) return 0;
    bool moves = stand_in->wait_ticks == 0;
    if (moves) stand_in->wait_ticks = roll_wait_ticks(&stand_in->random);
    stand_in->wait_ticks--;

    if (def->variable_input) return moves ? give_command(stand_in, input) : 0;
    if (moves) move_hands(stand_in, input);
    memcpy(input, stand_in->held, def->input_size);
    return def->input_size;
}
