/* Recordings inside .gz and .zip files. A name in an archive is only ever compared, never opened.
 */
#ifndef RUN_ARCHIVE_H
#define RUN_ARCHIVE_H

#include <stdio.h>

#include "run/output.h"

enum file_kind {
    FILE_OTHER,
    FILE_NOT_FETCHED,
    /* a Git LFS pointer */ FILE_RECORDING,
    FILE_GZIP,
    FILE_GZIP_RECORDING,
    FILE_ZIP
};

/* By its first bytes. The file must be one that can be read twice. */
enum file_kind file_kind_of(const char *path);

/* Does it end in .simrec or .simrec.gz? */
bool is_named_as_recording(const char *path);

/* What is cut short or damaged unpacks as far as it goes: a recording has checks of its own. What
 * would unpack past the limits is VERDICT_UNUSABLE. */
bool gzip_unpack(const char *path, struct output *to, struct problem *problem);

/* A NULL `member` means the one recording that the archive has. */
bool zip_unpack(const char *path, const char *member, struct output *to, struct problem *problem);

/* Appends the names of the recordings in it, each with its NUL. */
bool zip_list_recordings(const char *path, struct buffer *names, struct problem *problem);

struct zip_member {
    const char *name;
    const char *path; /* of the file that has its bytes */
};

bool zip_write(const struct output *scratch, const struct zip_member *members, size_t count,
               struct problem *problem);

#endif
