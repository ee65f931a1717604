/* The old name of this header. */
#include "scenario/scenario.h"
