/* The old name of this header. */
#include "os/files.h"
