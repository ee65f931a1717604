#include "debuginfo/members.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "debuginfo/die.h"
#include "debuginfo/type.h"
#include "os/paths.h"

struct collector {
    const struct debuginfo *info;
    struct buffer *members;
    uint64_t *budget;
    struct problem *problem;
};

/* A record whose members are being added: the outermost, a base or an anonymous struct. */
struct part {
    Dwarf_Die record;
    uint64_t offset_bits;
    const char *owner;
    unsigned base_depth, depth;
    bool in_anonymous_union;
};

bool is_standard_wrapper(Dwarf_Die *record)
{
    static const char *const wrappers[] = {"array<", "atomic", "__atomic", "__cxx_atomic",
                                           "complex<"};
    for (size_t i = 0; i < sizeof wrappers / sizeof *wrappers; i++) {
        if (!starts_with(die_name(record), wrappers[i])) continue;
        char name[sizeof "std::"];
        die_qualified_name(record, name, sizeof name);
        return strcmp(name, "std::") == 0;
    }
    return false;
}

static bool byte_offset(Dwarf_Die *die, uint64_t *offset)
{
    Dwarf_Attribute attribute;
    *offset = 0;
    if (!dwarf_attr(die, DW_AT_data_member_location, &attribute)) return true;
    if (die_number(die, DW_AT_data_member_location, offset)) return true;
    /* DWARF 2 has only expressions here. */
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (dwarf_getlocation(&attribute, &steps, &count) != 0 || count != 1) return false;
    *offset = steps[0].number;
    return steps[0].atom == DW_OP_plus_uconst;
}

/* Sets offset_bits, in memory order from the start of the record that declares the member. */
static bool locate(const struct collector *collector, Dwarf_Die *die, struct member *member)
{
    die_number(die, DW_AT_bit_size, &member->bit_size);
    if (die_number(die, DW_AT_data_bit_offset, &member->offset_bits)) return true;
    uint64_t offset = 0;
    if (!byte_offset(die, &offset)) return FAIL_DAMAGED(collector->problem);
    member->offset_bits = saturating_product(offset, 8);

    /* The older form counts from the top bit of a storage unit, and is negative where a packed
     * field sticks out of it. */
    uint64_t from_top = 0;
    uint64_t unit_size = 0;
    if (!die_number(die, DW_AT_bit_offset, &from_top)) return true;
    if (!die_number(die, DW_AT_byte_size, &unit_size) &&
        !type_size(collector->info, member->type, &unit_size, collector->problem))
        return false;
    bool big_endian = collector->info->header.e_ident[EI_DATA] == ELFDATA2MSB;
    member->offset_bits += big_endian ? from_top : unit_size * 8 - from_top - member->bit_size;
    return true;
}

/* clang up to 14 describes a bit-field as wide as its type as a plain member, at the byte where it
 * starts. In a packed struct that byte may be shared with the bit-field before it. */
static bool restore_full_width_bit_field(const struct collector *collector, struct member *member)
{
    size_t count = BUFFER_COUNT(*collector->members, struct member);
    if (count == 0 || member->bit_size > 0) return true;
    const struct member *previous = BUFFER_ITEMS(*collector->members, struct member) + count - 1;
    uint64_t previous_end = previous->offset_bits + previous->bit_size;
    if (previous->in_anonymous_union != member->in_anonymous_union) return true;
    if (previous_end % 8 == 0 || previous_end / 8 * 8 != member->offset_bits) return true;
    Dwarf_Die type = member->type;
    uint64_t size = 0;
    if (!type_resolve(collector->info, &type, collector->problem)) return false;
    if (die_is_record(&type) || !die_number(&type, DW_AT_byte_size, &size)) return true;
    member->offset_bits = previous_end;
    member->bit_size = size * 8;
    return true;
}

static bool append(const struct collector *collector, const struct member *member)
{
    return buffer_append(collector->members, member, sizeof *member) ||
           FAIL_MEMORY(collector->problem);
}

static bool add_part(const struct collector *collector, struct part part);

static bool add_base(const struct collector *collector, struct part *part, Dwarf_Die *die)
{
    struct part base = {.base_depth = part->base_depth + 1, .depth = part->depth + 1};
    if (!type_of(die, &base.record, collector->problem) ||
        !type_resolve(collector->info, &base.record, collector->problem))
        return false;
    base.owner = die_name(&base.record);
    uint64_t virtuality = DW_VIRTUALITY_none;
    die_number(die, DW_AT_virtuality, &virtuality);
    if (virtuality != DW_VIRTUALITY_none)
        return FAIL(collector->problem, VERDICT_UNUSABLE,
                    "\"%s\" has the virtual base \"%s\", whose place the debug info does not fix; "
                    "give the game a describe hook",
                    part->owner, base.owner);
    uint64_t offset = 0;
    if (!byte_offset(die, &offset)) return FAIL_DAMAGED(collector->problem);
    base.offset_bits = part->offset_bits + offset * 8;
    return add_part(collector, base);
}

