#include "gate/corpus.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "gate/sniff.h"
#include "intake/archive.h"
#include "intake/delivery.h"
#include "intake/http.h"
#include "intake/recording.h"
#include "os/paths.h"
#include "scenario/scenario.h"

static void weigh_recording(struct corpus_item *item)
{
    struct recording recording;
    struct problem ignored;
    if (!recording_open(&recording, item->path, &ignored)) return;
    const struct entry *entry = NULL;
    while ((entry = recording_next(&recording, &ignored)) != NULL && entry->kind != ENTRY_END) {
        if (entry->kind != ENTRY_TICK) continue;
        item->ticks++;
        item->mark = entry->hash;
    }
    recording_close(&recording);
}

static void weigh_scenario(struct corpus_item *item)
{
    struct scenario scenario;
    struct problem ignored;
    if (!scenario_read(&scenario, item->path, &ignored)) return;
    item->ticks = scenario_length(&scenario);
    item->mark = scenario.seed;
    scenario_free(&scenario);
}

static char *join(const char *path, const char *member)
{
    char *whole = NULL;
    return asprintf(&whole, "%s%s%s", path, member ? "#" : "", member ? member : "") < 0 ? NULL
                                                                                         : whole;
}

static struct corpus_item *add_item(struct corpus *corpus, const char *name, const char *path,
                                    const char *member)
{
    struct corpus_item item = {.name = join(name, member), .path = join(path, member)};
    item.is_repeat = item.name && places_is_repeat(&corpus->places, item.name);
    if (item.name && item.path && buffer_append(&corpus->items, &item, sizeof item))
        return corpus_item(corpus, corpus_count(corpus) - 1);
    free(item.name);
    free(item.path);
    return NULL;
}

static bool add_fault(struct corpus *corpus, const char *name, const struct problem *problem)
{
    struct corpus_item *item = add_item(corpus, name, name, NULL);
    if (!item) return false;
    item->fault_verdict = problem->verdict;
    return (item->fault = text_clone(problem->message)) != NULL;
}

static bool add_recording(struct corpus *corpus, const char *name, const char *path,
                          const char *member)
{
    struct corpus_item *item = add_item(corpus, name, path, member);
    if (item && !item->is_repeat) weigh_recording(item);
    return item != NULL;
}

static bool pass_over(struct corpus *corpus, const char *name)
{
    if (places_is_repeat(&corpus->places, name)) return true;
    char *copy = text_clone(name);
    if (copy && buffer_append(&corpus->passed_over, &copy, sizeof copy)) return true;
    free(copy);
    return false;
}

/* How deep an archive lies in the file that was given, and what has been unpacked from that. */
struct descent {
    int depth;
    uint64_t packed, unpacked;
};

static uint64_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* It stays open, for the items that are read from it. */
static bool keep_copy(struct corpus *corpus, struct output *copy)
{
    if (!copy->is_open) return true;
    if (!buffer_append(&corpus->copies, copy, sizeof *copy)) return false;
    copy->is_open = false;
    return true;
}

static bool add_zip(struct corpus *corpus, const char *name, const char *path, bool asked_for,
                    struct descent *descent);

static bool add_inner_zip(struct corpus *corpus, const char *name, const char *path,
                          const char *member, struct descent *descent)
{
    struct problem problem;
    struct output copy = {0};
    char *inner = join(name, member);
    if (!inner) return false;
    bool is_unpacked =
        (++descent->depth < MOST_WRAPPERS ||
         FAIL(&problem, VERDICT_UNUSABLE, "it is past the limit of %d archives within each other",
              MOST_WRAPPERS)) &&
        unpacks_within_limits(descent->unpacked, descent->packed, &problem) &&
        output_open_scratch(&copy, &problem) && zip_unpack(path, &member, &copy, &problem);
    descent->unpacked += size_of(copy.path);
    bool ok = is_unpacked
                  ? keep_copy(corpus, &copy) && add_zip(corpus, inner, copy.path, true, descent)
                  : add_fault(corpus, inner, &problem);
    descent->depth--;
    output_close(&copy);
    free(inner);
    return ok;
}

static bool add_members(struct corpus *corpus, const char *name, const char *path,
                        struct zip_contents *contents, struct descent *descent)
{
    if (contents->copy.is_open) {
        path = contents->copy.path;
        descent->unpacked += size_of(path);
    }
    bool ok = keep_copy(corpus, &contents->copy);
    for (size_t i = 0; ok && i < words_count(&contents->names); i++) {
        const char *member = words_at(&contents->names, i);
        ok = words_has(&contents->archives, member)
                 ? add_inner_zip(corpus, name, path, member, descent)
                 : add_recording(corpus, name, path, member);
    }
    struct problem loss;
    problem_set(&loss, VERDICT_TRUNCATED,
                "the zip archive is cut short or damaged, so any later files in it are lost");
    return ok && (!contents->has_lost_files || add_fault(corpus, name, &loss));
}

static bool add_zip(struct corpus *corpus, const char *name, const char *path, bool asked_for,
                    struct descent *descent)
{
    struct zip_contents contents = {0};
    struct problem problem;
    bool ok = zip_survey(path, &contents, &problem);
    size_t count = words_count(&contents.names);
    bool is_plain = !contents.has_lost_files && words_count(&contents.archives) == 0;
    if (!ok)
        ok = add_fault(corpus, name, &problem);
    else if (count == 0 && is_plain && !asked_for)
        ok = pass_over(corpus, name);
    else if (count == 0 || (count == 1 && is_plain))
        ok = add_recording(corpus, name, path, NULL);
    else
        ok = add_members(corpus, name, path, &contents, descent);
    zip_contents_free(&contents);
    return ok;
}

