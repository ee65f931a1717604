/* The old name of this header. */
#include "os/output.h"
