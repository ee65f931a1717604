/* The steps of a diagnosis, in their order. */
#ifndef HUNT_DOCTOR_PARTS_H
#define HUNT_DOCTOR_PARTS_H

#include "hunt/doctor.h"

/* From the recording of the match, and that match's result. */
void diagnose_fields(struct diagnosis *diagnosis, const char *recording,
                     const struct result *result);

void diagnose_hooks(struct diagnosis *diagnosis);

/* `path` is the module or program, which is only read. */
void diagnose_flags(struct diagnosis *diagnosis, const char *path, const struct problem *verdict);

#endif
