/* What errand.c needs of parcel.c. */
#ifndef RUN_PROGRAM_PARCEL_H
#define RUN_PROGRAM_PARCEL_H

#include "run/program/errand.h"

#define PARCEL_VARIABLE "SIMCTL_PARCEL"

/* Sets the errand's parcel, size, offsets and file. */
bool parcel_pack(struct errand *errand, const struct errand_def *def, struct problem *problem);

void parcel_copy_back(const struct errand *errand, const struct errand_def *def);

#endif
