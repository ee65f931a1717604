#include "hunt/compare/columns.h"

#include <string.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"

#define NEVER UINT64_MAX

struct path {
    uint64_t key;            /* of its name and its parents' */
    uint32_t parent;         /* its index plus 1, or 0 for the root */
    uint32_t name;           /* in pair->names */
    uint32_t types[2];       /* on each side */
    uint64_t first_ticks[2]; /* at which each side reports it */
    bool judged, is_field;   /* while only one side does */
    bool has_ids;
};

static struct path *path_at(const struct pair *pair, size_t index)
{
    return BUFFER_ITEMS(pair->paths, struct path) + index;
}

static size_t path_count(const struct pair *pair)
{
    return BUFFER_COUNT(pair->paths, struct path);
}

/* Values of one name are one field, whatever their type. */
static uint64_t key_of(uint64_t parent_key, const char *name, size_t length, uint32_t type)
{
    return hash_bytes_seeded(name, length, parent_key + (type < PATH_GROUP ? 0 : type));
}

/* The slot that has a key's path, as its index plus 1, or the empty one where that would be. */
static uint32_t *slot_of(const struct pair *pair, uint64_t key)
{
    uint32_t *slots = BUFFER_ITEMS(pair->slots, uint32_t);
    size_t mask = BUFFER_COUNT(pair->slots, uint32_t) - 1;
    size_t at = key & mask;
    while (slots[at] && path_at(pair, slots[at] - 1)->key != key) at = (at + 1) & mask;
    return &slots[at];
}

static struct path *find_path(const struct pair *pair, uint64_t key)
{
    uint32_t number = pair->slots.size > 0 ? *slot_of(pair, key) : 0;
    return number ? path_at(pair, number - 1) : NULL;
}

/* Gives the newest path its slot, and keeps half of the slots empty. */
static bool index_path(struct pair *pair)
{
    size_t first = path_count(pair) - 1;
    if (2 * path_count(pair) > BUFFER_COUNT(pair->slots, uint32_t)) {
        if (!buffer_extend(&pair->slots, pair->slots.size ? pair->slots.size : 256)) return false;
        memset(pair->slots.data, 0, pair->slots.size);
        first = 0;
    }
    for (size_t i = first; i < path_count(pair); i++)
        *slot_of(pair, path_at(pair, i)->key) = (uint32_t)i + 1;
    return true;
}

bool columns_learn(struct pair *pair, int which, const struct entry *entry)
{
    struct buffer *numbers = &pair->numbers[which];
    size_t known = BUFFER_COUNT(*numbers, uint32_t);
    if (entry->parent > known) return false;
    uint32_t parent = entry->parent ? BUFFER_ITEMS(*numbers, uint32_t)[entry->parent - 1] : 0;
    size_t length = strlen(entry->text);
    uint64_t key =
        key_of(parent ? path_at(pair, parent - 1)->key : 0, entry->text, length, entry->type);
    struct path *path = find_path(pair, key);
    if (!path) {
        struct path added = {.key = key,
                             .parent = parent,
                             .name = (uint32_t)pair->names.size,
                             .first_ticks = {NEVER, NEVER}};
        if (!buffer_append(&pair->names, entry->text, length + 1) ||
            !buffer_append(&pair->paths, &added, sizeof added) || !index_path(pair))
            return false;
        path = path_at(pair, path_count(pair) - 1);
    }
    if (path->first_ticks[which] == NEVER) {
        path->first_ticks[which] = entry->tick;
        path->types[which] = entry->type;
        if (path->is_field) pair->revised = true;
        path->is_field = false;
    }
    if (path->first_ticks[!which] != NEVER && entry->type < PATH_GROUP) {
        pair->shares_values = true;
        if (path->types[0] != path->types[1]) pair->retyped = true;
    }
    uint32_t number = (uint32_t)(path - path_at(pair, 0)) + 1;
    return buffer_append(numbers, &number, sizeof number);
}

void columns_rewind(struct pair *pair)
{
    pair->numbers[0].size = pair->numbers[1].size = 0;
    pair->revised = false;
}

static void spell(const struct pair *pair, const struct path *path, char out[PATH_SIZE])
{
    *out = '\0';
    if (path->parent) {
        const struct path *parent = path_at(pair, path->parent - 1);
        spell(pair, parent, out);
        text_append(out, PATH_SIZE, "%s.", parent->has_ids ? "[*]" : "");
    }
    text_append(out, PATH_SIZE, "%s", (const char *)pair->names.data + path->name);
}

static bool ignores(const struct side *side, const char *path)
{
    char pattern[PATH_SIZE];
    for (const char *list = header_text(side->header, TEXT_IGNORE); path_list_next(&list, pattern);)
        if (path_is_within(path, pattern)) return true;
    return false;
}

