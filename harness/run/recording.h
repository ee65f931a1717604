/* The old name of this header. */
#include "intake/recording.h"
