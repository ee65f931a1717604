/* The old name of this header. */
#include "scenario/expect.h"
