/* Says what a file is, when it is not a recording that can be read. */
#ifndef FORMAT_FOREIGN_H
#define FORMAT_FOREIGN_H

#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

enum { FOREIGN_SAMPLE_SIZE = 256 };

/* Both set VERDICT_UNUSABLE. The sample is the file's first bytes. */
void foreign_explain(const uint8_t *sample, size_t size, struct problem *problem);
void foreign_explain_version(uint64_t version, struct problem *problem);

#endif
