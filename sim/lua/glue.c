/* The adapter's own Lua code, which the assembler copies in from glue/. */
#include <string.h>

#include "lua/vm.h"

#define PARTS(F) \
    F(boot) F(game) F(files) F(world) F(ctypes) F(closures) F(canvas) F(steer) F(variables) F(watch)

#define EMBED(part)                                    \
    __asm__(".pushsection .rodata\n"                   \
            ".globl lua_glue_" #part "\n"              \
            ".hidden lua_glue_" #part "\n"             \
            "lua_glue_" #part ":\n"                    \
            ".incbin \"sim/lua/glue/" #part ".lua\"\n" \
            ".byte 0\n"                                \
            ".popsection");                            \
    extern const char lua_glue_##part[];

PARTS(EMBED)

const char *glue_source(const char *part)
{
#define FIND(name) \
    if (strcmp(part, #name) == 0) return lua_glue_##name;
    PARTS(FIND)
    return NULL;
}
