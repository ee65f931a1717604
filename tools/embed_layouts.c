/* A step of the build: prints the table of run/builtin.h, from the built-in games' debug info.
 *
 *     embed_layouts OBJECT TYPE [OBJECT TYPE]...
 */
#include <stdio.h>

#include "debuginfo/debuginfo.h"
#include "format/layout_codec.h"

static bool print_layout(const char *object, const char *type_name, struct problem *problem)
{
    struct layout layout;
    struct buffer bytes = {0};
    struct debuginfo *info = debuginfo_open(object, problem);
    if (!info) return false;
    bool found = debuginfo_layout(info, type_name, 0, &layout, problem);
    debuginfo_close(info);
    if (!found) return false;
    layout_encode(&layout, &bytes);
    printf("    {\"%s\",\n     (const unsigned char[]){", type_name);
    for (size_t i = 0; i < bytes.size; i++)
        printf("%s%u,", i % 32 ? "" : "\n         ", bytes.data[i]);
    printf("},\n     %zu},\n", bytes.size);
    bool whole = !bytes.failed;
    layout_free(&layout);
    buffer_free(&bytes);
    return whole || FAIL_MEMORY(problem);
}

int main(int count, char **words)
{
    struct problem problem;
    puts("#include \"run/builtin.h\"\n\nconst struct builtin_layout builtin_layouts[] = {");
    for (int i = 1; i + 1 < count; i += 2) {
        if (print_layout(words[i], words[i + 1], &problem)) continue;
        fprintf(stderr, "%s: %s\n", words[i], problem.message);
        return 1;
    }
    puts("    {0}};");
    return fflush(stdout) != 0;
}
