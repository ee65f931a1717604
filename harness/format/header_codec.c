#include "format/header_codec.h"

#include <stdlib.h>
#include <string.h>

#include "format/chunk.h"
#include "format/layout_codec.h"

/* Recordings store these numbers. The first few are the facts that are one u64. */
enum fact {
    FACT_SEED,
    FACT_PLAYERS,
    FACT_TICK_RATE,
    FACT_CONTENT_SIZE,
    FACT_CONTENT_HASH,
    FACT_FORM,
    FACT_STATE_SIZE,
    FACT_INPUT_SIZE,
    FACT_VARIABLE_INPUT,
    FACT_HAS_SUMS,
    NUMBER_FACTS,
    FACT_STATE_LAYOUT = 100,
    FACT_INPUT_LAYOUT,
    FACT_TEXT = 200 /* plus an enum header_text */
};

static void put_layout(struct buffer *out, uint32_t fact, const struct layout *layout)
{
    buffer_put_u32(out, fact);
    buffer_put_u32(out, 0);
    size_t start = out->size;
    layout_encode(layout, out);
    if (!out->failed) store_u32(out->data + start - 4, (uint32_t)(out->size - start));
}

bool header_encode(const struct header *header, struct buffer *out, struct problem *problem)
{
    if (!header_validate(header, problem)) return false;
    uint64_t numbers[NUMBER_FACTS] = {
        [FACT_SEED] = header->seed,
        [FACT_PLAYERS] = header->players,
        [FACT_CONTENT_SIZE] = header->content_size,
        [FACT_CONTENT_HASH] = header->content_hash,
        [FACT_FORM] = header->form,
        [FACT_STATE_SIZE] = header->state_size,
        [FACT_INPUT_SIZE] = header->input_size,
        [FACT_VARIABLE_INPUT] = header->variable_input,
        [FACT_HAS_SUMS] = header->has_sums,
    };
    memcpy(&numbers[FACT_TICK_RATE], &header->tick_rate, sizeof(uint64_t));
    for (uint32_t fact = 0; fact < NUMBER_FACTS; fact++) {
        buffer_put_u32(out, fact);
        buffer_put_u32(out, sizeof(uint64_t));
        buffer_put_u64(out, numbers[fact]);
    }
    put_layout(out, FACT_STATE_LAYOUT, &header->state_layout);
    put_layout(out, FACT_INPUT_LAYOUT, &header->input_layout);
    for (enum header_text which = 0; which < TEXT_COUNT; which++) {
        const char *text = header_text(header, which);
        if (!text[0]) continue;
        buffer_put_u32(out, FACT_TEXT + (uint32_t)which);
        buffer_put_u32(out, (uint32_t)strlen(text));
        buffer_append(out, text, strlen(text));
    }
    if (out->failed) return FAIL_MEMORY(problem);
    if (out->size > MAX_HEADER_SIZE)
        return FAIL(problem, VERDICT_UNUSABLE, "the header is past the limit of %u bytes",
                    MAX_HEADER_SIZE);
    return true;
}

static bool malformed(struct problem *problem)
{
    return FAIL(problem, VERDICT_UNUSABLE, "the recording's header is malformed");
}

static bool take_text(struct cursor *value, char **text, struct problem *problem)
{
    size_t size = value->left;
    if (size > MAX_TEXT_SIZE)
        return FAIL(problem, VERDICT_UNUSABLE, "a text in the header is past the limit of %u bytes",
                    MAX_TEXT_SIZE);
    if (memchr(value->at, 0, size)) return malformed(problem);
    *text = calloc(size + 1, 1);
    if (!*text) return FAIL_MEMORY(problem);
    memcpy(*text, value->at, size);
    return true;
}

static bool decode_fact(uint32_t fact, struct cursor *value, uint64_t numbers[NUMBER_FACTS],
                        struct header *header, struct problem *problem)
{
    if (fact >= FACT_TEXT && fact < FACT_TEXT + TEXT_COUNT)
        return take_text(value, &header->text[fact - FACT_TEXT], problem);
    if (fact < NUMBER_FACTS) {
        numbers[fact] = cursor_u64(value);
    } else if (fact == FACT_STATE_LAYOUT) {
        if (!layout_decode(value, &header->state_layout, problem)) return false;
    } else if (fact == FACT_INPUT_LAYOUT) {
        if (!layout_decode(value, &header->input_layout, problem)) return false;
    } else {
        return true;
    }
    return (!value->overrun && value->left == 0) || malformed(problem);
}

/* A number that is too large stays too large, for header_validate to refuse. */
static uint32_t capped(uint64_t number, uint32_t cap)
{
    return number < cap ? (uint32_t)number : cap;
}

bool header_decode(const struct buffer *payload, struct header *header, struct problem *problem)
{
    struct cursor cursor = {payload->data, payload->size, false};
    uint64_t numbers[NUMBER_FACTS] = {0};
    uint64_t lowest_next = 0;
    while (cursor.left > 0) {
        uint32_t fact = cursor_u32(&cursor);
        uint32_t size = cursor_u32(&cursor);
        struct cursor value = {cursor_take(&cursor, size), size, false};
        if (!value.at || fact < lowest_next) return malformed(problem);
        if (!decode_fact(fact, &value, numbers, header, problem)) return false;
        lowest_next = (uint64_t)fact + 1;
    }
    if (numbers[FACT_VARIABLE_INPUT] > 1 || numbers[FACT_HAS_SUMS] > 1) return malformed(problem);
    header->seed = numbers[FACT_SEED];
    header->players = capped(numbers[FACT_PLAYERS], UINT32_MAX);
    memcpy(&header->tick_rate, &numbers[FACT_TICK_RATE], sizeof header->tick_rate);
    header->content_size = numbers[FACT_CONTENT_SIZE];
    header->content_hash = numbers[FACT_CONTENT_HASH];
    header->form = (enum state_form)capped(numbers[FACT_FORM], FORM_COUNT);
    header->state_size = capped(numbers[FACT_STATE_SIZE], UINT32_MAX);
    header->input_size = capped(numbers[FACT_INPUT_SIZE], UINT32_MAX);
    header->variable_input = numbers[FACT_VARIABLE_INPUT];
    header->has_sums = numbers[FACT_HAS_SUMS];
    return header_validate(header, problem);
}
