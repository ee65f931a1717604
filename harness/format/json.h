/* JSON as people type and save it: UTF-8 or UTF-16, with any line ends, comments and trailing
 * commas.
 *
 * In the trees made here, a number is a cJSON_Raw item that holds its digits, so it prints back as
 * it was written. Read one with the functions below, never cJSON_IsNumber. format/json_check.h
 * holds a tree against what a kind of file should have.
 */
#ifndef FORMAT_JSON_H
#define FORMAT_JSON_H

#include <cjson/cJSON.h>
#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

#define MAX_JSON_VALUES (4u << 20)
#define MAX_JSON_DEPTH 200u

/* Free the tree with cJSON_Delete. A fault in the text, a repeated key included, gives NULL and
 * VERDICT_UNUSABLE, with a message that starts with its line. */
cJSON *json_parse(const char *text, size_t size, struct problem *problem);

/* The same for a file of up to MAX_JSON_SIZE bytes. The message names the file. */
cJSON *json_read_file(const char *path, struct problem *problem);

/* All of these take NULL, and return false for what is not a number that the type can hold. A whole
 * number may be written as 600, 600.0 or 6e2. */
bool json_u64(const cJSON *item, uint64_t *value);
bool json_i64(const cJSON *item, int64_t *value);
bool json_double(const cJSON *item, double *value);

/* As json_double, but the number may be in quotes, as a whole one may, and then need not be finite.
 */
bool json_real(const cJSON *item, double *value);

/* Puts an item's line and path in front of a message: "line 7: inputs[2].player: ". */
void json_locate(const cJSON *root, const cJSON *item, struct problem *problem);

#endif
