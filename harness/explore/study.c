#include "explore/study.h"

#include <stdlib.h>
#include <string.h>

enum { SETTLING_TICKS = 60 };
enum { RESTLESS_CHANGES = 3, CEASELESS_TICKS = 100, LONGEST_ECHOED = 64, SETTLED_ECHO_SCORE = 64 };

/* What one slot did. */
struct course {
    uint64_t idle, lively; /* a hash of when it changed, and to what */
    uint32_t idle_changes;
};

static size_t course_count(const struct study *study)
{
    return BUFFER_COUNT(study->courses, struct course);
}

void study_begin(struct study *study, bool hands_on)
{
    study->hands_on = hands_on;
    study->ticks = 0;
    if (!hands_on) study->courses.size = 0;
    for (size_t i = 0; i < course_count(study); i++)
        BUFFER_ITEMS(study->courses, struct course)[i].lively = 0;
}

/* Is the value, in as few bytes as hold it, somewhere in the input? */
static bool is_in_input(struct reading value, const struct slot *slot, const simctl_input *inputs,
                        uint32_t players)
{
    uint32_t size = slot->size;
    if (!slot->is_float && value.number >= INT16_MIN && value.number <= UINT16_MAX)
        size = value.number >= INT8_MIN && value.number <= UINT8_MAX ? 1 : 2;
    for (uint32_t seat = 0; seat < players; seat++) {
        uint32_t length = inputs[seat].size < LONGEST_ECHOED ? inputs[seat].size : LONGEST_ECHOED;
        if (memmem(inputs[seat].data, length, &value.bits, size)) return true;
    }
    return false;
}

bool study_tick(struct study *study, struct novelty *novelty, const simctl_input *inputs,
                uint32_t players)
{
    size_t missing = BUFFER_COUNT(novelty->sight.slots, struct slot) - course_count(study);
    if (!buffer_append_zeros(&study->courses, missing * sizeof(struct course))) return false;
    study->ticks++;
    novelty->archive->studied_ticks += study->hands_on;
    bool is_settled = !study->hands_on && study->ticks > SETTLING_TICKS;
    novelty->archive->idle_ticks += is_settled;
    const struct change *changes = BUFFER_ITEMS(novelty->changes, struct change);
    for (size_t i = 0; i < BUFFER_COUNT(novelty->changes, struct change); i++) {
        const struct change *change = &changes[i];
        struct course *course = BUFFER_ITEMS(study->courses, struct course) + change->slot;
        struct trait *trait = plan_watched(&novelty->plan, change->slot)->trait;
        uint64_t event = key_of(change->after.bits, study->ticks);
        if (!study->hands_on) {
            course->idle += event;
            course->idle_changes++;
            if (!trait) continue;
            trait->idle_changes += is_settled;
            trait->flags |=
                change->after.number > change->before.number ? TRAIT_RISES : TRAIT_FALLS;
        } else if (trait) {
            const struct slot *slot =
                BUFFER_ITEMS(novelty->sight.slots, struct slot) + change->slot;
            course->lively += event;
            trait->lively_changes++;
            /* Small numbers are in any input by chance. */
            if (llabs(trait->echo_score) < SETTLED_ECHO_SCORE && change->after.bits + 16 > 32)
                trait->echo_score += is_in_input(change->after, slot, inputs, players) ? 1 : -8;
        }
    }
    return true;
}

void study_end(struct study *study, struct novelty *novelty)
{
    if (!study->hands_on) study->idle_ticks = study->ticks;
    for (uint32_t i = 0; i < course_count(study); i++) {
        const struct course *course = BUFFER_ITEMS(study->courses, struct course) + i;
        struct trait *trait = plan_watched(&novelty->plan, i)->trait;
        if (!trait) continue;
        if (course->idle_changes >= RESTLESS_CHANGES) trait->flags |= TRAIT_RESTLESS;
        if (course->idle_changes >= CEASELESS_TICKS &&
            course->idle_changes >= study->idle_ticks - study->idle_ticks / 16)
            trait->flags |= TRAIT_CEASELESS;
        if (study->hands_on && study->ticks == study->idle_ticks && course->lively != course->idle)
            trait->flags |= TRAIT_STEERED;
    }
}

void study_free(struct study *study)
{
    buffer_free(&study->courses);
}
