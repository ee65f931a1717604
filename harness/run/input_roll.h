/* The old name of this header. */
#include "scenario/input_roll.h"
