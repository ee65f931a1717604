#include "matrix/stamp.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"

#define PREFIX "simctl_stamp_"

enum { STAMP_SIZE = sizeof PREFIX - 1 + 16 };

struct file_path stamp_name(const char *folder)
{
    return path_format(PREFIX "%016" PRIx64, hash_bytes(folder, strlen(folder)));
}

struct file_path stamp_header(const char *folder)
{
    return path_format("%s/stamp.h", folder);
}

bool stamp_write_header(const char *folder, struct problem *problem)
{
    struct file_path stamp = stamp_name(folder);
    struct file_path text = path_format(
        "#ifndef __ASSEMBLER__\nstatic const char %s[] __attribute__((used)) = \"%s\";\n#endif\n",
        stamp.text, stamp.text);
    return file_write(stamp_header(folder).text, text.text, strlen(text.text), problem);
}

/* Moves `at` on to the next stamp. */
static bool find_stamp(const unsigned char *data, size_t size, size_t *at)
{
    const unsigned char *found =
        *at < size ? memmem(data + *at, size - *at, PREFIX, strlen(PREFIX)) : NULL;
    if (found) *at = (size_t)(found - data);
    return found && size - *at >= STAMP_SIZE;
}

bool stamp_check(const char *folder, const char *program, struct problem *problem)
{
    struct file_path stamp = stamp_name(folder);
    struct mapping bytes;
    if (!mapping_open(&bytes, program, problem)) return false;
    size_t own = 0;
    size_t others = 0;
    for (size_t at = 0; find_stamp(bytes.data, bytes.size, &at); at++)
        *(memcmp(bytes.data + at, stamp.text, STAMP_SIZE) == 0 ? &own : &others) += 1;
    mapping_close(&bytes);
    return (own > 0 && others == 0) ||
           FAIL(problem, VERDICT_UNUSABLE,
                "the build command linked code that it did not compile for this target: compile "
                "every file with $CC $CFLAGS or $CXX $CXXFLAGS, into $BUILD_DIR");
}

bool stamp_copy(const char *folder, const char *object, const char *to, struct problem *problem)
{
    struct file_path stamp = stamp_name(folder);
    struct buffer bytes;
    if (!file_read(object, INT32_MAX, &bytes, problem)) return false;
    for (size_t at = 0; find_stamp(bytes.data, bytes.size, &at); at++)
        memcpy(bytes.data + at, stamp.text, STAMP_SIZE);
    bool copied = file_write(to, bytes.data, bytes.size, problem);
    buffer_free(&bytes);
    return copied;
}
