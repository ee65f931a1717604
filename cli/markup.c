#include "cli/markup.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

/* XML has no way to write a control character, nor U+FFFE and U+FFFF. */
static bool is_unwritable(const char *text, size_t length)
{
    return length == 0 || (unsigned char)*text < ' ' || *text == '\x7f' ||
           (length == 3 && memcmp(text, "\xef\xbf", 2) == 0 && (unsigned char)text[2] >= 0xbe);
}

static void write_escaped(FILE *out, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        size_t length = text_character_size(text, left);
        if (is_unwritable(text, length))
            fputs("\xef\xbf\xbd", out);
        else if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
        left -= length ? length : 1;
    }
}

void markup_print(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *hole; (hole = strstr(format, "%s")) != NULL; format = hole + 2) {
        fwrite(format, 1, (size_t)(hole - format), out);
        write_escaped(out, va_arg(arguments, const char *));
    }
    fputs(format, out);
    va_end(arguments);
}

void markup_page_begin(FILE *out, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
          "'unsafe-inline'\">\n"
          "<style>\n"
          ":root { color-scheme: light dark }\n"
          "body { font: 15px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; "
          "padding: 0 1em }\n"
          "h2 { font-size: 1.1em; margin: 1.6em 0 .5em }\n"
          "details { border-top: 1px solid #8884; padding: .3em 0 }\n"
          "details > :not(summary) { margin: .4em 0 .4em 1.2em }\n"
          "summary { cursor: pointer }\n"
          "pre { white-space: pre-wrap; overflow-wrap: anywhere }\n"
          ".command { background: #8882; padding: .5em .8em; user-select: all }\n"
          ".good { color: #2a9149 } .bad { color: #d9423b } .dim { color: #888; font-weight: "
          "normal }\n"
          "</style>\n",
          out);
    markup_print(out, "<title>%s</title></head><body>\n<h1>%s</h1>\n", title, title);
}

void markup_page_end(FILE *out)
{
    fputs("</body></html>\n", out);
}
