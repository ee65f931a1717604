/* The locale of a trial: "C", or one with a decimal comma. Few machines have such a one installed,
 * so its numeric part is written here, in the C library's own file format. */
#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "hunt/check/probes.h"
#include "os/paths.h"

#define LOCALE_NAME "comma"

struct numeric_file {
    uint32_t magic, count, offsets[6];
    char decimal_point[4], thousands_sep[4], grouping[4];
    uint32_t wide_decimal_point, wide_thousands_sep;
    char codeset[8];
};

static bool write_numeric(const char *path)
{
    static const struct numeric_file contents = {
        .magic = 0x20031115 ^ LC_NUMERIC,
        .count = 6,
        .offsets = {offsetof(struct numeric_file, decimal_point),
                    offsetof(struct numeric_file, thousands_sep),
                    offsetof(struct numeric_file, grouping),
                    offsetof(struct numeric_file, wide_decimal_point),
                    offsetof(struct numeric_file, wide_thousands_sep),
                    offsetof(struct numeric_file, codeset)},
        .decimal_point = ",",
        .thousands_sep = ".",
        .grouping = "\3",
        .wide_decimal_point = ',',
        .wide_thousands_sep = '.',
        .codeset = "UTF-8"};
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    bool written = fwrite(&contents, sizeof contents, 1, file) == 1;
    return fclose(file) == 0 && written;
}

/* The library keeps what it has read, so the files can go at once, and the game can still ask for
 * the user's locale by itself. */
static bool adopt_comma(void)
{
    char root[PATH_MAX] = "";
    char folder[PATH_MAX] = "";
    char file[PATH_MAX] = "";
    text_append(root, sizeof root, "%s/simctl-locale-XXXXXX", temporary_folder());
    if (!mkdtemp(root)) return false;
    text_append(folder, sizeof folder, "%s/" LOCALE_NAME, root);
    text_append(file, sizeof file, "%s/LC_NUMERIC", folder);
    setenv("LOCPATH", root, true);
    setenv("LC_NUMERIC", LOCALE_NAME, true);
    bool ok = mkdir(folder, S_IRWXU) == 0 && write_numeric(file) &&
              setlocale(LC_NUMERIC, LOCALE_NAME) && *localeconv()->decimal_point == ',';
    unlink(file);
    rmdir(folder);
    rmdir(root);
    return ok;
}

/* As std::locale::global(std::locale("")), which streams go by. */
void locale_adopt_in_cxx(void)
{
    struct cxx_locale {
        void *room[4]; /* enough to be returned in memory, as a class with a destructor is */
    } locale;
    void (*construct)(struct cxx_locale * locale, const char *name) = NULL;
    struct cxx_locale (*make_global)(const struct cxx_locale *locale) = NULL;
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    if (!library || !newlocale(LC_ALL_MASK, "", NULL)) return;
    void *symbols[] = {dlsym(library, "_ZNSt6localeC1EPKc"),
                       dlsym(library, "_ZNSt6locale6globalERKS_")};
    memcpy(&construct, &symbols[0], sizeof construct);
    memcpy(&make_global, &symbols[1], sizeof make_global);
    if (!construct || !make_global) return;
    construct(&locale, "");
    make_global(&locale);
}

bool locale_start(bool other)
{
    /* Letters and their order are a language's, if one is installed; Turkish differs the most. */
    static const char *const languages[] = {"tr_TR.UTF-8", "de_DE.UTF-8", "fr_FR.UTF-8",
                                            "en_US.UTF-8", "C.UTF-8",     "C"};
    static const char *const overrides[] = {"LC_ALL",  "LC_CTYPE",    "LC_COLLATE",
                                            "LC_TIME", "LC_MONETARY", "LC_MESSAGES"};
    if (!other) return setenv("LC_ALL", "C", true) == 0;
    for (size_t i = 0; i < sizeof overrides / sizeof *overrides; i++) unsetenv(overrides[i]);
    size_t language = 0;
    while (!setlocale(LC_ALL, languages[language])) language++;
    setenv("LANG", languages[language], true);
    if (*localeconv()->decimal_point == ',')
        unsetenv("LC_NUMERIC");
    else if (!adopt_comma())
        return false;
    /* With LOCPATH set, the library no longer looks in its archive of installed locales. */
    if (!newlocale(LC_ALL_MASK, "", NULL)) setenv("LANG", "C", true);
    return true;
}
