#include "matrix/build.h"

#include <stdlib.h>
#include <string.h>

#include "matrix/build_flags.h"
#include "matrix/change.h"

#define FOR_EACH_CHANGE(change, set)                                                             \
    for (const struct change_def *(change) = change_defs; (change) < change_defs + CHANGE_COUNT; \
         (change)++)                                                                             \
        if ((set)&CHANGE_BIT((change)-change_defs))

/* One list of flags serves both languages, so each is spared the other's standard. */
static bool suits(const char *flag, bool is_cxx)
{
    bool is_standard = starts_with(flag, "-std=") || starts_with(flag, "--std=");
    return !is_standard || (strstr(flag, "++") != NULL) == is_cxx;
}

/* clang up to 15 wants a second flag for zeroed locals, and from 18 on refuses it. */
static void allow_zeroing(const struct build_def *def, struct words *flags)
{
    static const char permission[] =
        "-enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang";
    struct words probe = {0};
    struct problem ignored;
    target_words(def->target, def->target->cc, &probe);
    bool is_clang = words_count(&probe) > 0 && strstr(words_at(&probe, 0), "clang");
    words_add(&probe, "%s", permission);
    words_split(&probe, "-E -x c /dev/null");
    if (is_clang && run_build_step(def->shop, &probe, NULL, &ignored))
        words_add(flags, "%s", permission);
    words_free(&probe);
}

void build_compile_flags(const struct build_def *def, const char *kit, bool is_cxx,
                         struct words *flags)
{
    const struct words *cflags = &def->shop->recipe->cflags;
    const struct target *target = def->target;
    /* An optimisation level in the target's own command stands, unless the user gives another. */
    if (target->cc && !strstr(target->cc, " -O")) words_add(flags, "-O2");
    for (size_t i = 0; i < words_count(cflags); i++)
        if (suits(words_at(cflags, i), is_cxx)) words_add(flags, "%s", words_at(cflags, i));
    words_split(flags, target->own_flags);
    /* With no flags in the debug info, one that changes nothing leaves the object as it was. */
    words_split(flags, "-g -fno-eliminate-unused-debug-types -gno-record-gcc-switches -w");
    words_add(flags, "-I%s/include", kit);
    words_add(flags, "-DSIMCTL_LINKED_DRIVER"); /* empties a simctl_recorder.c among the sources */
    if (def->as_module) words_split(flags, "-fPIC -fvisibility=hidden");
    FOR_EACH_CHANGE(change, def->changes)
    {
        words_split(flags, change->flags);
        if (!change->shim || ends_with(change->shim, ".c")) continue;
        words_add(flags, "-include");
        words_add(flags, "%s/runner/shims/%s", kit, change->shim);
    }
    if (def->changes & CHANGE_BIT(CHANGE_ZEROED_LOCALS)) allow_zeroing(def, flags);
}

void build_link_flags(const struct build_def *def, struct words *flags)
{
    words_split(flags, def->target->link_flags);
    FOR_EACH_CHANGE(change, def->changes)
    words_split(flags, change->link_flags);
    words_add_all(flags, &def->shop->recipe->cflags);
    if (def->as_module) words_split(flags, def->has_own_loop ? "-pthread -ldl" : "-shared");
    words_split(flags, "-w -lm");
}

void build_shims(const struct build_def *def, const char *kit, struct words *sources)
{
    FOR_EACH_CHANGE(change, def->changes)
    if (change->shim && ends_with(change->shim, ".c"))
        words_add(sources, "%s/runner/shims/%s", kit, change->shim);
    if (def->libm_table) words_add(sources, "%s", def->libm_table);
}

enum runner_kind build_runner_kind(const struct build_def *def)
{
    if (!def->has_own_loop) return RUNNER_WITH_MAIN;
    return def->as_module ? RUNNER_RECORDER : RUNNER_FOR_LOOP;
}

bool build_support(const struct build_def *def, struct objects *objects, struct problem *problem)
{
    if (def->as_module && !def->has_own_loop) return true;
    const char *kit = def->shop->kit.text;
    struct words compiler = {0};
    struct words shims = {0};
    runner_compiler(def->shop, def->target, build_runner_kind(def), &compiler);
    build_shims(def, kit, &shims);
    bool built = true;
    for (size_t i = 0; built && i < words_count(&shims); i++)
        built = objects_add(objects, &compiler, words_at(&shims, i),
                            starts_with(words_at(&shims, i), kit), problem);
    words_free(&shims);
    words_free(&compiler);
    return built && objects_add_runner(objects, def->target, build_runner_kind(def), problem);
}

static void add_compiler(const struct target *target, bool is_cxx, struct words *words)
{
    target_words(target, is_cxx && target->cxx ? target->cxx : target->cc, words);
}

static bool compile_game(const struct build_def *def, struct objects *objects,
                         struct problem *problem)
{
    const struct recipe *recipe = def->shop->recipe;
    struct words compilers[2] = {0};
    for (int is_cxx = 0; is_cxx <= recipe->has_cxx; is_cxx++) {
        add_compiler(def->target, is_cxx, &compilers[is_cxx]);
        build_compile_flags(def, def->shop->kit.text, is_cxx, &compilers[is_cxx]);
    }
    bool built = true;
    for (size_t i = 0; built && i < words_count(&recipe->sources); i++) {
        const char *source = words_at(&recipe->sources, i);
        built = objects_add(objects, &compilers[is_cxx_source(source)], source, true, problem);
    }
    words_free(&compilers[0]);
    words_free(&compilers[1]);
    return built;
}

/* Linking is never cached: it reads libraries that no key covers. */
static bool link_program(const struct build_def *def, const struct objects *objects,
                         const char *program, struct problem *problem)
{
    bool has_cxx = def->shop->recipe->has_cxx;
    struct words arguments = {0};
    add_compiler(def->target, has_cxx, &arguments);
    words_add(&arguments, "-o");
    words_add(&arguments, "%s", program);
    words_add_all(&arguments, &objects->paths);
    if (has_cxx && !def->target->cxx) words_add(&arguments, "-lstdc++");
    build_link_flags(def, &arguments);
    bool linked = run_build_step(def->shop, &arguments, NULL, problem);
    words_free(&arguments);
    return linked;
}

static bool links_shims(const struct build_def *def)
{
    struct words shims = {0};
    build_shims(def, "", &shims);
    bool has_any = words_count(&shims) > 0;
    words_free(&shims);
    return has_any;
}

bool build_program(const struct build_def *def, struct build *build, struct problem *problem)
{
    /* MinGW would add the ending, and elsewhere it does no harm. */
    *build = (struct build){
        .program = path_format("%s/%s", def->folder, def->as_module ? "game.so" : "runner.exe")};
    struct build_def found = *def;
    if (def->shop->recipe->command || def->target->command) {
        build->has_own_loop = found.has_own_loop =
            recipe_has_own_loop(def->shop->recipe, header_is_from_own_loop(def->shop->header));
        return build_by_command(&found, build, problem);
    }
    struct objects objects = {.shop = def->shop, .folder = def->folder};
    bool built = compile_game(def, &objects, problem);
    build->has_own_loop = found.has_own_loop = objects_have_own_loop(&objects);
    build->code_hash = objects.hash;
    build->is_cached = !objects.has_compiled;
    build->is_known = objects.hash == def->known_hash && !links_shims(def);
    if (built && !build->is_known)
        built = build_support(&found, &objects, problem) &&
                link_program(&found, &objects, build->program.text, problem);
    words_free(&objects.paths);
    return built;
}
