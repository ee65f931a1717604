#include "format/entry.h"

const char *ending_name(enum ending ending)
{
    static const char *const names[ENDING_COUNT] = {
        [ENDING_COMPLETE] = "complete",
        [ENDING_CRASHED] = "crashed",
        [ENDING_HUNG] = "hung",
        [ENDING_INVARIANT] = "invariant",
        [ENDING_EXPECTATION] = "expectation",
    };
    return names[ending];
}