static bool add_member(const struct collector *collector, struct part *part, Dwarf_Die *die,
                       bool follows_member)
{
    struct member member = {
        .name = die_name(die), .owner = part->owner, .base_depth = part->base_depth};
    member.in_anonymous_union = part->in_anonymous_union;
    if (!type_of(die, &member.type, collector->problem) || !locate(collector, die, &member))
        return false;
    member.offset_bits += part->offset_bits;
    if (!member.name[0]) {
        if (member.bit_size > 0) return true; /* padding */
        struct part inner = *part;
        inner.record = member.type;
        inner.offset_bits = member.offset_bits;
        inner.depth++;
        if (!type_resolve(collector->info, &inner.record, collector->problem)) return false;
        if (dwarf_tag(&inner.record) == DW_TAG_union_type) {
            inner.in_anonymous_union = true;
            return append(collector, &member) && add_part(collector, inner);
        }
        if (die_is_record(&inner.record)) return add_part(collector, inner);
        member.name = "unnamed";
    }
    /* gcc says "_vptr.Base" and clang "_vptr$Base". */
    if (dwarf_hasattr(die, DW_AT_artificial) && starts_with(member.name, "_vptr"))
        member.name = "_vptr";
    if (part->base_depth > 0 && member.name[0] == '_' && is_standard_wrapper(&part->record))
        member.name = "value";
    if (follows_member && !restore_full_width_bit_field(collector, &member)) return false;
    return append(collector, &member);
}

static bool add_part(const struct collector *collector, struct part part)
{
    if (part.depth > MAX_DIE_DEPTH)
        return FAIL(collector->problem, VERDICT_UNUSABLE, "base classes nest over %d deep",
                    MAX_DIE_DEPTH);
    bool is_union = dwarf_tag(&part.record) == DW_TAG_union_type;
    bool follows_member = false;
    for (Dwarf_Die child = die_first_child(&part.record); child.addr; child = die_next(child)) {
        int tag = dwarf_tag(&child);
        bool is_static = dwarf_hasattr(&child, DW_AT_declaration);
        if (tag != DW_TAG_inheritance && (tag != DW_TAG_member || is_static)) continue;
        if (*collector->budget == 0)
            return FAIL(collector->problem, VERDICT_UNUSABLE, "the type has over %u fields",
                        MAX_FIELDS);
        --*collector->budget;
        if (tag == DW_TAG_inheritance ? !add_base(collector, &part, &child)
                                      : !add_member(collector, &part, &child, follows_member))
            return false;
        follows_member = tag == DW_TAG_member && !is_union;
    }
    return true;
}

/* Template arguments are left out: their spelling depends on the compiler, and a comma would split
 * a list of paths. */
static size_t owner_length(const struct member *member)
{
    return strcspn(member->owner, "<");
}

static int compare_by_name(const void *left, const void *right, void *list)
{
    const struct member *a = (const struct member *)list + *(const size_t *)left;
    const struct member *b = (const struct member *)list + *(const size_t *)right;
    int order = strcmp(a->name, b->name);
    if (order != 0) return order;
    if (a->base_depth != b->base_depth) return a->base_depth < b->base_depth ? -1 : 1;
    return (a > b) - (a < b);
}

/* `order` lists members of one name, the most derived first. That one hides the rest, as in C++,
 * and keeps the plain name unless it has a rival. */
static void settle_clash(struct member *members, const size_t *order, size_t count)
{
    bool has_rival = members[order[0]].base_depth == members[order[1]].base_depth;
    for (size_t i = has_rival ? 0 : 1; i < count; i++) {
        struct member *member = &members[order[i]];
        member->needs_owner = true;
        for (size_t j = i; j-- > 0;) {
            const struct member *earlier = &members[order[j]];
            size_t length = owner_length(member);
            if (!earlier->needs_owner || owner_length(earlier) != length ||
                strncmp(earlier->owner, member->owner, length) != 0)
                continue;
            member->repeat = earlier->repeat + 1;
            break;
        }
    }
}

static bool settle_clashes(struct member *members, size_t count)
{
    if (count < 2) return true;
    size_t *order = malloc(count * sizeof *order);
    if (!order) return false;
    for (size_t i = 0; i < count; i++) order[i] = i;
    qsort_r(order, count, sizeof *order, compare_by_name, members);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *name = members[order[first]].name;
        while (end < count && strcmp(members[order[end]].name, name) == 0) end++;
        if (name[0] && end - first > 1) settle_clash(members, order + first, end - first);
    }
    free(order);
    return true;
}

/* An anonymous union lends its members' names to its parent. If one of them clashes there, the
 * union gets a name, and so keeps them to itself. */
static void drop_union_members(struct buffer *list)
{
    struct member *members = BUFFER_ITEMS(*list, struct member);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(*list, struct member); i++) {
        if (!members[i].in_anonymous_union) {
            members[kept++] = members[i];
        } else if (members[i].needs_owner && !members[kept - 1].name[0]) {
            members[kept - 1].name = members[i].name;
            members[kept - 1].needs_owner = true;
            members[kept - 1].repeat = members[i].repeat;
        }
    }
    list->size = kept * sizeof *members;
}

bool members_collect(const struct debuginfo *info, Dwarf_Die *record, struct buffer *members,
                     uint64_t *budget, struct problem *problem)
{
    struct collector collector = {info, members, budget, problem};
    if (!add_part(&collector, (struct part){.record = *record, .owner = die_name(record)}))
        return false;
    if (!settle_clashes(BUFFER_ITEMS(*members, struct member),
                        BUFFER_COUNT(*members, struct member)))
        return FAIL_MEMORY(problem);
    drop_union_members(members);
    return true;
}

void member_unique_name(const struct member *member, char *out, size_t capacity)
{
    out[0] = '\0';
    if (member->needs_owner) {
        text_append(out, capacity, "%.*s", (int)owner_length(member), member->owner);
        if (member->repeat > 0) text_append(out, capacity, "#%u", member->repeat + 1);
        text_append(out, capacity, "::");
    }
    text_append(out, capacity, "%s", member->name);
}
