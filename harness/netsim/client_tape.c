/* A snapshot client's recording. The client is sent states and never inputs, so this is its host's
 * recording up to the last state that the client got, with the client's own hash for each of those.
 * It ends at the first that is not the host's, with that state in full. */
#include <sys/stat.h>

#include "intake/recording.h"
#include "netsim/arena.h"
#include "os/files.h"
#include "run/scroll.h"
#include "state/digest.h"
#include "state/sums.h"

struct copy {
    struct recording from;
    struct writer *to;
    struct scroll log;
    struct mapping odd_state;
    struct problem *problem;
};

/* A client that was killed may not have written its last entry. */
static bool open_log(struct copy *copy, int file, uint64_t end)
{
    struct stat status;
    if (fstat(file, &status) == 0 && (uint64_t)status.st_size < end) end = (uint64_t)status.st_size;
    return end == 0 || scroll_of_file(&copy->log, file, end, copy->problem);
}

static bool put_note(struct copy *copy, uint64_t tick, const char *text)
{
    return writer_put(copy->to, &(struct entry){.kind = ENTRY_NOTE, .tick = tick, .text = text},
                      copy->problem);
}

static bool put_odd_tick(struct copy *copy, struct entry tick, uint64_t hash)
{
    const struct mapping *image = &copy->odd_state;
    struct entry state = {
        .kind = ENTRY_STATE, .tick = tick.tick, .data = image->data, .size = image->size};
    struct buffer blocks = {0};
    struct sums sums = {0};
    uint8_t stored[SUMS_SIZE] = {0};
    bool has_state = image->size > 0 && image_digest(image->data, image->size, &blocks) == hash;
    if (has_state && image->size <= LARGE_IMAGE_SIZE &&
        sums_update(&sums, image->data, image->size))
        sums_store(&sums, stored);
    sums_free(&sums);
    buffer_free(&blocks);
    tick.hash = hash;
    if (tick.sums) tick.sums = stored;
    return writer_put(copy->to, &tick, copy->problem) &&
           (!has_state || writer_put(copy->to, &state, copy->problem));
}

static bool copy_entries(struct copy *copy, const struct tape *tape, uint64_t match_position)
{
    size_t offset = tape->log_start;
    const struct entry *entry = NULL;
    while ((entry = recording_next(&copy->from, copy->problem)) != NULL) {
        bool is_state = entry->kind == ENTRY_START || entry->kind == ENTRY_TICK;
        if (entry->kind == ENTRY_END || (is_state && entry->tick > tape->last_tick)) return true;
        if (entry->kind == ENTRY_PATH && entry->tick > tape->last_tick) continue;
        while (is_state && offset + sizeof(struct log_entry) <= copy->log.size) {
            const struct log_entry *own = (const void *)(copy->log.bytes + offset);
            if (own->position != match_position + entry->tick) break;
            if (own->hash != entry->hash) return put_odd_tick(copy, *entry, own->hash);
            scroll_advance(&copy->log, offset, offset + sizeof *own);
            offset += sizeof *own;
        }
        if (!recording_unpack(&copy->from, copy->problem) ||
            !writer_put(copy->to, entry, copy->problem))
            return false;
    }
    return false;
}

static const struct tape *hosts_tape(const struct arena *arena, uint32_t match)
{
    const struct arena_seat *host = &arena->seats[__builtin_ctz(netsim_founders(arena->def))];
    for (uint32_t n = 0; n < host->tape_count; n++)
        if (host->tapes[n].match == match && !host->tapes[n].is_clients) return &host->tapes[n];
    return NULL;
}

bool arena_write_client_tape(const struct arena *arena, const struct arena_seat *seat,
                             struct tape *tape, struct problem *problem)
{
    const struct tape *hosts = hosts_tape(arena, tape->match);
    struct writer_def def = {output_sink(&tape->output), zlib_codec(), NULL};
    struct copy copy = {.problem = problem};
    if (!hosts)
        return FAIL(problem, VERDICT_ERROR, "a client played a match that its host did not");
    bool ok = open_log(&copy, seat->log, tape->log_end) &&
              mapping_open(&copy.odd_state, seat->odd_state.path, problem) &&
              recording_open(&copy.from, hosts->output.path, problem) &&
              (copy.to = writer_open(&def, copy.from.header, problem)) != NULL &&
              put_note(&copy, tape->first_tick,
                       "a snapshot client starts here; the inputs are its host's, and so are the "
                       "hashes of the states that it was not sent") &&
              copy_entries(&copy, tape, log_position(arena->def, tape->match, 0)) &&
              writer_put(copy.to, &(struct entry){.kind = ENTRY_END, .text = ""}, problem);
    if (copy.to) writer_free(copy.to);
    recording_close(&copy.from);
    scroll_close(&copy.log);
    mapping_close(&copy.odd_state);
    return ok;
}
