/* The old name of this header. */
#include "scenario/project.h"
