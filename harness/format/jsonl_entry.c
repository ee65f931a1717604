#include "format/jsonl_entry.h"

#include <string.h>

#include "format/order.h"

enum { LINE_PART = ENTRY_END + 1, LINE_KINDS, PATH_TYPES = PATH_UNORDERED + 1, MOST_KEYS = 6 };

static const char *const kind_names[LINE_KINDS] = {
    [ENTRY_CONTENT] = "content", [ENTRY_START] = "start",       [ENTRY_TICK] = "tick",
    [ENTRY_PATH] = "path",       [ENTRY_KEYFRAME] = "keyframe", [ENTRY_STATE] = "state",
    [ENTRY_NOTE] = "note",       [ENTRY_UNKNOWN] = "unknown",   [ENTRY_END] = "end",
    [LINE_PART] = "part",
};

static const struct {
    const char *allowed[MOST_KEYS + 1];
    const char *required[MOST_KEYS + 1];
} line_keys[LINE_KINDS] = {
    [ENTRY_CONTENT] = {{"kind", "data"}, {"data"}},
    [ENTRY_START] = {{"kind", "tick", "hash", "sums"}, {"tick", "hash"}},
    [ENTRY_TICK] = {{"kind", "tick", "inputs", "hash", "sums", "ends_block"}, {"tick", "inputs"}},
    [ENTRY_PATH] = {{"kind", "tick", "parent", "type", "text"}, {"tick", "type", "text"}},
    [ENTRY_KEYFRAME] = {{"kind", "tick", "data"}, {"tick", "data"}},
    [ENTRY_STATE] = {{"kind", "tick", "data"}, {"tick", "data"}},
    [ENTRY_NOTE] = {{"kind", "tick", "text"}, {"tick", "text"}},
    [ENTRY_UNKNOWN] = {{"kind", "tick", "chunk", "data"}, {"tick", "chunk", "data"}},
    [ENTRY_END] = {{"kind", "tick", "ending", "text"}, {"ending"}},
    [LINE_PART] = {{"kind", "data"}, {"data"}},
};

static const char *const type_names[PATH_TYPES] = {
    [SIMCTL_U8] = "u8",
    [SIMCTL_U16] = "u16",
    [SIMCTL_U32] = "u32",
    [SIMCTL_U64] = "u64",
    [SIMCTL_I8] = "i8",
    [SIMCTL_I16] = "i16",
    [SIMCTL_I32] = "i32",
    [SIMCTL_I64] = "i64",
    [SIMCTL_F32] = "f32",
    [SIMCTL_F64] = "f64",
    [SIMCTL_TEXT] = "text",
    [PATH_GROUP] = "group",
    [PATH_UNORDERED] = "unordered",
};

void jsonl_put_part(struct json_builder *builder, cJSON *line, const uint8_t *data)
{
    jsonl_add(builder, line, "kind", cJSON_CreateString(kind_names[LINE_PART]));
    jsonl_add(builder, line, "data", jsonl_base64(data, JSONL_PART_SIZE));
}

static void put_hash(struct json_builder *builder, cJSON *line, const struct header *header,
                     const struct entry *entry)
{
    jsonl_add(builder, line, "hash", jsonl_hash(entry->hash));
    if (header->has_sums) jsonl_add(builder, line, "sums", jsonl_base64(entry->sums, SUMS_SIZE));
}

void jsonl_put_entry(struct json_builder *builder, cJSON *line, struct input_speller *speller,
                     const struct entry *entry)
{
    jsonl_add(builder, line, "kind", cJSON_CreateString(kind_names[entry->kind]));
    if (entry->kind != ENTRY_CONTENT) jsonl_add(builder, line, "tick", jsonl_u64(entry->tick));
    if (entry->kind == ENTRY_UNKNOWN) {
        char chunk_kind[sizeof entry->chunk_kind + 1] = "";
        memcpy(chunk_kind, entry->chunk_kind, sizeof entry->chunk_kind);
        jsonl_add(builder, line, "chunk", cJSON_CreateString(chunk_kind));
    }
    switch (entry->kind) {
    case ENTRY_START: put_hash(builder, line, speller->header, entry); break;
    case ENTRY_TICK:
        jsonl_add(builder, line, "inputs", jsonl_put_inputs(builder, speller, entry->inputs));
        if (entry->hashed) put_hash(builder, line, speller->header, entry);
        if (entry->ends_block) jsonl_add(builder, line, "ends_block", cJSON_CreateTrue());
        break;
    case ENTRY_PATH:
        jsonl_add(builder, line, "parent", jsonl_u64(entry->parent));
        jsonl_add(builder, line, "type", cJSON_CreateString(type_names[entry->type]));
        jsonl_add(builder, line, "text", jsonl_text(entry_text(entry)));
        break;
    case ENTRY_NOTE: jsonl_add(builder, line, "text", jsonl_text(entry_text(entry))); break;
    case ENTRY_END:
        jsonl_add(builder, line, "ending", cJSON_CreateString(ending_name(entry->ending)));
        jsonl_add(builder, line, "text", jsonl_text(entry_text(entry)));
        break;
    default: jsonl_add(builder, line, "data", jsonl_base64(entry->data, entry->size));
    }
}

