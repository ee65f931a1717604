/* The pass in front of cJSON: checks typed text, and writes it again as strict JSON. */
#ifndef FORMAT_JSON_CLEAN_H
#define FORMAT_JSON_CLEAN_H

#include "base/buffer.h"
#include "base/problem.h"

/* What cJSON would not keep of a value. */
struct json_mark {
    const char *digits; /* a number's, in the typed text; or NULL */
    uint32_t digit_count;
    int line;
};

struct json_clean {
    struct buffer text;  /* strict JSON, with 0 for every number and a NUL at the end */
    struct buffer marks; /* of struct json_mark, one for each value in the order that they start */
};

/* `text` is UTF-8. The caller frees both buffers, on failure too. */
bool json_clean(const char *text, size_t size, struct json_clean *clean, struct problem *problem);

#endif
