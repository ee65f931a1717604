/* The old name of this header. */
#include "scenario/scenario_script.h"
