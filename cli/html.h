/* One self-contained page, with no script, built in a buffer. Check `failed` once at the end. */
#ifndef CLI_HTML_H
#define CLI_HTML_H

#include "base/buffer.h"
#include "recorder/result.h"

/* Up to and including the heading. `style` is CSS on top of what every page has, which offers the
 * colours --ink, --dim, --line, --panel, --good, --warn, --bad and --accent. */
void html_begin(struct buffer *page, const char *title, const char *style);
void html_end(struct buffer *page);

/* As printf, but what %s puts in stays text, in an element or a quoted attribute. Markup is only
 * ever the format's own. It knows %s, %%, and conversions of int, unsigned, double and %llu. */
void html_put(struct buffer *page, const char *format, ...) PRINTF_LIKE(2);

/* The verdict and its message, then the notes and what was skipped. */
void html_put_verdict(struct buffer *page, const struct result *result);

/* A chart is an SVG of this width, with its labels to the left of the plot. */
enum { CHART_WIDTH = 960, PLOT_LEFT = 68, PLOT_WIDTH = 880 };

/* A line across the plot, of a CSS class such as "grid". `label` may be NULL. */
void html_put_level(struct buffer *page, const char *style, double y, const char *label);

/* For an axis: 1, 2 or 5 times a power of ten, that cuts a range into at most this many parts. */
double html_round_step(double range, double parts);

#endif
