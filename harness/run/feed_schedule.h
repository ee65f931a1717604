/* The old name of this header. */
#include "scenario/feed_schedule.h"
