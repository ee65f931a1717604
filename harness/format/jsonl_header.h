/* The text form's first line: the header, with its layouts as trees. */
#ifndef FORMAT_JSONL_HEADER_H
#define FORMAT_JSONL_HEADER_H

#include "format/header.h"
#include "format/jsonl_value.h"

#define JSONL_VERSION_KEY "simrec"

void jsonl_put_header(struct json_builder *builder, cJSON *line, const struct header *header);

/* Fills a zeroed header from check->root, and validates it. It needs freeing on failure too. */
bool jsonl_take_header(const struct json_check *check, struct header *header);

#endif
