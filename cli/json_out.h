/* The harness's values as JSON. Numbers keep every digit, and text is always well-formed UTF-8. */
#ifndef CLI_JSON_OUT_H
#define CLI_JSON_OUT_H

#include <cjson/cJSON.h>

#include "run/child.h"

cJSON *json_of_text(const char *text);
cJSON *json_of_value(const struct value *value); /* NaN and infinities are strings */
cJSON *json_of_difference(const struct difference *difference);
cJSON *json_of_frame(const struct frame *frame);

void json_put_text(cJSON *object, const char *name, const char *text);
void json_put_number(cJSON *object, const char *name, uint64_t number);
void json_put_hash(cJSON *object, const char *name, uint64_t hash);

/* `fields`, and unless that is empty, `fields_total` and `field_groups`. */
void json_put_differences(cJSON *object, const struct differences *fields);

void json_put_skips(cJSON *object, const struct result *result);

/* The members that every result has: verdict, message, ticks, tick, fields, skipped, notes... */
cJSON *json_of_run(const struct run *run);

#endif
