#include "program/programs.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/hash.h"

const char *own_loop(const char *source, const char *flags)
{
    const char *library = in_build("lib/libsimctl-recorder.a");
    const char *command =
        format("gcc -O2 -g -fno-eliminate-unused-debug-types -I'%s' -I'%s' '%s' '%s' %s",
               in_repo("harness/include"), in_repo("tests/zoo"), in_repo("tests/games/own_loop.c"),
               in_repo(source), flags);
    const char *text = format("%s%s", command, shell("%s -E && cksum <'%s'", command, library).out);
    const char *folder = in_build(format("test-games/%016" PRIx64, hash_bytes(text, strlen(text))));
    const char *program = format("%s/game", folder);
    if (access(program, X_OK) == 0) return program;
    struct outcome built =
        shell("mkdir -p '%s' && %s '%s' -pthread -ldl -lm -o '%s'.$$ && mv '%s'.$$ '%s'", folder,
              command, library, program, program, program);
    cr_assert_eq(built.status, 0, "cannot build %s: %s", source, built.err);
    return program;
}

const char *zoo_loop(const char *name, const char *flags)
{
    return own_loop(format("tests/zoo/%s.c", name), flags);
}