static bool take_kind(const struct json_check *check, uint32_t *kind)
{
    const cJSON *line = check->root;
    if (!json_check_object(check, line) || !json_require(check, line, "kind") ||
        !jsonl_check_choice(check, json_member(line, "kind"), kind_names, LINE_KINDS, kind) ||
        !json_check_keys(check, line, line_keys[*kind].allowed))
        return false;
    for (const char *const *key = line_keys[*kind].required; *key; key++)
        if (!json_require(check, line, *key)) return false;
    return true;
}

static bool take_hash(const struct json_check *check, struct entry_store *store)
{
    const cJSON *hash = json_member(check->root, "hash");
    const cJSON *sums = json_member(check->root, "sums");
    store->entry.hashed = hash != NULL;
    if (!jsonl_check_hash(check, hash, &store->entry.hash)) return false;
    if (!hash || !store->speller.header->has_sums)
        return !sums || JSON_FAIL(check, sums, "sums need a hash, and \"has_sums\" in the header");
    store->sums.size = 0;
    if (!json_require(check, check->root, "sums") || !jsonl_check_base64(check, sums, &store->sums))
        return false;
    store->entry.sums = store->sums.data;
    return store->sums.size == SUMS_SIZE || JSON_FAIL(check, sums, "expected %d bytes", SUMS_SIZE);
}

static bool take_ending(const struct json_check *check, struct entry *entry)
{
    const char *names[ENDING_COUNT];
    for (enum ending each = 0; each < ENDING_COUNT; each++) names[each] = ending_name(each);
    uint32_t ending = 0;
    if (!jsonl_check_choice(check, json_member(check->root, "ending"), names, ENDING_COUNT,
                            &ending))
        return false;
    entry->ending = (enum ending)ending;
    return true;
}

static bool take_chunk_kind(const struct json_check *check, struct entry *entry)
{
    const cJSON *item = json_member(check->root, "chunk");
    if (!item) return true;
    if (!cJSON_IsString(item) || strlen(item->valuestring) != sizeof entry->chunk_kind)
        return JSON_REFUSE(check, item, "four letters in double quotes");
    memcpy(entry->chunk_kind, item->valuestring, sizeof entry->chunk_kind);
    return true;
}

static bool take_data(const struct json_check *check, struct entry_store *store)
{
    const cJSON *data = json_member(check->root, "data");
    if (!data)
        return !store->is_partial ||
               JSON_FAIL(check, check->root, "parts come before a line that has no data");
    if (!store->is_partial) store->data.size = 0;
    if (!jsonl_check_base64(check, data, &store->data)) return false;
    store->entry.data = store->data.data;
    store->entry.size = store->data.size;
    return true;
}

/* take_kind has refused the keys that the line's kind does not have, so each may be tried. */
bool jsonl_take_entry(const struct json_check *check, uint64_t last_tick, struct entry_store *store)
{
    const cJSON *line = check->root;
    struct entry *entry = &store->entry;
    uint32_t kind = 0;
    memset(entry, 0, sizeof *entry);
    if (!take_kind(check, &kind) || !take_data(check, store)) return false;
    store->is_partial = kind == LINE_PART;
    if (store->is_partial) return true;

    entry->kind = (enum entry_kind)kind;
    if (kind == ENTRY_END) entry->tick = last_tick;
    if (kind == ENTRY_PATH || kind == ENTRY_NOTE || kind == ENTRY_END) {
        if (!jsonl_check_text(check, json_member(line, "text"), &store->text)) return false;
        entry->text = (const char *)store->text.data;
    }
    if (kind == ENTRY_TICK) {
        if (!jsonl_take_inputs(check, json_member(line, "inputs"), &store->speller)) return false;
        entry->inputs = store->speller.seats.inputs;
    }
    return json_check_u64(check, json_member(line, "tick"), 0, UINT64_MAX, &entry->tick) &&
           json_check_bool(check, json_member(line, "ends_block"), &entry->ends_block) &&
           jsonl_check_u32(check, json_member(line, "parent"), UINT32_MAX, &entry->parent) &&
           jsonl_check_choice(check, json_member(line, "type"), type_names, PATH_TYPES,
                              &entry->type) &&
           take_hash(check, store) && take_ending(check, entry) && take_chunk_kind(check, entry);
}

void entry_store_free(struct entry_store *store)
{
    seats_free(&store->speller.seats);
    buffer_free(&store->data);
    buffer_free(&store->text);
    buffer_free(&store->sums);
}
