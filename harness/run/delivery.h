/* The old name of this header. */
#include "intake/delivery.h"
