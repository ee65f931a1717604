/* The old name of this header. */
#include "os/job.h"
