#include "run/compilers.h"

#include <string.h>

#include "base/text.h"

static bool has_word(const char *text, const char *word, size_t size)
{
    for (size_t length = 0; *text; text += length + strspn(text + length, " ")) {
        length = strcspn(text, " ");
        if (length == size && memcmp(text, word, size) == 0) return true;
    }
    return false;
}

void note_own_flags(struct result *result, const char *whose, const char *own, const char *other)
{
    char only[200] = "";
    for (size_t length = 0; *own && *other; own += length + strspn(own + length, " ")) {
        length = strcspn(own, " ");
        if (!has_word(other, own, length))
            text_append(only, sizeof only, "%s%.*s", *only ? " " : "", (int)length, own);
    }
    if (*only) result_note(result, "only %.200s's compiler has \"%s\"", whose, only);
}
