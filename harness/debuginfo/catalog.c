#include "debuginfo/catalog.h"

#include <ctype.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "debuginfo/die.h"

/* Drops what compilers and people write differently: "Pool<int, 4UL>" becomes "Pool<int,4>". */
static size_t normalize(const char *name, char out[QUALIFIED_NAME_SIZE])
{
    size_t length = 0;
    bool in_word = false;
    bool in_number = false;
    for (; *name && length + 1 < QUALIFIED_NAME_SIZE; name++) {
        unsigned char letter = (unsigned char)*name;
        if (in_number && strchr("uUlL", letter)) continue;
        in_number = isdigit(letter) && (in_number || !in_word);
        in_word = isalnum(letter) || letter == '_';
        if (letter != ' ') out[length++] = *name;
    }
    out[length] = '\0';
    return length;
}

/* What follows the last "::" that is outside template arguments. */
static const char *own_name(const char *name)
{
    const char *start = name;
    int nesting = 0;
    for (const char *at = name; *at; at++) {
        nesting += (*at == '<') - (*at == '>');
        if (nesting == 0 && at[0] == ':' && at[1] == ':') start = at + 2;
    }
    return start;
}

static uint64_t key_of(const char *name)
{
    char plain[QUALIFIED_NAME_SIZE];
    size_t length = normalize(name, plain);
    return hash_bytes(plain, length);
}

static void add_scope(struct catalog *catalog, Dwarf_Die *scope, unsigned depth)
{
    if (depth > MAX_DIE_DEPTH) return;
    for (Dwarf_Die child = die_first_child(scope); child.addr; child = die_next(child)) {
        int tag = dwarf_tag(&child);
        bool is_record = die_is_record(&child);
        bool is_type = is_record || tag == DW_TAG_typedef || tag == DW_TAG_base_type ||
                       tag == DW_TAG_enumeration_type;
        bool is_function = tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration);
        const char *name = is_type || is_function ? die_name(&child) : "";
        if (is_type && name[0]) {
            struct catalog_entry entry = {key_of(name), catalog->entries.size, child};
            buffer_append(&catalog->entries, &entry, sizeof entry);
        }
        if (is_function && strcmp(name, "simctl_sim") == 0) {
            /* After link-time optimisation, the unit that the source made is the origin's. */
            Dwarf_Die origin = child;
            die_follow(&origin, DW_AT_abstract_origin, &origin);
            dwarf_diecu(&origin, &catalog->game_unit, NULL, NULL);
        }
        if (is_record || is_function || tag == DW_TAG_namespace || tag == DW_TAG_lexical_block)
            add_scope(catalog, &child, depth + 1);
    }
}

static const char *dwo_name(Dwarf_Die *skeleton)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute));
    if (!name) name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
    return name ? name : "a .dwo file";
}

static void add_units(struct catalog *catalog, Dwarf *dwarf, bool is_split)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    Dwarf_Die split;
    uint8_t kind = 0;
    while (dwarf_get_units(dwarf, unit, &unit, NULL, &kind, &root, &split) == 0) {
        if (!root.addr) continue;
        if (kind != DW_UT_skeleton || is_split)
            add_scope(catalog, &root, 0);
        else if (split.addr)
            add_units(catalog, dwarf_cu_getdwarf(split.cu), true);
        else
            catalog->missing_dwo = dwo_name(&root);
    }
}

static int compare_entries(const void *left, const void *right)
{
    const struct catalog_entry *a = left;
    const struct catalog_entry *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

bool catalog_build(struct debuginfo *info)
{
    struct catalog *catalog = &info->catalog;
    if (!catalog->built && buffer_reserve(&catalog->entries, 1)) {
        catalog->built = true;
        add_units(catalog, info->dwarf, false);
        add_units(catalog, dwarf_getalt(info->dwarf), false);
        qsort(catalog->entries.data, BUFFER_COUNT(catalog->entries, struct catalog_entry),
              sizeof(struct catalog_entry), compare_entries);
    }
    return !catalog->entries.failed;
}

struct catalog_range catalog_lookup(const struct debuginfo *info, const char *name)
{
    struct catalog_entry *entries = BUFFER_ITEMS(info->catalog.entries, struct catalog_entry);
    size_t count = BUFFER_COUNT(info->catalog.entries, struct catalog_entry);
    uint64_t key = key_of(own_name(name));
    size_t first = 0;
    for (size_t limit = count; first < limit;) {
        size_t middle = first + (limit - first) / 2;
        if (entries[middle].key < key)
            first = middle + 1;
        else
            limit = middle;
    }
    size_t end = first;
    while (end < count && entries[end].key == key) end++;
    return (struct catalog_range){entries + first, end - first};
}

static enum name_match match_names(const char *qualified, const char *name)
{
    char actual[QUALIFIED_NAME_SIZE];
    char wanted[QUALIFIED_NAME_SIZE];
    bool is_global = strncmp(name, "::", 2) == 0;
    size_t actual_length = normalize(qualified, actual);
    size_t wanted_length = normalize(is_global ? name + 2 : name, wanted);
    if (strcmp(actual, wanted) == 0) return NAME_EXACT;
    if (is_global || actual_length <= wanted_length) return NAME_DIFFERS;
    const char *tail = actual + actual_length - wanted_length;
    return tail[-1] == ':' && strcmp(tail, wanted) == 0 ? NAME_LACKS_SCOPES : NAME_DIFFERS;
}

enum name_match catalog_match(Dwarf_Die *type, const char *name)
{
    char qualified[QUALIFIED_NAME_SIZE];
    die_full_name(type, qualified, sizeof qualified);
    enum name_match full = match_names(qualified, name);
    if (full == NAME_EXACT) return full;
    die_qualified_name(type, qualified, sizeof qualified);
    enum name_match usual = match_names(qualified, name);
    return usual > full ? usual : full;
}

bool catalog_define(const struct debuginfo *info, Dwarf_Die *type)
{
    char name[QUALIFIED_NAME_SIZE] = "";
    struct catalog_range range = catalog_lookup(info, die_name(type));
    for (size_t i = 0; i < range.count; i++) {
        Dwarf_Die *other = &range.entries[i].die;
        bool same_kind =
            die_is_record(type) ? die_is_record(other) : dwarf_tag(type) == dwarf_tag(other);
        if (!same_kind || dwarf_hasattr(other, DW_AT_declaration) ||
            dwarf_hasattr(other, DW_AT_signature))
            continue;
        if (!name[0]) die_full_name(type, name, sizeof name);
        if (catalog_match(other, name) != NAME_EXACT) continue;
        *type = *other;
        return true;
    }
    return false;
}

const char *catalog_suggest(const struct debuginfo *info, const char *name)
{
    struct catalog_entry *entries = BUFFER_ITEMS(info->catalog.entries, struct catalog_entry);
    struct suggestion suggestion = {.word = own_name(name)};
    for (size_t i = 0; i < BUFFER_COUNT(info->catalog.entries, struct catalog_entry); i++)
        if (i == 0 || entries[i].key != entries[i - 1].key)
            suggestion_offer(&suggestion, die_name(&entries[i].die));
    return suggestion.best;
}
