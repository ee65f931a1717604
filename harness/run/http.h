/* The old name of this header. */
#include "intake/http.h"
