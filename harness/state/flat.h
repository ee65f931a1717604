/* Takes out of a flat struct all that may differ between two equal states.
 *
 * A *portable* state has no addresses, since each pointer holds one of the numbers below, and zeros
 * in each empty optional. Its *image*, which is what gets hashed, also has zeros for padding and
 * ignored fields, and one NaN for all. */
#ifndef STATE_FLAT_H
#define STATE_FLAT_H

#include "state/byte_range.h"
#include "state/layout.h"

enum {
    POINTER_NULL,
    POINTER_OUTSIDE,
    POINTER_INSIDE /* plus the offset that it points to */
};

/* The work that one layout needs, found once. */
struct flat {
    uint32_t size;
    bool big_endian;
    uint8_t *mask;           /* the bits that are hashed; NULL if all are */
    bool *hashed;            /* for each field: is any of it, anywhere, in the mask? */
    struct buffer floats;    /* of struct flat_run */
    struct buffer pointers;  /* of struct flat_run */
    struct buffer optionals; /* of struct flat_run: their values, each with its flag after it */
    struct buffer ignored_in_unions; /* of uint32_t: fields whose bytes other members share */
    bool has_values;                 /* something besides pointers is hashed */
    uint32_t union_pointer;          /* a hashed pointer that counts as a union's bytes, or 0 */
    uint32_t reach;                  /* the size of the largest float, pointer or optional */
};

/* Scalars of one field, evenly spaced. */
struct flat_run {
    uint32_t field, size;
    uint32_t offset, count, stride;
};

/* `ignore` is a comma-separated list of patterns; one that names nothing is VERDICT_UNUSABLE. */
bool flat_init(struct flat *flat, const struct layout *layout, const char *ignore,
               struct problem *problem);
void flat_free(struct flat *flat);

/* Is the struct always its own image? */
bool flat_is_plain(const struct flat *flat);

/* Makes `copy`, a copy of this machine's `state`, portable. Returns false if a pointer leads
 * outside the state, so that the copy cannot be loaded in another process. */
bool flat_detach(const struct flat *flat, const void *state, uint8_t *copy);

/* The same, and sets outside[field] for each field that has such a pointer. */
bool flat_detach_marking(const struct flat *flat, const void *state, uint8_t *copy, bool *outside);

/* Turns a portable state, copied to where it will live, back into a live one. */
void flat_attach(const struct flat *flat, void *state);

/* After a live state was copied from `old_address`, moves its pointers into itself along. */
void flat_relocate(const struct flat *flat, void *state, uintptr_t old_address);

/* Copies only the bits that are hashed, for `size` bytes from `offset`. There must be a mask. */
void flat_mask(const struct flat *flat, const uint8_t *from, uint8_t *to, size_t offset,
               size_t size);

/* Zeros the value of each empty optional. */
void flat_clear_optionals(const struct flat *flat, uint8_t *bytes);

/* Makes a portable state's image. `image` may be `portable`. */
void flat_image(const struct flat *flat, const uint8_t *portable, uint8_t *image);

/* Makes the image of a range of a live state, in `part`. A field that the range cuts comes out
 * wrong. Marks `outside` as above, and returns false if it did. */
bool flat_image_part(const struct flat *flat, const uint8_t *state, struct byte_range range,
                     uint8_t *part, bool *outside);

#endif
