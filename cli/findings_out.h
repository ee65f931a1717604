/* An audit's findings, as text and as JSON. */
#ifndef CLI_FINDINGS_OUT_H
#define CLI_FINDINGS_OUT_H

#include "cli/report.h"
#include "hunt/check.h"

void report_finding(struct report *report, const struct finding *finding);
cJSON *json_of_finding(const struct finding *finding);

/* The members `file`, `line` and `function`, as far as they are known. */
void json_put_place(cJSON *object, const struct frame *place);

#endif
