#include "format/fixture.h"

#include <stdlib.h>

#include "base/random.h"

/* Each test is a process of its own. */
static struct buffer allocations, buffers, headers;

void *lasting(size_t size)
{
    void *memory = calloc(1, size + 1);
    if (!memory || !buffer_append(&allocations, &memory, sizeof memory)) abort();
    return memory;
}

static void remember(struct buffer *list, void *item)
{
    if (!buffer_append(list, &item, sizeof item)) abort();
}

void forget_all(void)
{
    for (size_t i = 0; i < BUFFER_COUNT(headers, void *); i++)
        header_free(BUFFER_ITEMS(headers, void *)[i]);
    for (size_t i = 0; i < BUFFER_COUNT(buffers, void *); i++)
        buffer_free(BUFFER_ITEMS(buffers, void *)[i]);
    for (size_t i = 0; i < BUFFER_COUNT(allocations, void *); i++)
        free(BUFFER_ITEMS(allocations, void *)[i]);
    headers.size = buffers.size = allocations.size = 0;
}

struct buffer *new_buffer(void)
{
    struct buffer *buffer = lasting(sizeof *buffer);
    remember(&buffers, buffer);
    if (!buffer_reserve(buffer, 0)) abort();
    return buffer;
}

struct buffer *copy_of(const void *data, size_t size)
{
    struct buffer *copy = new_buffer();
    if (!buffer_append(copy, data, size)) abort();
    return copy;
}

void fill_random(uint64_t *random, void *data, size_t size)
{
    for (size_t at = 0; at < size; at += 8) {
        uint64_t bits = random_next(random);
        memcpy((uint8_t *)data + at, &bits, size - at < 8 ? size - at : 8);
    }
}

static bool write_memory(void *file, const void *data, size_t size, struct problem *problem)
{
    return buffer_append(file, data, size) || FAIL_MEMORY(problem);
}

struct sink sink_into(struct buffer *file)
{
    return (struct sink){file, write_memory};
}

static bool read_memory(void *context, void *data, size_t size, size_t *got,
                        struct problem *problem)
{
    struct buffer *rest = context;
    (void)problem;
    *got = size < rest->size ? size : rest->size;
    memcpy(data, rest->data, *got);
    rest->data += *got;
    rest->size -= *got;
    return true;
}

struct source source_of(const struct buffer *file)
{
    struct buffer *rest = lasting(sizeof *rest);
    *rest = *file;
    return (struct source){rest, read_memory};
}

struct recording *new_recording(uint32_t players, uint32_t input_size)
{
    struct recording *recording = lasting(sizeof *recording);
    recording->header = (struct header){
        .players = players, .input_size = input_size, .form = FORM_RAW, .tick_rate = 60};
    remember(&headers, &recording->header);
    remember(&buffers, &recording->entries);
    return recording;
}

static void *lasting_copy(const void *data, size_t size)
{
    return data ? memcpy(lasting(size), data, size) : NULL;
}

void add_entry(struct recording *recording, struct entry entry)
{
    uint32_t players = recording->header.players;
    simctl_input *inputs = lasting_copy(entry.inputs, players * sizeof *inputs);
    for (uint32_t seat = 0; inputs && seat < players; seat++)
        inputs[seat].data = lasting_copy(inputs[seat].data, inputs[seat].size);
    entry.inputs = inputs;
    entry.sums = lasting_copy(entry.sums, SUMS_SIZE);
    entry.data = lasting_copy(entry.data, entry.size);
    entry.text = lasting_copy(entry.text, entry.text ? strlen(entry.text) : 0);
    if (!buffer_append(&recording->entries, &entry, sizeof entry)) abort();
    recording->ended = entry.kind == ENTRY_END;
}

struct buffer *write_binary(const struct recording *recording, const struct codec *codec)
{
    struct buffer *file = new_buffer();
    struct problem problem = {0};
    struct writer_def def = {.sink = sink_into(file), .codec = codec};
    struct writer *writer = writer_open(&def, &recording->header, &problem);
    bool written = writer != NULL;
    for (size_t i = 0; written && i < ENTRY_COUNT(recording); i++)
        written = writer_put(writer, &ENTRIES(recording)[i], &problem);
    assert_ok(written, problem);
    writer_free(writer);
    return file;
}

struct recording *read_binary(const struct buffer *file, const struct codec *codec)
{
    struct recording *recording = new_recording(0, 0);
    struct reader *reader = reader_open(source_of(file), codec, &recording->problem);
    recording->opened = reader && header_copy(&recording->header, reader_header(reader));
    while (recording->opened && !recording->ended) {
        const struct entry *entry = reader_next(reader, &recording->problem);
        if (!entry || !reader_unpack(reader, &recording->problem)) break;
        add_entry(recording, *entry);
    }
    reader_free(reader);
    return recording;
}

