#include "embed/facts.h"

#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"

bool append_repaired(struct buffer *out, const char *text, size_t limit)
{
    size_t start = out->size;
    size_t size = text ? strlen(text) : 0;
    buffer_append(out, text, size < limit ? size : limit);
    buffer_put_u8(out, 0);
    if (!out->failed) text_repair((char *)out->data + start);
    return !out->failed;
}

static void put_json_string(struct buffer *out, const char *text)
{
    buffer_put_u8(out, '"');
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        char escape[8];
        if (*at == '"' || *at == '\\') buffer_put_u8(out, '\\');
        if (*at >= ' ')
            buffer_put_u8(out, *at);
        else
            buffer_append(out, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", *at));
    }
    buffer_put_u8(out, '"');
}

static const char *after_string(const char *text)
{
    return text + strlen(text) + 1;
}

static void put_json_object(struct buffer *out, const struct buffer *facts)
{
    const char *text = (const char *)facts->data;
    for (size_t i = 0; text < (const char *)facts->data + facts->size; i++) {
        buffer_put_u8(out, i == 0 ? '{' : i % 2 ? ':' : ',');
        put_json_string(out, text);
        text = after_string(text);
    }
    buffer_append(out, "}", 2);
}

bool facts_set(struct buffer *facts, const char *key, const char *value, struct header *header)
{
    struct buffer fact = {0};
    struct buffer all = {0};
    struct buffer json = {0};
    bool made =
        append_repaired(&fact, key, LONGEST_FACT) && append_repaired(&fact, value, LONGEST_FACT);
    for (size_t at = 0, size = 0; made && at < facts->size; at += size) {
        const char *other = (const char *)facts->data + at;
        size = (size_t)(after_string(after_string(other)) - other);
        if (strcmp(other, (const char *)fact.data) != 0) made = buffer_append(&all, other, size);
    }
    made = made && buffer_append(&all, fact.data, fact.size);
    if (made) put_json_object(&json, &all);
    made = made && !json.failed;
    if (made && json.size <= MAX_TEXT_SIZE) {
        struct buffer old = *facts;
        *facts = all;
        all = old;
        made = header_set_text(header, TEXT_FACTS, (const char *)json.data);
    }
    buffer_free(&fact);
    buffer_free(&all);
    buffer_free(&json);
    return made;
}
