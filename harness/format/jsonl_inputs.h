/* A tick's inputs in the text form: by field name where that loses nothing, and else as hex. */
#ifndef FORMAT_JSONL_INPUTS_H
#define FORMAT_JSONL_INPUTS_H

#include "format/jsonl_value.h"
#include "format/seats.h"

struct input_speller {
    const struct header *header;
    bool has_names;
    struct seats
        seats; /* what was read; a writer uses it to prove that fields read back the same */
};

/* The header must outlive it. It needs seats_free, on failure too. */
bool input_speller_init(struct input_speller *speller, const struct header *header);

cJSON *jsonl_put_inputs(struct json_builder *builder, struct input_speller *speller,
                        const simctl_input *inputs);

/* Fills speller->seats. */
bool jsonl_take_inputs(const struct json_check *check, const cJSON *list,
                       struct input_speller *speller);

#endif
