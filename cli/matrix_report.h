/* A matrix as a table, as JSON, and as one verdict. */
#ifndef CLI_MATRIX_REPORT_H
#define CLI_MATRIX_REPORT_H

#include "cli/report.h"
#include "matrix/matrix.h"

void report_matrix(const struct matrix *matrix, const struct header *header, struct report *report);

#endif
