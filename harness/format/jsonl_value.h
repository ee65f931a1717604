/* How the text form spells numbers, strings, hashes and blobs, in both directions. */
#ifndef FORMAT_JSONL_VALUE_H
#define FORMAT_JSONL_VALUE_H

#include "base/buffer.h"
#include "format/json_check.h"

/* Builds a tree, with one check for lack of memory at the end. */
struct json_builder {
    bool failed;
};

/* Adds an item to an object, or to a list if the key is NULL, and returns it. Either of the two
 * may be NULL, which counts as a failure. */
cJSON *jsonl_add(struct json_builder *builder, cJSON *parent, const char *key, cJSON *item);

/* These return NULL when out of memory. Numbers are as json_parse makes them. */
cJSON *jsonl_number(const char *digits);
cJSON *jsonl_u64(uint64_t value);
cJSON *jsonl_i64(int64_t value);
cJSON *jsonl_hash(uint64_t hash);
cJSON *jsonl_hex(const uint8_t *data, size_t size);
cJSON *jsonl_base64(const uint8_t *data, size_t size);
cJSON *jsonl_text(const char *text); /* {"base64": ...} if JSON cannot hold it */

/* As in format/json_check.h, a NULL item passes. Those that take a buffer append to it. */
bool jsonl_check_u32(const struct json_check *check, const cJSON *item, uint32_t highest,
                     uint32_t *value);
bool jsonl_check_i64(const struct json_check *check, const cJSON *item, int64_t *value);
bool jsonl_check_hash(const struct json_check *check, const cJSON *item, uint64_t *hash);
bool jsonl_check_base64(const struct json_check *check, const cJSON *item, struct buffer *out);

/* Leaves a string, which is "" for a NULL item, as the buffer's whole content. */
bool jsonl_check_text(const struct json_check *check, const cJSON *item, struct buffer *out);

/* Finds the item among `count` names, some of which may be NULL. */
bool jsonl_check_choice(const struct json_check *check, const cJSON *item, const char *const *names,
                        uint32_t count, uint32_t *choice);

/* Fails unless the text is exactly `size` bytes in hex. */
bool jsonl_from_hex(const char *text, uint8_t *data, size_t size);

#endif
