/* The old name of this header. */
#include "os/words.h"
