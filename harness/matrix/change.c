#include "matrix/change.h"

#include "runner/shims/libm.h"

#define WRAP(name) ",--wrap=" #name ",--wrap=" #name "f"

const struct change_def change_defs[CHANGE_COUNT] = {
    [CHANGE_NO_CONTRACTION] = {.cause = "fma",
                               .done = "contraction off",
                               .fix = "build with -ffp-contract=off everywhere",
                               .flags = "-ffp-contract=off"},
    [CHANGE_SSE] = {.cause = "x87",
                    .done = "SSE maths",
                    .fix = "build 32-bit x86 with -msse2 -mfpmath=sse",
                    .flags = "-msse2 -mfpmath=sse"},
    [CHANGE_SIGNED_CHAR] = {.cause = "char-sign",
                            .done = "signed char",
                            .fix = "keep numbers in int8_t or uint8_t, or build with -fsigned-char",
                            .flags = "-fsigned-char"},
    [CHANGE_STABLE_QSORT] = {.cause = "sort-ties",
                             .done = "one qsort",
                             .fix = "make the comparison break every tie, by an id for example",
                             .link_flags = "-Wl,--wrap=qsort",
                             .shim = "stable_sort.c"},
    [CHANGE_STABLE_CXX_SORT] = {.cause = "sort-ties",
                                .done = "one C++ sort and heap",
                                .fix =
                                    "make the comparison break every tie, or use std::stable_sort",
                                .shim = "stable_sort.hpp"},
    [CHANGE_ONE_LIBM] = {.cause = "libm",
                         .done = "one libm",
                         .fix = "compile one maths library into the game, or use tables",
                         .link_flags = "-Wl" LIBM_UNARY(WRAP) LIBM_BINARY(WRAP) LIBM_POLAR(WRAP)
                             LIBM_COMPLEX(WRAP) WRAP(sincos),
                         .shim = "libm.c"},
    [CHANGE_ZEROED_LOCALS] = {.cause = "uninitialised",
                              .done = "local variables zeroed",
                              .fix =
                                  "set the variable before it is read; `simctl check` looks for it",
                              .flags = "-ftrivial-auto-var-init=zero"},
    [CHANGE_WRAPPING] = {.cause = "overflow",
                         .done = "wrapping arithmetic",
                         .fix = "do that arithmetic in an unsigned type, or build with -fwrapv",
                         .flags = "-fwrapv"},
    [CHANGE_NO_ALIASING] = {.cause = "aliasing",
                            .done = "no strict aliasing",
                            .fix = "move bits between types with memcpy, or build with "
                                   "-fno-strict-aliasing",
                            .flags = "-fno-strict-aliasing"},
    [CHANGE_SANITIZER] = {.flags = "-fsanitize=float-cast-overflow,signed-integer-overflow",
                          .shim = "sanitizer.c"},
    [CHANGE_SATURATION] = {.cause = "float-cast",
                           .fix = "bring the value into the integer type's range before the cast",
                           .flags = "-fno-strict-float-cast-overflow"},
};
