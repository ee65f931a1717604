#include "format/jsonl_value.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { NUMBER_SIZE = 24 };

cJSON *jsonl_add(struct json_builder *builder, cJSON *parent, const char *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    builder->failed = true;
    return NULL;
}

cJSON *jsonl_number(const char *digits)
{
    cJSON *item = cJSON_CreateRaw(digits);
    if (item) item->valuedouble = strtod(digits, NULL);
    return item;
}

cJSON *jsonl_u64(uint64_t value)
{
    char digits[NUMBER_SIZE];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return jsonl_number(digits);
}

cJSON *jsonl_i64(int64_t value)
{
    char digits[NUMBER_SIZE];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    return jsonl_number(digits);
}

cJSON *jsonl_hash(uint64_t hash)
{
    char digits[NUMBER_SIZE];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    return cJSON_CreateString(digits);
}

static cJSON *string_from_heap(char *text)
{
    cJSON *item = cJSON_CreateString(text);
    free(text);
    return item;
}

cJSON *jsonl_hex(const uint8_t *data, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    char *text = calloc(2 * size + 1, 1);
    if (!text) return NULL;
    for (size_t i = 0; i < size; i++) {
        text[2 * i] = digits[data[i] / 16];
        text[2 * i + 1] = digits[data[i] % 16];
    }
    return string_from_heap(text);
}

cJSON *jsonl_base64(const uint8_t *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = calloc((size + 2) / 3 * 4 + 1, 1);
    if (!text) return NULL;
    char *out = text;
    for (size_t at = 0; at < size; at += 3, out += 4) {
        size_t count = size - at < 3 ? size - at : 3;
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++) group |= (uint32_t)data[at + i] << (16 - 8 * i);
        memset(out, '=', 4);
        for (size_t i = 0; i <= count; i++) out[i] = digits[(group >> (18 - 6 * i)) % 64];
    }
    return string_from_heap(text);
}

cJSON *jsonl_text(const char *text)
{
    if (text_is_utf8(text)) return cJSON_CreateString(text);
    struct json_builder builder = {0};
    cJSON *object = cJSON_CreateObject();
    if (jsonl_add(&builder, object, "base64", jsonl_base64((const uint8_t *)text, strlen(text))))
        return object;
    cJSON_Delete(object);
    return NULL;
}

bool jsonl_check_u32(const struct json_check *check, const cJSON *item, uint32_t highest,
                     uint32_t *value)
{
    uint64_t wide = *value;
    if (!json_check_u64(check, item, 0, highest, &wide)) return false;
    *value = (uint32_t)wide;
    return true;
}

bool jsonl_check_i64(const struct json_check *check, const cJSON *item, int64_t *value)
{
    return !item || json_i64(item, value) || JSON_REFUSE(check, item, "a signed 64-bit number");
}

static int hex_digit(char digit)
{
    if (digit >= '0' && digit <= '9') return digit - '0';
    if (digit >= 'a' && digit <= 'f') return digit - 'a' + 10;
    return digit >= 'A' && digit <= 'F' ? digit - 'A' + 10 : -1;
}

bool jsonl_from_hex(const char *text, uint8_t *data, size_t size)
{
    if (strlen(text) != 2 * size) return false;
    for (size_t i = 0; i < size; i++) {
        int high = hex_digit(text[2 * i]);
        int low = hex_digit(text[2 * i + 1]);
        if (high < 0 || low < 0) return false;
        data[i] = (uint8_t)(high * 16 + low);
    }
    return true;
}

bool jsonl_check_hash(const struct json_check *check, const cJSON *item, uint64_t *hash)
{
    uint8_t bytes[sizeof *hash];
    if (!item) return true;
    if (!cJSON_IsString(item) || !jsonl_from_hex(item->valuestring, bytes, sizeof bytes))
        return JSON_REFUSE(check, item, "16 hex digits in double quotes");
    *hash = 0;
    for (size_t i = 0; i < sizeof bytes; i++) *hash = *hash << 8 | bytes[i];
    return true;
}

static int base64_digit(char digit)
{
    if (digit >= 'A' && digit <= 'Z') return digit - 'A';
    if (digit >= 'a' && digit <= 'z') return digit - 'a' + 26;
    if (digit >= '0' && digit <= '9') return digit - '0' + 52;
    if (digit == '+') return 62;
    return digit == '/' ? 63 : -1;
}

bool jsonl_check_base64(const struct json_check *check, const cJSON *item, struct buffer *out)
{
    if (!item) return true;
    if (!cJSON_IsString(item)) return JSON_REFUSE(check, item, "base64 in double quotes");
    const char *text = item->valuestring;
    size_t length = strlen(text);
    if (length % 4 != 0) return JSON_REFUSE(check, item, "base64, in groups of four characters");
    for (int padding = 0; padding < 2 && length > 0 && text[length - 1] == '='; padding++) length--;
    uint8_t *bytes = buffer_extend(out, length * 3 / 4);
    if (!bytes) return FAIL_MEMORY(check->problem);
    uint32_t bits = 0;
    uint32_t bit_count = 0;
    for (size_t i = 0; i < length; i++) {
        int digit = base64_digit(text[i]);
        if (digit < 0) return JSON_REFUSE(check, item, "base64");
        bits = bits << 6 | (uint32_t)digit;
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        *bytes++ = (uint8_t)(bits >> bit_count);
    }
    return true;
}

bool jsonl_check_text(const struct json_check *check, const cJSON *item, struct buffer *out)
{
    static const char *const keys[] = {"base64", NULL};
    out->size = 0;
    if (cJSON_IsObject(item)) {
        if (!json_check_keys(check, item, keys) ||
            !jsonl_check_base64(check, json_member(item, "base64"), out))
            return false;
        if (out->size > 0 && memchr(out->data, 0, out->size))
            return JSON_FAIL(check, item, "a text cannot hold a zero byte");
    } else if (item) {
        if (!cJSON_IsString(item)) return JSON_REFUSE(check, item, "text in double quotes");
        buffer_append(out, item->valuestring, strlen(item->valuestring));
    }
    buffer_put_u8(out, 0);
    return !out->failed || FAIL_MEMORY(check->problem);
}

bool jsonl_check_choice(const struct json_check *check, const cJSON *item, const char *const *names,
                        uint32_t count, uint32_t *choice)
{
    if (!item) return true;
    for (uint32_t i = 0; cJSON_IsString(item) && i < count; i++) {
        if (!names[i] || strcmp(names[i], item->valuestring) != 0) continue;
        *choice = i;
        return true;
    }
    char wanted[MESSAGE_SIZE / 2] = "one of";
    for (uint32_t i = 0; i < count; i++)
        if (names[i]) text_append(wanted, sizeof wanted, "%s %s", i > 0 ? "," : "", names[i]);
    return JSON_REFUSE(check, item, wanted);
}