static bool add_file(struct corpus *corpus, const char *name, const char *path, bool asked_for)
{
    enum file_kind kind = file_kind_of(path);
    if (kind == FILE_ZIP || kind == FILE_GZIP_ZIP)
        return add_zip(corpus, name, path, asked_for, &(struct descent){.packed = size_of(path)});
    bool named_recording = is_named_as_recording(name) || kind == FILE_NOT_FETCHED;
    if (kind == FILE_RECORDING || kind == FILE_GZIP_RECORDING || named_recording)
        return add_recording(corpus, name, path, NULL);
    /* A scenario names code to run, so one that came from elsewhere is not taken for one. */
    if (strcmp(name, path) != 0 || !sniff_scenario(path, asked_for))
        return asked_for ? add_recording(corpus, name, path, NULL) : pass_over(corpus, name);
    struct corpus_item *item = add_item(corpus, name, path, NULL);
    if (!item) return false;
    item->is_scenario = true;
    weigh_scenario(item);
    return true;
}

static bool add_folder(struct corpus *corpus, const char *path)
{
    char root[PATH_MAX];
    text_copy(root, sizeof root, path);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool ok = walk != NULL;
    for (FTSENT *found; ok && (found = fts_read(walk)) != NULL;) {
        struct problem problem;
        int info = found->fts_info;
        if (found->fts_level > 0 && found->fts_name[0] == '.') {
            fts_set(walk, found, FTS_SKIP);
        } else if (info == FTS_F && access(found->fts_path, R_OK) == 0) {
            ok = add_file(corpus, found->fts_path, found->fts_path, false);
        } else if (info == FTS_F || info == FTS_DNR || info == FTS_ERR || info == FTS_NS ||
                   info == FTS_SLNONE) {
            problem_set(&problem, VERDICT_UNUSABLE, "cannot read %s: %s", found->fts_path,
                        strerror(info == FTS_F        ? EACCES
                                 : info == FTS_SLNONE ? ENOENT
                                                      : found->fts_errno));
            ok = add_fault(corpus, found->fts_path, &problem);
        }
    }
    if (walk) fts_close(walk);
    return ok;
}

static bool add_path(struct corpus *corpus, const char *path)
{
    struct stat status;
    struct problem problem;
    struct output copy;
    char name[PATH_MAX];
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        size_t before = corpus_count(corpus);
        problem_set(&problem, VERDICT_UNUSABLE, "there are no recordings or scenarios in %s", path);
        return add_folder(corpus, path) &&
               (corpus_count(corpus) > before || add_fault(corpus, path, &problem));
    }
    const char *member = delivery_split(path, name);
    bool fetched = delivery_fetch(name, &copy, &problem);
    char readable[PATH_MAX];
    text_copy(readable, sizeof readable, copy.is_open ? copy.path : name);
    if (!keep_copy(corpus, &copy)) return false;
    url_hide_password(name);
    if (!fetched) return add_fault(corpus, name, &problem);
    return member ? add_recording(corpus, name, readable, member)
                  : add_file(corpus, name, readable, true);
}

bool corpus_add(struct corpus *corpus, const char *path, struct problem *problem)
{
    return add_path(corpus, path) || FAIL_MEMORY(problem);
}

bool corpus_add_enclosed(struct corpus *corpus, const char *name, const char *path,
                         struct problem *problem)
{
    return add_file(corpus, name, path, false) || FAIL_MEMORY(problem);
}

static int longest_first(const void *left, const void *right)
{
    const struct corpus_item *a = left;
    const struct corpus_item *b = right;
    if (a->ticks != b->ticks) return a->ticks > b->ticks ? -1 : 1;
    if (a->mark != b->mark) return a->mark < b->mark ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void free_item(struct corpus_item *item)
{
    free(item->name);
    free(item->path);
    free(item->fault);
}

uint64_t corpus_share_out(struct corpus *corpus, uint32_t shards)
{
    uint64_t loads[MAX_SHARDS] = {0};
    uint64_t id = 0;
    size_t kept = 0;
    size_t count = corpus_count(corpus);
    if (count > 0) qsort(corpus->items.data, count, sizeof(struct corpus_item), longest_first);
    for (size_t i = 0; i < count; i++) {
        struct corpus_item item = *corpus_item(corpus, i);
        if (item.is_repeat) {
            free_item(&item);
            continue;
        }
        uint32_t lightest = 0;
        for (uint32_t shard = 1; shard < shards; shard++)
            if (loads[shard] < loads[lightest]) lightest = shard;
        loads[lightest] += item.ticks + 1;
        item.shard = lightest + 1;
        *corpus_item(corpus, kept++) = item;
        const char *base = base_name(item.name);
        id = hash_bytes_seeded(base, strlen(base), id + item.ticks + item.mark);
    }
    corpus->items.size = kept * sizeof(struct corpus_item);
    return id;
}

void corpus_free(struct corpus *corpus)
{
    for (size_t i = 0; i < corpus_count(corpus); i++) free_item(corpus_item(corpus, i));
    for (size_t i = 0; i < BUFFER_COUNT(corpus->passed_over, char *); i++)
        free(BUFFER_ITEMS(corpus->passed_over, char *)[i]);
    for (size_t i = 0; i < BUFFER_COUNT(corpus->copies, struct output); i++)
        output_close(BUFFER_ITEMS(corpus->copies, struct output) + i);
    places_free(&corpus->places);
    buffer_free(&corpus->items);
    buffer_free(&corpus->passed_over);
    buffer_free(&corpus->copies);
}