struct buffer *write_jsonl(const struct recording *recording)
{
    struct buffer *file = new_buffer();
    struct problem problem = {0};
    struct jsonl_writer *writer = jsonl_writer_open(sink_into(file), &recording->header, &problem);
    bool written = writer != NULL;
    for (size_t i = 0; written && i < ENTRY_COUNT(recording); i++)
        written = jsonl_writer_put(writer, &ENTRIES(recording)[i], &problem);
    assert_ok(written, problem);
    jsonl_writer_free(writer);
    buffer_put_u8(file, 0);
    file->size--;
    return file;
}

struct recording *read_jsonl(const struct buffer *file)
{
    struct recording *recording = new_recording(0, 0);
    struct jsonl_reader *reader = jsonl_reader_open(source_of(file), &recording->problem);
    recording->opened = reader && header_copy(&recording->header, jsonl_reader_header(reader));
    while (recording->opened && !recording->ended) {
        const struct entry *entry = jsonl_reader_next(reader, &recording->problem);
        if (!entry) break;
        add_entry(recording, *entry);
    }
    jsonl_reader_free(reader);
    return recording;
}

static bool same_memory(const void *a, const void *b, size_t size)
{
    return size == 0 || (a && b ? memcmp(a, b, size) == 0 : a == b);
}

static void assert_same_layout(const struct layout *a, const struct layout *b)
{
    cr_assert(layout_equal(a, b));
    bool same = true;
    for (uint32_t i = 0; i < layout_count(a); i++)
        same &= layout_field(a, i)->is_text == layout_field(b, i)->is_text &&
                layout_field(a, i)->target_size == layout_field(b, i)->target_size;
    cr_assert(same);
}

void assert_same_header(const struct header *a, const struct header *b)
{
    for (enum header_text which = 0; which < TEXT_COUNT; which++)
        cr_assert_str_eq(header_text(a, which), header_text(b, which));
    cr_assert(a->seed == b->seed && a->players == b->players && a->tick_rate == b->tick_rate);
    cr_assert(a->content_size == b->content_size && a->content_hash == b->content_hash);
    cr_assert(a->form == b->form && a->state_size == b->state_size && a->has_sums == b->has_sums);
    cr_assert(a->input_size == b->input_size && a->variable_input == b->variable_input);
    assert_same_layout(&a->state_layout, &b->state_layout);
    assert_same_layout(&a->input_layout, &b->input_layout);
}

bool same_entry(const struct header *header, const struct entry *a, const struct entry *b)
{
    if (a->kind != b->kind || a->tick != b->tick || a->hashed != b->hashed || a->hash != b->hash ||
        a->size != b->size || a->parent != b->parent || a->type != b->type ||
        a->ending != b->ending)
        return false;
    for (uint32_t seat = 0; a->kind == ENTRY_TICK && seat < header->players; seat++) {
        const simctl_input *x = &a->inputs[seat];
        const simctl_input *y = &b->inputs[seat];
        if (x->absent != y->absent || x->size != y->size || !same_memory(x->data, y->data, x->size))
            return false;
    }
    return same_memory(a->sums, b->sums, SUMS_SIZE) && same_memory(a->data, b->data, a->size) &&
           same_memory(a->chunk_kind, b->chunk_kind, sizeof a->chunk_kind) &&
           strcmp(a->text ? a->text : "", b->text ? b->text : "") == 0;
}

bool same_bytes(const struct buffer *a, const struct buffer *b)
{
    return a->size == b->size && same_memory(a->data, b->data, a->size);
}

bool is_prefix(const struct recording *part, const struct recording *whole)
{
    if (ENTRY_COUNT(part) > ENTRY_COUNT(whole)) return false;
    for (size_t i = 0; i < ENTRY_COUNT(part); i++)
        if (!same_entry(&whole->header, &ENTRIES(part)[i], &ENTRIES(whole)[i])) return false;
    return true;
}

static struct recording *select_entries(const struct recording *recording, bool early_kinds)
{
    struct recording *selected = new_recording(recording->header.players, 0);
    for (size_t i = 0; i < ENTRY_COUNT(recording); i++) {
        const struct entry *entry = &ENTRIES(recording)[i];
        bool may_be_early =
            entry->kind == ENTRY_PATH || entry->kind == ENTRY_NOTE || entry->kind == ENTRY_UNKNOWN;
        if (may_be_early == early_kinds) buffer_append(&selected->entries, entry, sizeof *entry);
    }
    return selected;
}

void assert_reads_as(const struct recording *read, const struct recording *written)
{
    assert_ok(read->ended, read->problem);
    assert_same_header(&read->header, &written->header);
    cr_assert_eq(ENTRY_COUNT(read), ENTRY_COUNT(written));
    cr_assert(is_prefix(select_entries(read, true), select_entries(written, true)));
    cr_assert(is_prefix(select_entries(read, false), select_entries(written, false)));
}
