/* The old name of this header. */
#include "intake/archive.h"
