/* Reading one debugging information entry (DIE). */
#ifndef DEBUGINFO_DIE_H
#define DEBUGINFO_DIE_H

#include <elfutils/libdw.h>
#include <stdbool.h>

enum {
    QUALIFIED_NAME_SIZE = 2048,
    /* Bounds every walk down a tree or along references, which a damaged file can make endless. */
    MAX_DIE_DEPTH = 128
};

/* These walk an entry's children. Past the last one, addr is NULL. */
Dwarf_Die die_first_child(Dwarf_Die *die);
Dwarf_Die die_next(Dwarf_Die die);

/* These two leave their result alone if the attribute is absent. A negative number comes back in
 * two's complement. `target` may be `die`. */
bool die_number(Dwarf_Die *die, unsigned name, uint64_t *value);
bool die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target);

/* Each of these is "" if not known. */
const char *die_name(Dwarf_Die *die);
const char *die_producer(Dwarf_Die *die);

/* A struct, a class or a union. */
bool die_is_record(Dwarf_Die *die);

/* The name with its scopes, as in "ns::World::tick". Scopes that have no name are left out, and so
 * are inline namespaces. */
void die_qualified_name(Dwarf_Die *die, char *out, size_t capacity);

/* The same, but with inline namespaces. */
void die_full_name(Dwarf_Die *die, char *out, size_t capacity);

#endif
