/* Holds a game's field table against its debug info. */
#ifndef RUN_TABLE_CHECK_H
#define RUN_TABLE_CHECK_H

#include "state/path.h"

/* Finds a field that the table lacks, or has as another kind. What else may differ, such as the
 * names in an enum, hides nothing from a hash. */
bool table_lacks_field(const struct layout *table, const struct layout *real,
                       char pattern[PATH_SIZE]);

#endif
