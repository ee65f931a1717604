/* Recordings inside .gz and .zip files. A name in an archive is only ever compared, never opened.
 */
#ifndef INTAKE_ARCHIVE_H
#define INTAKE_ARCHIVE_H

#include <stdio.h>

#include "os/output.h"
#include "os/words.h"

enum { MOST_WRAPPERS = 3, ZIP_NAME_SIZE = 1024 };

enum file_kind {
    FILE_OTHER,
    FILE_NOT_FETCHED, /* a Git LFS pointer */
    FILE_RECORDING,
    FILE_GZIP,
    FILE_GZIP_RECORDING,
    FILE_GZIP_ZIP,
    FILE_ZIP
};

/* By its first bytes. The file must be one that can be read twice. */
enum file_kind file_kind_of(const char *path);

/* Does it end in .simrec or .simrec.gz? */
bool is_named_as_recording(const char *path);

/* What is cut short or damaged unpacks as far as it goes: a recording has checks of its own. What
 * would unpack past the limits is VERDICT_UNUSABLE. */
bool gzip_unpack(const char *path, struct output *to, struct problem *problem);

/* A NULL `*member` means the one recording that the archive has. It may lead on into an archive
 * within, as INNER#NAME does, and is left at what remains to be picked, or NULL. */
bool zip_unpack(const char *path, const char **member, struct output *to, struct problem *problem);

/* Zeroed is empty. */
struct zip_contents {
    struct words names;    /* of the recordings, and of the archives that may hold some */
    struct words archives; /* the latter again */
    bool has_lost_files;   /* it is cut short, so there may have been more */
    struct output copy;    /* open if it was gzipped or cut short: a plain, whole zip of it */
};

/* Looks into a zip, or a gzipped one. The contents need freeing on failure too. */
bool zip_survey(const char *path, struct zip_contents *contents, struct problem *problem);
void zip_contents_free(struct zip_contents *contents);

/* The limits. Past them it is VERDICT_UNUSABLE. */
bool unpacks_within_limits(uint64_t size, uint64_t packed, struct problem *problem);
bool zip_may_hold(uint64_t files, struct problem *problem);

struct zip_member {
    const char *name;
    const char *path; /* of the file that has its bytes */
};

bool zip_write(const struct output *scratch, const struct zip_member *members, size_t count,
               struct problem *problem);

#endif
