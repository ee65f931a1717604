#include "explore/corpus.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "explore/rows.h"
#include "recorder/input_adapter.h"

enum { NODE_TICKS = 256 };

static int is_recording(const struct dirent *entry)
{
    return fnmatch("*.simrec", entry->d_name, 0) == 0 || fnmatch("*.jsonl", entry->d_name, 0) == 0;
}

static bool list_folder(const char *folder, struct buffer *paths, struct problem *problem)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_recording, alphasort);
    if (count < 0)
        return FAIL(problem, VERDICT_UNUSABLE, "cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        buffer_append(paths, folder, strlen(folder));
        buffer_put_u8(paths, '/');
        buffer_append(paths, entries[i]->d_name, strlen(entries[i]->d_name) + 1);
        free(entries[i]);
    }
    free(entries);
    return count > 0 || FAIL(problem, VERDICT_UNUSABLE, "there is no recording in %s", folder);
}

bool search_list_corpus(const char *const *names, struct buffer *paths, struct problem *problem)
{
    for (; names && *names; names++) {
        struct stat status;
        if (stat(*names, &status) != 0 || !S_ISDIR(status.st_mode))
            buffer_append(paths, *names, strlen(*names) + 1);
        else if (!list_folder(*names, paths, problem))
            return false;
    }
    return !paths->failed || FAIL_MEMORY(problem);
}

struct intake {
    struct search *search;
    struct recording *recording;
    struct input_adapter adapter;
    struct buffer rows;
    struct node node; /* that is being filled */
    uint32_t ticks;   /* in it */
};

/* The search needs half of the archive for itself. */
static bool close_node(struct intake *intake)
{
    struct archive *archive = intake->search->archive;
    if (intake->ticks == 0) return true;
    if (archive->tape_size + intake->rows.size > archive->tape_capacity / 2 ||
        archive->node_count >= archive->node_capacity / 2) {
        result_note(intake->search->result,
                    "the corpus fills its share of memory, so part of it is left out");
        return false;
    }
    intake->node.size = (uint32_t)intake->rows.size;
    intake->node.parent = archive_add_node(archive, intake->node, intake->rows.data);
    intake->rows.size = intake->ticks = 0;
    return true;
}

static bool add_tick(struct intake *intake, const simctl_input *inputs)
{
    const struct header *match = &intake->search->match;
    uint32_t players = intake->recording->header->players;
    if (players > match->players) players = match->players;
    if (!buffer_reserve(&intake->rows, row_capacity(match))) return false;
    intake->node.last_row = (uint32_t)intake->rows.size;
    intake->rows.size += row_write(intake->rows.data + intake->rows.size, inputs, players);
    for (uint32_t seat = players; seat < match->players; seat++)
        buffer_put_u32(&intake->rows, ROW_ABSENT);
    intake->node.depth++;
    return (++intake->ticks < NODE_TICKS && intake->rows.size < TRAIL_SIZE) || close_node(intake);
}

static bool take_in(struct intake *intake)
{
    struct result *result = intake->search->result;
    const struct header *match = &intake->search->match;
    const struct header *header = intake->recording->header;
    if (strcmp(header_text(header, TEXT_GAME), header_text(match, TEXT_GAME)) != 0)
        return FAIL(&result->problem, VERDICT_UNUSABLE,
                    "it is of the game \"%.200s\", not \"%.200s\"", header_text(header, TEXT_GAME),
                    header_text(match, TEXT_GAME));
    if (!input_adapter_open(&intake->adapter, header, match, false, result)) return false;
    if (header->seed != match->seed || header->players != match->players ||
        strcmp(header_text(header, TEXT_PARAMS), header_text(match, TEXT_PARAMS)) != 0)
        result_note(result,
                    "some of the corpus is of another match, and its inputs are tried on this one");
    struct problem trouble = {0};
    for (const struct entry *entry;
         (entry = recording_next(intake->recording, &trouble)) && entry->kind != ENTRY_END;) {
        if (entry->kind != ENTRY_TICK) continue;
        const simctl_input *inputs = input_adapter_run(&intake->adapter, entry->inputs, &trouble);
        if (!inputs || !add_tick(intake, inputs)) break;
    }
    if (trouble.verdict != VERDICT_PASS)
        result_note(result, "only the first %" PRIu32 " ticks of %s are used: %s",
                    intake->node.depth, intake->recording->name, trouble.message);
    close_node(intake);
    return !intake->rows.failed || FAIL_MEMORY(&result->problem);
}

bool search_add_corpus(struct search *search, const struct buffer *paths, struct recording *first)
{
    struct problem *problem = &search->result->problem;
    bool ok = true;
    for (size_t at = 0; ok && at < paths->size; at += strlen((char *)paths->data + at) + 1) {
        struct recording later = {0};
        struct intake intake = {.search = search,
                                .recording = at == 0 ? first : &later,
                                .node = {.unseen = true, .from_corpus = true}};
        ok = at == 0 || recording_open(&later, (char *)paths->data + at, problem);
        if (ok && !(ok = take_in(&intake))) problem_prefix(problem, "%s: ", intake.recording->name);
        input_adapter_free(&intake.adapter);
        buffer_free(&intake.rows);
        recording_close(&later);
    }
    return ok;
}
