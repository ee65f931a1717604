#include "run/content.h"

#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"

static void set_hash(struct content *content)
{
    content->hash = content->bytes.size ? hash_bytes(content->bytes.data, content->bytes.size) : 0;
}

bool content_read(struct content *content, const char *path, struct problem *problem)
{
    memset(content, 0, sizeof *content);
    if (!file_read(path, MAX_CONTENT_SIZE, &content->bytes, problem)) return false;
    /* A game could not tell it from no content at all, and would play its default. */
    if (content->bytes.size == 0)
        return FAIL(problem, VERDICT_UNUSABLE, "%s: the file is empty", path);
    set_hash(content);
    return (content->path = text_clone(path)) != NULL || FAIL_MEMORY(problem);
}

bool content_copy(struct content *content, const void *data, size_t size, struct problem *problem)
{
    memset(content, 0, sizeof *content);
    /* Content from a file has a NUL after it, and a game must not see a difference. */
    if (!buffer_append(&content->bytes, data, size) || !buffer_append_zeros(&content->bytes, 1))
        return FAIL_MEMORY(problem);
    content->bytes.size--;
    set_hash(content);
    return true;
}

bool content_is(const struct content *content, const struct header *header)
{
    return content->bytes.size == header->content_size && content->hash == header->content_hash;
}

bool content_search(struct content *content, const char *path, const struct header *header)
{
    char root[PATH_MAX];
    text_copy(root, sizeof root, path);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool found = false;
    for (FTSENT *item; walk && !found && (item = fts_read(walk)) != NULL;) {
        struct problem ignored;
        if (item->fts_info != FTS_F || (uint64_t)item->fts_statp->st_size != header->content_size)
            continue;
        found = content_read(content, item->fts_path, &ignored) && content_is(content, header);
        if (!found) content_free(content);
    }
    if (walk) fts_close(walk);
    return found;
}

void content_free(struct content *content)
{
    buffer_free(&content->bytes);
    free(content->path);
    memset(content, 0, sizeof *content);
}
