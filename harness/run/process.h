/* The old name of this header. */
#include "os/process.h"
