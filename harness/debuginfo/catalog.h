/* The named types of all of a file's units, by name. */
#ifndef DEBUGINFO_CATALOG_H
#define DEBUGINFO_CATALOG_H

#include "debuginfo/file.h"

struct catalog_entry {
    uint64_t key;
    size_t order; /* in the file */
    Dwarf_Die die;
};

struct catalog_range {
    struct catalog_entry *entries;
    size_t count;
};

/* Reads the whole file, once. Fails only for lack of memory. */
bool catalog_build(struct debuginfo *info);

/* The types whose own name is the last part of `name`, whatever their scope, in the file's order.
 */
struct catalog_range catalog_lookup(const struct debuginfo *info, const char *name);

enum name_match { NAME_DIFFERS, NAME_LACKS_SCOPES, NAME_EXACT };

/* How well a name, which may have scopes, fits a type. */
enum name_match catalog_match(Dwarf_Die *type, const char *name);

/* Replaces a declaration with the definition that another unit has, if one does. */
bool catalog_define(const struct debuginfo *info, Dwarf_Die *type);

/* The name of a type that is spelt nearly so, or NULL. */
const char *catalog_suggest(const struct debuginfo *info, const char *name);

#endif
