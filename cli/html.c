#include "cli/html.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static const char shared_style[] =
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1c2128;--dim:#636c76;--line:#d8dee4;"
    "--panel:#f5f7f9;--good:#1a7f37;--warn:#b07500;--bad:#cf222e;--accent:#0969da}"
    "@media(prefers-color-scheme:dark){:root{--paper:#0f1318;--ink:#e6edf3;--dim:#9198a1;"
    "--line:#30363d;--panel:#171c23;--good:#3fb950;--warn:#d29922;--bad:#f85149;--accent:#58a6ff}}"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:980px;margin:2rem auto;padding:0 1rem}"
    "h1{font-size:1.5rem;margin:0 0 .3rem}h2{font-size:1.1rem;margin:2rem 0 .2rem}"
    "p{margin:.3rem 0}.dim{color:var(--dim)}.good{color:var(--good)}.bad{color:var(--bad)}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums;margin:.6rem 0}"
    "th,td{padding:.3rem .8rem;text-align:right;border-bottom:1px solid var(--line)}"
    "th{color:var(--dim);font-weight:500}th:first-child,td:first-child{text-align:left}"
    "pre{background:var(--panel);padding:.6rem;white-space:pre-wrap;overflow-wrap:anywhere}"
    ".grid{stroke:var(--line)}svg{width:100%;display:block}svg "
    "text{font-size:12px;fill:var(--dim)}";

static void put_raw(struct buffer *page, const char *text)
{
    buffer_append(page, text, strlen(text));
}

static void put_text(struct buffer *page, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        size_t size = text_character_size(text, left);
        char entity[8];
        /* XML cannot hold these, nor most control characters. */
        bool is_barred =
            strncmp(text, "\xef\xbf\xbe", 3) == 0 || strncmp(text, "\xef\xbf\xbf", 3) == 0;
        /* These would reverse the page's own text. */
        if (size == 3 && text_is_control(text, size)) is_barred = true;
        if (size == 0 || is_barred ||
            ((unsigned char)*text < ' ' && *text != '\n' && *text != '\t')) {
            put_raw(page, "&#xfffd;");
            size = size ? size : 1;
        } else if (strchr("<>&\"'\n", *text)) {
            snprintf(entity, sizeof entity, "&#%d;", *text);
            put_raw(page, entity);
        } else {
            buffer_append(page, text, size);
        }
        text += size;
        left -= size;
    }
}

static void put_conversion(struct buffer *page, const char *conversion, va_list *arguments)
{
    char number[400] = "%";
    char kind = conversion[strlen(conversion) - 1];
    if (kind == 's') {
        put_text(page, va_arg(*arguments, const char *));
        return;
    }
    if (kind == 'f' || kind == 'g') {
        double real = va_arg(*arguments, double);
        snprintf(number, sizeof number, conversion, real);
    } else if (strstr(conversion, "ll")) {
        unsigned long long wide = va_arg(*arguments, unsigned long long);
        snprintf(number, sizeof number, conversion, wide);
    } else if (kind != '%') {
        snprintf(number, sizeof number, conversion, va_arg(*arguments, int));
    }
    put_raw(page, number);
}

void html_put(struct buffer *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *percent; (percent = strchr(format, '%')) != NULL && percent[1];) {
        char conversion[16];
        size_t length = strcspn(percent + 1, "sdufg%") + 2;
        buffer_append(page, format, (size_t)(percent - format));
        text_copy(conversion, length < sizeof conversion ? length + 1 : sizeof conversion, percent);
        put_conversion(page, conversion, &arguments);
        format = percent + strnlen(percent, length);
    }
    put_raw(page, format);
    va_end(arguments);
}

void html_begin(struct buffer *page, const char *title, const char *style)
{
    html_put(page,
             "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
             "<meta name=\"viewport\" content=\"width=device-width\">"
             "<meta http-equiv=\"Content-Security-Policy\" "
             "content=\"default-src 'none'; style-src 'unsafe-inline'\"><title>%s</title><style>",
             title);
    put_raw(page, shared_style);
    put_raw(page, style);
    html_put(page, "</style></head>\n<body><h1>%s</h1>\n", title);
}

void html_end(struct buffer *page)
{
    put_raw(page, "</body></html>\n");
}

void html_put_verdict(struct buffer *page, const struct result *result)
{
    html_put(page, "<p><b class=\"%s\">%s</b>: %s</p>\n",
             result->problem.verdict == VERDICT_PASS ? "good" : "bad",
             verdict_name(result->problem.verdict), result->problem.message);
    for (uint32_t i = 0; i < result->note_count; i++)
        html_put(page, "<p class=\"dim\">note: %s</p>\n", result->notes[i]);
    for (uint32_t i = 0; i < result->skip_count; i++)
        html_put(page, "<p class=\"dim\">skipped: %s (%s)</p>\n", result->skipped[i].what,
                 result->skipped[i].why);
}

void html_put_level(struct buffer *page, const char *style, double y, const char *label)
{
    html_put(page, "<line class=\"%s\" x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>", style,
             PLOT_LEFT, PLOT_LEFT + PLOT_WIDTH, y, y);
    if (label)
        html_put(page, "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n", PLOT_LEFT - 8,
                 y + 4, label);
}

double html_round_step(double range, double parts)
{
    double least = fmax(range, 1e-3) / parts;
    double step = pow(10, floor(log10(least)));
    return step * (least <= step ? 1 : least <= 2 * step ? 2 : least <= 5 * step ? 5 : 10);
}
