#include "matrix/target.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "os/job.h"

#ifdef __aarch64__
#define MUSL_LIBRARIES "/usr/lib/aarch64-linux-musl"
#else
#define MUSL_LIBRARIES "/usr/lib/x86_64-linux-musl"
#endif

#define WASI_FLAGS "--target=wasm32-wasi -nostdlibinc -fwasm-exceptions"
#define WASI_HEADERS "/usr/include/wasm32-wasi"

#define NATIVE_GCC(target_name, flags)                                                             \
    {                                                                                              \
        .name = (target_name), .cc = "gcc", .cxx = "g++", .own_flags = (flags), .is_native = true, \
        .needs = {{"gcc", "gcc", false}, {"g++", "g++", true}},                                    \
    }

#define EMULATED(target_name, triple, architecture, emulator)                                      \
    {                                                                                              \
        .name = (target_name), .cc = triple "-gcc", .cxx = triple "-g++", .link_flags = "-static", \
        .run = (emulator),                                                                         \
        .needs = {{"gcc-" triple, triple "-gcc", false},                                           \
                  {"g++-" triple, triple "-g++", true},                                            \
                  {"libc6-dev-" architecture "-cross", "/usr/" triple "/lib/libc.a", false},       \
                  {"qemu-user", (emulator), false}},                                               \
    }

/* Windows and wasm get the 8 MiB of stack that Linux gives. */
static const struct target builtins[] = {
    NATIVE_GCC("gcc-O0", "-O0"),
    NATIVE_GCC("gcc-O2", "-O2"),
    NATIVE_GCC("gcc-native", "-O2 -march=native"),
    {.name = "clang",
     .cc = "clang",
     .cxx = "clang++",
     .is_native = true,
     .needs = {{"clang", "clang", false}}},
    {.name = "musl",
     .cc = "musl-gcc",
     .cxx = "g++",
     .link_flags = "-static -B" MUSL_LIBRARIES " -L" MUSL_LIBRARIES " -Wl,--eh-frame-hdr",
     .shim = "musl_cxx.c",
     .is_native = true,
     .cxx_limit = "Debian's C++ library is built for glibc, and only part of it works on musl",
     .needs = {{"musl-tools", "musl-gcc", false}, {"g++", "g++", true}}},
    EMULATED("i686", "i686-linux-gnu", "i386", "qemu-i386"),
    EMULATED("arm64", "aarch64-linux-gnu", "arm64", "qemu-aarch64"),
    EMULATED("s390x", "s390x-linux-gnu", "s390x", "qemu-s390x"),
    {.name = "windows",
     .cc = "x86_64-w64-mingw32-gcc",
     .cxx = "x86_64-w64-mingw32-g++",
     .link_flags = "-static -Wl,--stack,8388608",
     .launcher = LAUNCH_WINE,
     .run = "wine",
     .needs = {{"gcc-mingw-w64-x86-64-win32", "x86_64-w64-mingw32-gcc", false},
               {"g++-mingw-w64-x86-64-win32", "x86_64-w64-mingw32-g++", true},
               {"wine", "wine", false},
               {"wine64", "wineserver", false}}},
    {.name = "wasm",
     .cc = "clang " WASI_FLAGS " -isystem " WASI_HEADERS,
     .cxx = "clang++ " WASI_FLAGS " -isystem " WASI_HEADERS "/c++/v1 -isystem " WASI_HEADERS,
     .link_flags = "-Wl,--stack-first,-z,stack-size=8388608",
     .shim = "wasm_exceptions.c",
     .cxx_limit = "WASI's C++ has no threads",
     .launcher = LAUNCH_NODE,
     .run = "node --no-warnings --experimental-wasi-unstable-preview1",
     .needs = {{"clang", "clang", false},
               {"lld", "wasm-ld", false},
               {"wasi-libc", WASI_HEADERS "/stdio.h", false},
               {"libclang-rt-dev-wasm32", "/usr/lib/llvm-*/lib/clang/*/lib/was*/*builtins*.a",
                false},
               {"libc++-dev-wasm32", "/usr/lib/wasm32-wasi/libc++.a", true},
               {"nodejs", "node", false}}},
};

const struct target *target_builtin(size_t index)
{
    return index < sizeof builtins / sizeof *builtins ? &builtins[index] : NULL;
}

void target_words(const struct target *target, const char *command, struct words *words)
{
    size_t first = words_count(words);
    words_split(words, command);
    if (!target->file || words_count(words) == first || !strchr(words_at(words, first), '/'))
        return;
    char *beside = file_beside(target->file, words_at(words, first));
    char *folder = beside && *beside != '/' ? realpath(".", NULL) : NULL;
    char *whole = NULL;
    if (beside &&
        asprintf(&whole, "%s%s%s", folder ? folder : "", folder ? "/" : "", beside) >= 0) {
        free(words_at(words, first));
        BUFFER_ITEMS(words->list, char *)[first] = whole;
    }
    free(folder);
    free(beside);
}

static bool is_present(const char *sign)
{
    if (*sign != '/') return program_exists(sign);
    glob_t found;
    bool exists = glob(sign, 0, NULL, &found) == 0;
    globfree(&found);
    return exists;
}

static void need_program(const struct target *target, const char *command, struct words *missing)
{
    struct words words = {0};
    target_words(target, command, &words);
    if (words_count(&words) > 0 && !program_exists(words_at(&words, 0)))
        words_add(missing, "%s", words_at(&words, 0));
    words_free(&words);
}

void target_missing(const struct target *target, bool with_cxx, struct words *missing)
{
    for (const struct need *need = target->needs; need->package; need++)
        if ((with_cxx || !need->is_for_cxx) && !is_present(need->sign))
            words_add(missing, "%s", need->package);
    if (!target->file) return;
    need_program(target, target->cc, missing);
    need_program(target, with_cxx ? target->cxx : NULL, missing);
    need_program(target, target->run, missing);
}
