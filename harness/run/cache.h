/* The old name of this header. */
#include "os/cache.h"
