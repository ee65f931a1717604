/* The old name of this header. */
#include "scenario/stand_in.h"
