/* What convert_plan.c works out once for two layouts, and convert.c then does for each state. */
#ifndef STATE_CONVERT_STEP_H
#define STATE_CONVERT_STEP_H

#include "state/convert.h"

enum step_kind {
    STEP_COPY,
    STEP_BITS,   /* an integer, or whatever is in a union */
    STEP_VALUE,  /* a scalar by its meaning: an enumerator, a float, a pointer */
    STEP_REPEAT, /* the steps up to `end`, for each element of an array */
};

/* Offsets count from the start of the innermost repeated element, or of the root. */
struct step {
    enum step_kind kind;
    uint32_t from_field, to_field;
    uint32_t from_offset, to_offset;
    uint32_t size; /* bytes to copy, or elements to repeat */
    uint32_t end;
};

static inline struct step *step_at(const struct converter *converter, size_t index)
{
    return BUFFER_ITEMS(converter->steps, struct step) + index;
}

static inline uint32_t step_count(const struct converter *converter)
{
    return (uint32_t)BUFFER_COUNT(converter->steps, struct step);
}

/* Nothing says which member of a union is live, so all must move its bytes alike. That holds if,
 * on random bytes, no member's steps undo another's. */
bool union_is_consistent(const struct converter *converter, struct step whole, uint32_t first,
                         bool *consistent);

#endif
