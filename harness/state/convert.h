/* Turns portable bytes in one layout into the same values in another, matching fields by name. */
#ifndef STATE_CONVERT_H
#define STATE_CONVERT_H

#include "state/layout.h"

struct converter {
    const struct layout *from, *to;
    struct buffer steps;
    uint32_t *partner;       /* for each field of `from`, its match in `to`, or 0 */
    struct buffer only_from; /* of uint32_t: the outermost fields that have no match */
    struct buffer only_to;
    bool prefers_array_end; /* for a pointer that is also the start of the next field */
};

/* A value that its field in `to` cannot hold. */
struct misfit {
    uint32_t from_field, from_offset;
    uint32_t to_field, to_offset;
};

/* `wanted` says which fields of `to` matter; NULL means all. The layouts must outlive it. It fails
 * on a union whose bytes would move differently for different members. */
bool converter_init(struct converter *converter, const struct layout *from, const struct layout *to,
                    const bool *wanted, struct problem *problem);
void converter_free(struct converter *converter);

/* Sets the matched fields, and leaves the rest of `to` as it is. Returns false, with the first
 * misfit, if there is one; its field then holds what of it fits. */
bool converter_run(const struct converter *converter, const uint8_t *from, uint8_t *to,
                   struct misfit *misfit);

/* Names the unmatched field only_from[which] or only_to[which]. */
void converter_name_unmatched(const struct converter *converter, bool in_from, size_t which,
                              char *name, size_t capacity);

#endif
