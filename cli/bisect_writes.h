/* A bisection's stores, as text and as JSON. */
#ifndef CLI_BISECT_WRITES_H
#define CLI_BISECT_WRITES_H

#include "cli/report.h"
#include "hunt/bisect.h"

struct writes_view {
    const struct bisection *bisection;
    const char *trees[2]; /* a build's checkout, which its files are named from; or NULL */
};

/* Also adds the line that is most likely at fault to the report's message. */
void report_writes(const struct writes_view *view, struct report *report);

#endif
