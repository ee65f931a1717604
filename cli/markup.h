/* HTML and XML, in which text from a user or a file stays text. */
#ifndef CLI_MARKUP_H
#define CLI_MARKUP_H

#include <stdio.h>

#include "base/problem.h"

/* The format is markup, and may have only %s, each of which is escaped for text or an attribute. */
void markup_print(FILE *out, const char *format, ...) PRINTF_LIKE(2);

/* A page that needs nothing else, and may load or run nothing. */
void markup_page_begin(FILE *out, const char *title);
void markup_page_end(FILE *out);

#endif
