/* The old name of this header. */
#include "scenario/field_json.h"
