#include "run/table_check.h"

#include <string.h>

#include "base/text.h"

/* Returns 0 if there is none. Offsets tell unions with no name apart. */
static uint32_t find_listed(const struct layout *table, uint32_t parent, const char *name,
                            const struct field *real)
{
    if (layout_count(table) == 0) return 0;
    FOR_EACH_MEMBER (member, table, parent) {
        const struct field *listed = layout_field(table, member);
        if (listed->kind == real->kind && strcmp(layout_name(table, listed->name), name) == 0 &&
            (*name || listed->offset == real->offset))
            return member;
    }
    return 0;
}

static bool lacks_member(const struct layout *table, uint32_t listed, const struct layout *real,
                         uint32_t parent, char pattern[PATH_SIZE])
{
    size_t length = strlen(pattern);
    FOR_EACH_MEMBER (member, real, parent) {
        const struct field *field = layout_field(real, member);
        const char *name = layout_name(real, field->name);
        if (field->size == 0) continue;
        if (layout_field(real, parent)->kind == FIELD_ARRAY)
            text_append(pattern, PATH_SIZE, "[*]");
        else if (*name)
            text_append(pattern, PATH_SIZE, "%s%s", length ? "." : "", name);
        uint32_t found = find_listed(table, listed, name, field);
        if (!found || lacks_member(table, found, real, member, pattern)) return true;
        pattern[length] = '\0';
    }
    return false;
}

bool table_lacks_field(const struct layout *table, const struct layout *real,
                       char pattern[PATH_SIZE])
{
    *pattern = '\0';
    return lacks_member(table, 0, real, 0, pattern);
}
