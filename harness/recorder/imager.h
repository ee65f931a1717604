/* Makes and hashes a live state's image, in the form and layout of a given recording. */
#ifndef RECORDER_IMAGER_H
#define RECORDER_IMAGER_H

#include "recorder/result.h"
#include "recorder/subject.h"
#include "state/convert.h"
#include "state/described.h"
#include "state/described_shortcut.h"
#include "state/flat.h"
#include "state/refresh.h"
#include "state/stencil.h"

struct imager {
    struct subject subject;
    const struct header *header; /* the recording's */
    struct result *result;

    const uint8_t *image; /* the latest */
    size_t size;
    uint64_t hash;
    bool has_misfit;
    struct misfit misfit;
    bool has_values; /* something has been hashed */

    struct flat flat; /* of the recording's layout */
    struct flat own;  /* of this build's, where that is another */
    bool converts;
    struct converter converter;
    struct described *described;
    struct described_shortcut described_shortcut;
    struct stencil stencil;
    uint32_t plain_rest_ticks, stencil_rest_ticks;
    struct refresh refresh;
    struct buffer writes;          /* of struct byte_range */
    struct buffer outside, listed; /* of bool, by field: a pointer that has led outside */
    struct buffer portable, bytes, blocks;
};

/* These return false with the result's verdict set. `leave_out_new` is for described states. */
bool imager_open(struct imager *imager, struct subject subject, const struct header *header,
                 bool leave_out_new, struct result *result);

/* `expected` may be NULL. Knowing it saves work, and never changes the hash; but where the hash is
 * that one, `image` may then be NULL. */
bool imager_take(struct imager *imager, uint64_t tick, const uint64_t *expected);

/* This build's value where the latest image has a misfit. */
struct value imager_misfit_value(const struct imager *imager);

/* Names the bytes of an image. The layout is the caller's to free. */
bool image_layout(const struct header *header, const uint8_t *image, size_t size,
                  struct layout *layout, struct problem *problem);

void imager_free(struct imager *imager);

#endif