static bool code_holds(const struct side *side, const char *name)
{
    struct buffer code;
    struct problem ignored;
    if (!file_read(side->code, MAX_CONTENT_SIZE, &code, &ignored)) return true;
    bool found = memmem(code.data, code.size, name, strlen(name) + 1) != NULL;
    buffer_free(&code);
    return found;
}

static bool same_text(const struct pair *pair, enum header_text which)
{
    return strcmp(header_text(pair->sides[0]->header, which),
                  header_text(pair->sides[1]->header, which)) == 0;
}

/* The tick at which a side first reports anything. */
static uint64_t root_tick(const struct pair *pair, int which)
{
    return path_at(pair, BUFFER_ITEMS(pair->numbers[which], uint32_t)[0] - 1)->first_ticks[which];
}

static bool looks_like_field(const struct pair *pair, const struct path *path, int which,
                             uint64_t tick)
{
    const struct side *other = pair->sides[!which];
    const struct path *parent = path->parent ? path_at(pair, path->parent - 1) : NULL;
    const char *name = (const char *)pair->names.data + path->name;
    char spelt[PATH_SIZE];
    spell(pair, path, spelt);
    if (ignores(other, spelt)) return true;
    if (*header_text(other->header, TEXT_BUILD) && same_text(pair, TEXT_BUILD)) return false;
    if (parent && (parent->first_ticks[!which] > tick || parent->types[which] == PATH_UNORDERED))
        return false;
    uint64_t group_tick = parent ? parent->first_ticks[which] : root_tick(pair, which);
    if (path->first_ticks[which] == group_tick) return true;
    if (!other->code || !pair->sides[which]->code) return !same_text(pair, TEXT_VERSION);
    return code_holds(pair->sides[which], name) && !code_holds(other, name);
}

/* Is it, by this tick, a field of one side alone? */
static bool is_own_field(const struct pair *pair, struct path *path, uint64_t tick)
{
    int which = path->first_ticks[0] == NEVER;
    if (path->first_ticks[!which] != NEVER || path->first_ticks[which] > tick) return false;
    /* Until both sides have its group, the group answers for it. */
    if (path->parent && path_at(pair, path->parent - 1)->first_ticks[!which] > tick) return false;
    if (!path->judged) path->is_field = looks_like_field(pair, path, which, tick);
    path->judged = true;
    return path->is_field;
}

bool columns_are_all_shared(struct pair *pair, uint64_t tick)
{
    bool all_shared = !pair->retyped;
    for (size_t i = 0; i < path_count(pair); i++)
        if (is_own_field(pair, path_at(pair, i), tick)) all_shared = false;
    return all_shared;
}

/* An image is a series of columns, each a depth, a type, four sizes, and four padded parts. */
static void keep_shared(struct pair *pair, int which, uint64_t tick)
{
    const struct buffer *image = &pair->sides[which]->image;
    struct buffer *kept = &pair->scratch[which];
    struct cursor cursor = {image->data, image->size, false};
    uint64_t keys[MAX_DEPTH + 1] = {0};
    uint32_t dropped_depth = UINT32_MAX;
    kept->size = 0;
    while (cursor.left > 0) {
        const uint8_t *start = cursor.at;
        uint32_t depth = cursor_u32(&cursor);
        uint32_t type = cursor_u32(&cursor);
        size_t sizes[4];
        const uint8_t *parts[4];
        for (int i = 0; i < 4; i++) sizes[i] = cursor_u32(&cursor);
        for (int i = 0; i < 4; i++) parts[i] = cursor_take(&cursor, (sizes[i] + 3) / 4 * 4);
        if (cursor.overrun || depth >= MAX_DEPTH || sizes[0] == 0) return;
        if (depth > dropped_depth) continue;
        keys[depth + 1] = key_of(keys[depth], (const char *)parts[0], sizes[0] - 1, type);
        struct path *path = find_path(pair, keys[depth + 1]);
        if (path && type == PATH_GROUP && sizes[3] >= 8)
            path->has_ids = (int64_t)load_u64(parts[3]) != SIMCTL_NO_ID;
        bool drops = path && is_own_field(pair, path, tick);
        dropped_depth = drops ? depth : UINT32_MAX;
        if (!drops) buffer_append(kept, start, (size_t)(cursor.at - start));
    }
}

bool columns_keep_shared(struct pair *pair, uint64_t tick)
{
    const struct buffer *kept = pair->scratch;
    keep_shared(pair, 0, tick);
    keep_shared(pair, 1, tick);
    return !kept[0].failed && !kept[1].failed && kept[0].size == kept[1].size &&
           (kept[0].size == 0 || memcmp(kept[0].data, kept[1].data, kept[0].size) == 0);
}

void columns_list_own(struct pair *pair)
{
    char spelt[PATH_SIZE];
    pair->skips.size = 0;
    for (size_t i = 0; i < path_count(pair); i++) {
        const struct path *path = path_at(pair, i);
        if (!path->is_field) continue;
        spell(pair, path, spelt);
        pair_skip(pair, spelt, path->first_ticks[0] == NEVER);
    }
}
