/* Finds the compiler flags that a build lacks, by what their lack has done to the file. */
#include <stdarg.h>
#include <string.h>

#include "base/text.h"
#include "debuginfo/covers.h"
#include "debuginfo/imports.h"
#include "hunt/doctor/parts.h"

struct exports {
    size_t count;
    char first[128];
};

static void add(struct diagnosis *diagnosis, const char *flag, const char *why, ...) PRINTF_LIKE(3);

static void add(struct diagnosis *diagnosis, const char *flag, const char *why, ...)
{
    struct missing_flag missing = {.flag = flag};
    va_list arguments;
    va_start(arguments, why);
    vsnprintf(missing.why, sizeof missing.why, why, arguments);
    va_end(arguments);
    buffer_append(&diagnosis->flags, &missing, sizeof missing);
}

/* Whatever else is wrong with a type, such as its size, no flag mends. */
static bool is_left_out(struct debuginfo *info, const char *type, const char *flag)
{
    struct layout layout;
    struct problem problem;
    if (!*type) return false;
    if (!debuginfo_layout(info, type, 0, &layout, &problem)) return strstr(problem.message, flag);
    layout_free(&layout);
    return false;
}

static void check_types(struct diagnosis *diagnosis, struct debuginfo *info, const char *compiler,
                        const struct problem *verdict)
{
    static const char keep[] = "-fno-eliminate-unused-debug-types";
    /* Without its state's type, a game does not load. */
    const char *whose = verdict->verdict == VERDICT_UNUSABLE && strstr(verdict->message, keep)
                            ? "state"
                        : is_left_out(info, diagnosis->def.input_type, keep) ? "input"
                                                                             : NULL;
    if (whose && strstr(compiler, " -g1"))
        add(diagnosis, "-g", "-g1 leaves out all types, and so the %s's", whose);
    else if (whose && !strstr(compiler, keep) && !strstr(compiler, "rustc"))
        add(diagnosis, keep,
            "the debug info lacks the %s's type, as it does any that is used only "
            "in a cast or sizeof",
            whose);
}

static void count_export(void *context, const char *name)
{
    struct exports *exports = context;
    if (strncmp(name, "simctl_", strlen("simctl_")) == 0 || (name[0] == '_' && name[1] != 'Z'))
        return;
    if (exports->count++ == 0) text_copy(exports->first, sizeof exports->first, name);
}

static void check_visibility(struct diagnosis *diagnosis, const char *path, const char *compiler)
{
    static const char hide[] = "-fvisibility=hidden";
    struct exports exports = {0};
    exports_each(path, count_export, &exports);
    if (exports.count == 0 || strstr(compiler, hide) || strstr(compiler, "rustc")) return;
    add(diagnosis, hide,
        "the module exports %s%s; where the C library has such a name too, the game gets that one",
        exports.first, exports.count > 1 ? " and more" : "");
}

static bool hashes_floats(const struct diagnosis *diagnosis)
{
    const struct understood_field *fields =
        BUFFER_ITEMS(diagnosis->fields, struct understood_field);
    for (size_t i = 0; i < BUFFER_COUNT(diagnosis->fields, struct understood_field); i++)
        if (fields[i].role == ROLE_HASHED && fields[i].type[0] == 'f') return true;
    return false;
}

/* These leave no mark but in the flags that gcc notes. ISO C, unlike GNU C and all C++, does not
 * fuse. */
static void check_floats(struct diagnosis *diagnosis, const char *compiler)
{
    if (strncmp(compiler, "GNU ", strlen("GNU ")) != 0 || !strstr(compiler, " -")) return;
    bool is_iso_c = strstr(compiler, " -std=c") && !strstr(compiler, " -std=c++");
    bool fuses = !strstr(compiler, "-ffp-contract=off") &&
                 (!is_iso_c || strstr(compiler, "-ffp-contract=fast"));
    if ((strstr(compiler, " -ffast-math") || strstr(compiler, " -Ofast")) &&
        !strstr(compiler, "-fno-fast-math"))
        add(diagnosis, "-fno-fast-math",
            "with fast maths, each compiler and each change of the code may round otherwise");
    if (fuses && hashes_floats(diagnosis))
        add(diagnosis, "-ffp-contract=off",
            "the state has floats, and on ARM64 or with -march=native a * b + c rounds otherwise");
}

void diagnose_flags(struct diagnosis *diagnosis, const char *path, const struct problem *verdict)
{
    struct problem told;
    struct debuginfo *info = debuginfo_open(path, &told);
    if (!info) return;
    diagnosis->has_build = true;
    const struct def_facts *def = &diagnosis->def;
    bool is_module = diagnosis->kind == SIM_MODULE;
    bool lacks_info = debuginfo_leaves_out(info, is_module ? "simctl_sim" : "main");
    /* What debug info there is would be a library's, and so would the flags in it. */
    const char *compiler = lacks_info ? "" : debuginfo_compiler(info);
    if (lacks_info)
        add(diagnosis, "-g", "the game has no debug info, or was stripped, so no %s is named",
            def->has_describe || def->has_table ? "source line" : "field or source line");
    else if (!def->has_table)
        check_types(diagnosis, info, compiler, verdict);
    if (is_module && def->is_known) check_visibility(diagnosis, path, compiler);
    check_floats(diagnosis, compiler);
    debuginfo_close(info);
}
