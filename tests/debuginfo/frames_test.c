#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "debuginfo/inspect.h"

SUITE(dwarf_frames);

/* The tests know its line numbers. */
static const char source[] =
    "#define KEEP __attribute__((noinline))\n"
    "KEEP static void *caller() { return __builtin_return_address(0); }\n"
    "namespace game { struct World {\n"
    "  __attribute__((always_inline)) void *inner() { void *volatile at = caller(); return at; }\n"
    "  KEEP void *tick(); };\n"
    "void *World::tick() { void *volatile at = inner(); return at; } }\n"
    "extern \"C\" void *where() { return game::World().tick(); }\n"
    "extern \"C\" void *where_lambda() {\n"
    "  return []() KEEP { void *volatile at = caller(); return at; }(); }\n";

/* Calls a function of a new build, and names the address that it returns. */
static size_t trace(const char *build, const char *function, struct frame *frames, size_t capacity)
{
    const char *module = format("./%s %s.so", build, function);
    write_text("world.cpp", source);
    compile(format("%s -fPIC -shared world.cpp -o '%s'", build, module));
    void *library = dlopen(module, RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    void *(*where)(void) = (void *(*)(void))dlsym(library, function);
    uint64_t address = (uintptr_t)where() - 1;
    const char *maps = shell("cat /proc/%d/maps", getpid()).out;
    dlclose(library);
    return debuginfo_backtrace(maps, &address, 1, frames, capacity);
}

static const char *words(const struct frame *frame)
{
    const char *slash = strrchr(frame->file, '/');
    return format("%s %s:%" PRIu32, frame->function, slash ? slash + 1 : frame->file, frame->line);
}

Test(dwarf_frames, inlined_calls_are_frames_with_qualified_names)
{
    static const char *const builds[] = {
        "g++ -g -O0",
        "g++ -g -O2",
        "g++ -gdwarf-4 -O2",
        "g++ -g -O2 -flto",
        "g++ -g -O2 -gsplit-dwarf",
        "g++ -g -O2 -fdebug-types-section",
        "clang++ -g -O0",
        "clang++ -g -O2",
        "clang++ -gdwarf-4 -O2",
        "clang++ -g -O2 -gsplit-dwarf",
        "clang++ -g -O2 -fdebug-types-section",
        "clang++ -g -O2 -ffunction-sections -gsplit-dwarf",
    };
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        struct frame frames[4] = {0};
        cr_expect_eq(trace(builds[i], "where", frames, 4), 2, "%s", builds[i]);
        const char *seen = format("%s, %s", words(&frames[0]), words(&frames[1]));
        cr_expect_str_eq(seen, "game::World::inner world.cpp:4, game::World::tick world.cpp:6",
                         "%s: %s", builds[i], seen);
        cr_expect_str_eq(frames[1].module, format("%s where.so", builds[i]));
    }
}

Test(dwarf_frames, a_lambda_is_found_and_capacity_is_kept)
{
    struct frame frame;
    cr_assert_eq(trace("g++ -g -O0", "where_lambda", &frame, 1), 1);
    cr_assert_str_eq(words(&frame), "where_lambda::operator() world.cpp:9");
    cr_assert_eq(trace("g++ -g -O0", "where", &frame, 1), 1);
    cr_assert_str_eq(frame.function, "game::World::inner");
}

Test(dwarf_frames, without_dwarf_the_symbol_table_gives_the_name)
{
    struct frame frames[4];
    cr_assert_eq(trace("g++ -O1", "where", frames, 4), 1);
    cr_assert_str_eq(words(frames), "game::World::tick() :0");
    /* A stripped local function must not take the name of the exported one before it. */
    cr_assert_eq(trace("g++ -O1 -s", "where_lambda", frames, 4), 1);
    cr_assert_str_eq(words(frames), " :0");
    cr_assert_neq(frames[0].offset, 0);
}

Test(dwarf_frames, a_program_at_a_fixed_address_keeps_its_addresses)
{
    write_text("main.c", "#include <stdio.h>\n#include <stdlib.h>\n"
                         "int main(void) { printf(\"%p\\n\", (void *)main); fflush(stdout);\n"
                         "  return system(\"cat /proc/$PPID/maps\"); }\n");
    compile("gcc -g -no-pie main.c -o program");
    char *maps = NULL;
    uint64_t address = strtoull(shell("./program").out, &maps, 16);
    struct frame frame;
    cr_assert_eq(debuginfo_backtrace(maps, &address, 1, &frame, 1), 1);
    cr_assert_str_eq(words(&frame), "main main.c:3");
    cr_assert_eq(frame.offset, address);
}

Test(dwarf_frames, an_address_with_no_file_is_still_a_frame)
{
    const char *maps = "1000-2000 r-xp 00003000 08:01 77   /gone/old game.so (deleted)\n"
                       "3000-4000 rwxp 00000000 00:00 0 \n"
                       "5000-6000 r-xp 00000000 00:00 0    [vdso]\n"
                       "7000-8000";
    const uint64_t addresses[] = {0x1010, 0x3010, 0x5010, 0x7010, 0};
    struct frame frames[5];
    cr_assert_eq(debuginfo_backtrace(maps, addresses, 5, frames, 5), 5);
    cr_assert_str_eq(frames[0].module, "old game.so (deleted)");
    cr_assert_eq(frames[0].offset, 0x3010);
    cr_assert_str_eq(frames[1].module, "");
    cr_assert_eq(frames[1].offset, 0x3010);
    cr_assert_str_eq(frames[2].module, "[vdso]");
    cr_assert_str_eq(frames[3].module, "");
    cr_assert_eq(frames[4].offset, 0);
}

Test(dwarf_frames, a_function_that_the_linker_dropped_names_nothing)
{
    write_text("dead.c",
               "static void __attribute__((used)) dead(void) { __asm__(\".skip 65536\"); }\n");
    compile("gcc -g -fPIC -ffunction-sections -c dead.c");
    struct frame frames[4];
    cr_assert_eq(trace("g++ -g -O2 -Wl,--gc-sections dead.o", "where", frames, 4), 2);
    cr_assert_str_eq(words(&frames[1]), "game::World::tick world.cpp:6");
}
