/* The old name of this header. */
#include "os/interruption.h"
