/* A layout as bytes, as a recording's header holds it. */
#ifndef FORMAT_LAYOUT_CODEC_H
#define FORMAT_LAYOUT_CODEC_H

#include "base/bytes.h"
#include "state/layout.h"

/* Appends to `out`; check out->failed. */
void layout_encode(const struct layout *layout, struct buffer *out);

/* Reads one layout, and validates it. On failure nothing needs freeing. */
bool layout_decode(struct cursor *cursor, struct layout *layout, struct problem *problem);

#endif
