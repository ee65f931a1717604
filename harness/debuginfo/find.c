/* Picks the one type that a game means by a name and a size. */
#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "debuginfo/catalog.h"
#include "debuginfo/die.h"
#include "debuginfo/type.h"

/* Why a candidate is likely the type meant. A higher bit outweighs all lower ones. */
enum { RANK_FITS = 1, RANK_GAME_UNIT = 2, RANK_KEYWORD = 4, RANK_EXACT_NAME = 8 };

struct search {
    struct debuginfo *info;
    const char *spelling, *name; /* with and without a keyword in front */
    uint64_t size;

    Dwarf_Die best;
    unsigned rank;
    bool ambiguous;
    bool saw_other_size, saw_fault;
    uint64_t other_size;
    struct problem fault;
};

static const char *without_keyword(const char *name)
{
    static const char *const keywords[] = {"struct ", "class ", "union ", "enum "};
    name += strspn(name, " ");
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
        if (strncmp(name, keywords[i], strlen(keywords[i])) == 0)
            return without_keyword(name + strlen(keywords[i]));
    return name;
}

/* Equal for the copies of one definition that each unit has, and seldom for anything else. */
static uint64_t fingerprint(const struct debuginfo *info, Dwarf_Die *type)
{
    struct problem ignored;
    uint64_t hash = 0;
    type_size(info, *type, &hash, &ignored);
    for (Dwarf_Die child = die_first_child(type); child.addr; child = die_next(child)) {
        if (dwarf_tag(&child) != DW_TAG_member || dwarf_hasattr(&child, DW_AT_declaration))
            continue;
        const char *name = die_name(&child);
        Dwarf_Die member_type;
        uint64_t size = 0;
        if (dwarf_hasattr(&child, DW_AT_artificial)) continue;
        if (type_of(&child, &member_type, &ignored)) type_size(info, member_type, &size, &ignored);
        hash = hash_bytes_seeded(name, strlen(name), hash + size);
    }
    return hash;
}

static void consider(struct search *search, Dwarf_Die *candidate)
{
    enum name_match match = catalog_match(candidate, search->name);
    if (match == NAME_DIFFERS) return;
    Dwarf_Die type = *candidate;
    uint64_t size = 0;
    if (!type_size(search->info, type, &size, &search->fault) ||
        !type_resolve(search->info, &type, &search->fault)) {
        search->saw_fault = true;
        return;
    }
    if (search->size != 0 && size != search->size) {
        search->saw_other_size = true;
        search->other_size = size;
        return;
    }
    /* In C, "struct world" and "world" may be two types. */
    bool has_keyword = search->name != search->spelling;
    bool is_typedef = dwarf_tag(candidate) == DW_TAG_typedef;
    bool in_game_unit = candidate->cu == search->info->catalog.game_unit.cu &&
                        !dwarf_hasattr(candidate, DW_AT_declaration);
    unsigned rank = RANK_FITS;
    if (match == NAME_EXACT) rank |= RANK_EXACT_NAME;
    if (has_keyword != is_typedef) rank |= RANK_KEYWORD;
    if (in_game_unit) rank |= RANK_GAME_UNIT;
    if (rank > search->rank) {
        search->best = type;
        search->rank = rank;
        search->ambiguous = false;
    } else if (rank == search->rank &&
               fingerprint(search->info, &type) != fingerprint(search->info, &search->best)) {
        search->ambiguous = true;
    }
}

static void explain_absence(const struct search *search, struct problem *problem)
{
    const struct debuginfo *info = search->info;
    if (search->saw_other_size) {
        problem_set(problem, VERDICT_UNUSABLE,
                    "\"%s\" has %" PRIu64 " bytes in the debug info of %s, but the game says "
                    "%" PRIu64,
                    search->spelling, search->other_size, info->name, search->size);
    } else if (search->saw_fault) {
        *problem = search->fault;
    } else if (info->catalog.missing_dwo) {
        problem_set(problem, VERDICT_UNUSABLE,
                    "the debug info of %s has no type \"%s\", and its part in %s is missing, "
                    "stale or unreadable; restore that file, or build without -gsplit-dwarf",
                    info->name, search->spelling, info->catalog.missing_dwo);
    } else {
        char hint[256] = "";
        const char *near = catalog_suggest(info, search->name);
        if (near) text_append(hint, sizeof hint, " (did you mean \"%s\"?)", near);
        problem_set(problem, VERDICT_UNUSABLE,
                    "the debug info of %s has no type \"%s\"%s; if the name is right, build with "
                    "-g -fno-eliminate-unused-debug-types",
                    info->name, search->spelling, hint);
    }
}

bool type_find(struct debuginfo *info, const char *name, size_t size, Dwarf_Die *type,
               struct problem *problem)
{
    if (!info->dwarf)
        return FAIL(problem, VERDICT_UNUSABLE, "%s has no debug info; build it with -g",
                    info->name);
    if (!catalog_build(info)) return FAIL_MEMORY(problem);
    struct search search = {.info = info, .name = without_keyword(name), .size = size};
    search.spelling = name + strspn(name, " ");
    struct catalog_range range = catalog_lookup(info, search.name);
    for (size_t i = 0; i < range.count; i++) consider(&search, &range.entries[i].die);
    if (search.rank == 0) {
        explain_absence(&search, problem);
        return false;
    }
    if (search.ambiguous)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "%s has several different types named \"%s\"; qualify the name, or rename one",
                    info->name, search.spelling);
    *type = search.best;
    return true;
}
