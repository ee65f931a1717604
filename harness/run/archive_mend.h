/* The old name of this header. */
#include "intake/archive_mend.h"
