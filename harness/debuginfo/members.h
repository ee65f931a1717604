/* A record's data members as one flat list, with those of its bases and anonymous structs. */
#ifndef DEBUGINFO_MEMBERS_H
#define DEBUGINFO_MEMBERS_H

#include "debuginfo/file.h"

struct member {
    const char *name; /* "" for an anonymous union */
    Dwarf_Die type;   /* not yet resolved */
    uint64_t offset_bits;
    uint64_t bit_size; /* 0 unless it is a bit-field */

    /* To tell members of one name apart. */
    const char *owner; /* the class that declares it */
    unsigned base_depth;
    bool needs_owner;
    unsigned repeat;         /* how many before it have the same name and owner */
    bool in_anonymous_union; /* listed after that union, and only while names are compared */
};

/* Appends the members of a resolved record to an empty buffer, which the caller frees. Each entry
 * that is read takes one from `budget`, and the type is refused when that runs out. */
bool members_collect(const struct debuginfo *info, Dwarf_Die *record, struct buffer *members,
                     uint64_t *budget, struct problem *problem);

/* The name to show, which no other member of the list has. */
void member_unique_name(const struct member *member, char *out, size_t capacity);

/* Is this a standard class, such as std::array, that may be no more than its one member? */
bool is_standard_wrapper(Dwarf_Die *record);

#endif
