/* The text form's lines after the first: one for each entry. */
#ifndef FORMAT_JSONL_ENTRY_H
#define FORMAT_JSONL_ENTRY_H

#include "format/entry.h"
#include "format/jsonl_inputs.h"

/* A line is bounded, so a large blob goes ahead of its entry in parts, a line each. */
enum { JSONL_PART_SIZE = 3 << 20 };

void jsonl_put_part(struct json_builder *builder, cJSON *line, const uint8_t *data);
void jsonl_put_entry(struct json_builder *builder, cJSON *line, struct input_speller *speller,
                     const struct entry *entry);

/* The entry that was last read, and all that it points to. */
struct entry_store {
    struct entry entry;
    struct input_speller speller;
    struct buffer data, text, sums;
    bool is_partial; /* the line was a part: there is no entry yet */
};

/* Reads check->root. `last_tick` is for an end that does not say its own. */
bool jsonl_take_entry(const struct json_check *check, uint64_t last_tick,
                      struct entry_store *store);

void entry_store_free(struct entry_store *store);

#endif
