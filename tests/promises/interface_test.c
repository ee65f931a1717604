/* A program written against a release keeps working: nothing that the two lists name may change. */
#include <string.h>

#include "support/support.h"

SUITE(interface);

static struct outcome compile_against_headers(const char *edit)
{
    shell("cp -r %s . && sed -i '%s' simctl/*.h", in_repo("harness/include/simctl"), edit);
    write_text("check.c",
               "#define HOLDS(what) _Static_assert(what, #what);\n"
               "#define IS(thing, type) __builtin_types_compatible_p(__typeof__(thing), type)\n"
               "#define MEMBER(of, name, at, type) \\\n"
               "    HOLDS(offsetof(struct of, name) == at && IS(((struct of *)0)->name, type))\n"
               "#define VALUE(name, number) HOLDS(name == number)\n"
               "#define FUNCTION(name, type) HOLDS(IS(name, type))\n");
    return shell("cc -fsyntax-only -I. $(printf -- '-include %%s ' simctl/*.h) -include check.c "
                 "-x c %s",
                 in_repo("tests/promises/released_headers.txt"));
}

Test(interface, the_headers_declare_all_that_was_released)
{
    struct outcome outcome = compile_against_headers("");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    assert_contains(compile_against_headers("s/uint32_t mtu;/uint64_t mtu;/").err, "mtu");
}

Test(interface, each_released_command_has_its_flags)
{
    const char *list = shell("grep -v '^#' %s", in_repo("tests/promises/released_flags.txt")).out;
    const char *help = NULL;
    size_t flags = 0;
    for (size_t size; (size = strcspn(list, " \n")) > 0; list += size + 1) {
        const char *word = format("%.*s", (int)size, list);
        if (*word != '-') {
            help = shell("simctl %s --help | grep '^  -' | tr ',\\n' '  '", word).out;
            continue;
        }
        cr_assert(help && strstr(help, format(" %s ", word)), "%s is not in:\n%s", word, help);
        flags++;
    }
    cr_assert_gt(flags, 250);
}
