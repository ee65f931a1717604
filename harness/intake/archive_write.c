#include <errno.h>
#include <minizip/zip.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "intake/archive.h"

enum { BLOCK_SIZE = 1 << 16 };

/* minizip's own fields for this changed their type between versions. */
static uLong dos_date(time_t moment)
{
    struct tm when;
    if (!localtime_r(&moment, &when) || when.tm_year < 80) return 0;
    return (uLong)(when.tm_year - 80) << 25 |
           (uLong)((when.tm_mon + 1) << 21 | when.tm_mday << 16 | when.tm_hour << 11 |
                   when.tm_min << 5 | when.tm_sec / 2);
}

static bool write_member(zipFile zip, const struct zip_member *member)
{
    enum { UTF8_NAME = 1 << 11, MEMORY_LEVEL = 8 };
    uint8_t block[BLOCK_SIZE];
    struct stat status;
    FILE *file = fopen(member->path, "rbe");
    if (!file) return false;
    bool ok = fstat(fileno(file), &status) == 0;
    zip_fileinfo info = {.dosDate = ok ? dos_date(status.st_mtime) : 0};
    ok = ok && zipOpenNewFileInZip4_64(zip, member->name, &info, NULL, 0, NULL, 0, NULL, Z_DEFLATED,
                                       Z_DEFAULT_COMPRESSION, 0, -MAX_WBITS, MEMORY_LEVEL,
                                       Z_DEFAULT_STRATEGY, NULL, 0, 0, UTF8_NAME,
                                       status.st_size > INT32_MAX) == ZIP_OK;
    for (size_t got; ok && (got = fread(block, 1, sizeof block, file)) > 0;)
        ok = zipWriteInFileInZip(zip, block, (unsigned)got) == ZIP_OK;
    ok = ok && !ferror(file) && zipCloseFileInZip(zip) == ZIP_OK;
    fclose(file);
    return ok;
}

bool zip_write(const struct output *scratch, const struct zip_member *members, size_t count,
               struct problem *problem)
{
    zipFile zip = zipOpen64(scratch->path, APPEND_STATUS_CREATE);
    bool ok = zip != NULL;
    for (size_t i = 0; ok && i < count; i++) ok = write_member(zip, &members[i]);
    if (zip && zipClose(zip, NULL) != ZIP_OK) ok = false;
    return ok || FAIL(problem, VERDICT_ERROR, "cannot write the zip archive: %s", strerror(errno));
}
