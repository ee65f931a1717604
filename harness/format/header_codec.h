/* A header as the payload of a recording's first chunk: a series of numbered facts. */
#ifndef FORMAT_HEADER_CODEC_H
#define FORMAT_HEADER_CODEC_H

#include "format/header.h"

/* Validates the header, and appends it to `out`. */
bool header_encode(const struct header *header, struct buffer *out, struct problem *problem);

/* Fills a zeroed header, and validates it. The header needs freeing on failure too. */
bool header_decode(const struct buffer *payload, struct header *header, struct problem *problem);

#endif
