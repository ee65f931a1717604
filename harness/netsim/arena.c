#include "netsim/arena.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "format/writer.h"

enum { QUEUED_PARCELS = 16384, PARCEL_SIZE = 1472, LANE_STREAMS = 1000 };

/* Longer than the protocol waits for a peer that is loading. */
#define STUCK_S 150.0

static void assign_processes(struct arena *arena, bool apart)
{
    const struct netsim_game *game = arena->def->game;
    for (uint32_t seat = 0; seat < places_of(arena->def); seat++) {
        uint32_t build = seat % game->build_count;
        bool shares = !apart && seat != build && game->builds[build].shares_process;
        arena->process_of[seat] = shares ? arena->process_of[build] : arena->process_count++;
    }
}

static void name_tape(uint32_t seat, uint32_t index, char name[24])
{
    *name = '\0';
    text_append(name, 24, "peer-%u", seat);
    if (index > 0) text_append(name, 24, "-%u", index + 1);
    text_append(name, 24, ".simrec");
}

/* The supervisor opens them, so that it can finish those of a peer that dies. */
static bool open_tapes(struct arena *arena, uint32_t index, struct problem *problem)
{
    const struct netsim_def *def = arena->def;
    struct arena_seat *seat = &arena->seats[index];
    uint32_t count = def->matches;
    for (uint32_t i = 0; i < def->move_count; i++) count += def->moves[i].seat == index;
    if (!(seat->tapes = shared_memory(MOST_TAPES * sizeof *seat->tapes)))
        return FAIL_MEMORY(problem);
    while (seat->tape_count < count) {
        char name[24];
        name_tape(index, seat->tape_count, name);
        struct tape *tape = &seat->tapes[seat->tape_count++];
        if (!(tape->journal = shared_memory(writer_journal_size()))) return FAIL_MEMORY(problem);
        if (!(def->folder ? output_open_in(&tape->output, def->folder, name, problem)
                          : output_open_scratch(&tape->output, problem)))
            return false;
    }
    return output_open_scratch(&seat->odd_state, problem);
}

static bool open_seat(struct arena *arena, uint32_t index, struct problem *problem)
{
    const struct netsim_def *def = arena->def;
    struct arena_seat *seat = &arena->seats[index];
    for (uint32_t to = 0; to < PEERS; to++)
        seat->lanes[to].random = random_stream(def->seed, LANE_STREAMS + index * PEERS + to);
    struct output log;
    if (!output_open_scratch(&log, problem)) return false;
    seat->log = log.file;
    if (!parcel_queue_open(&seat->queue, QUEUED_PARCELS, PARCEL_SIZE)) return FAIL_MEMORY(problem);
    /* A match in real time cannot be run again, so its recordings are what names a wrong field. */
    return (!def->folder && def->mode == NETSIM_VIRTUAL) || open_tapes(arena, index, problem);
}

struct arena *arena_open(const struct netsim_def *def, bool apart, struct problem *problem)
{
    struct arena *arena = shared_memory(sizeof *arena);
    if (!arena) {
        problem_set(problem, VERDICT_ERROR, "out of memory");
        return NULL;
    }
    arena->def = def;
    arena->protocol = def->net.protocol;
    arena->players = def->players;
    arena->seed = def->seed;
    arena->started_s = clock_seconds();
    assign_processes(arena, apart);
    bool ok = true;
    for (uint32_t i = 0; ok && i < places_of(def); i++)
        ok = sem_init(&arena->turns[i], 1, 0) == 0 && open_seat(arena, i, problem);
    if (ok) return arena;
    arena_close(arena);
    return NULL;
}

void arena_close(struct arena *arena)
{
    for (uint32_t i = 0; i < places_of(arena->def); i++) {
        struct arena_seat *seat = &arena->seats[i];
        if (seat->log > 0) close(seat->log);
        parcel_queue_close(&seat->queue);
        output_close(&seat->odd_state);
        for (uint32_t n = 0; n < seat->tape_count; n++) {
            output_close(&seat->tapes[n].output);
            shared_memory_free(seat->tapes[n].journal, writer_journal_size());
        }
        shared_memory_free(seat->tapes, MOST_TAPES * sizeof *seat->tapes);
    }
    output_close(&arena->evidence);
    shared_memory_free(arena, sizeof *arena);
}

struct link_settings arena_link(const struct arena *arena, uint32_t from, uint32_t to,
                                uint64_t now_us)
{
    if (arena->healed_us) return (struct link_settings){0};
    return network_at(&arena->def->network, from, to, (double)now_us / 1e6);
}

uint64_t arena_furthest(const struct arena *arena)
{
    uint64_t furthest = 0;
    for (uint32_t seat = 0; seat < places_of(arena->def); seat++)
        if (arena->seats[seat].furthest > furthest) furthest = arena->seats[seat].furthest;
    return furthest;
}

uint32_t arena_dropped(const struct arena *arena)
{
    uint32_t seats[PEERS] = {0};
    uint32_t dropped = 0;
    uint32_t places = places_of(arena->def);
    for (uint32_t seat = 0; seat < places; seat++) {
        const struct arena_seat *shared = &arena->seats[seat];
        if (shared->stay_count > 0) seats[seat] = shared->stays[shared->stay_count - 1].seats;
        if (shared->drops > 0) dropped |= 1u << seat;
    }
    for (uint32_t seat = 0; seat < places; seat++)
        for (uint32_t other = 0; other < places; other++)
            if (seats[seat] && seats[other] && !(seats[seat] >> other & 1)) dropped |= 1u << other;
    return dropped;
}

/* Has every message between two peers that are still together arrived? */
static bool has_all_messages(const struct arena *arena, uint32_t from, uint32_t to)
{
    const struct arena_seat *sender = &arena->seats[from];
    const struct arena_seat *receiver = &arena->seats[to];
    if (from == to || !sender->is_playing || !receiver->is_playing ||
        !(sender->stays[sender->stay_count - 1].seats >> to & 1) ||
        !(receiver->stays[receiver->stay_count - 1].seats >> from & 1))
        return true;
    /* Where one of them came late, what was sent before they met is not due. */
    bool are_founders = sender->stays[sender->stay_count - 1].sponsor == ANY_PEER &&
                        receiver->stays[receiver->stay_count - 1].sponsor == ANY_PEER;
    struct message_counts got = {0};
    if (receiver->received_generation[from] == sender->generation) got = receiver->received[from];
    return (got.to_all == sender->sent[to].to_all || (!are_founders && got.to_all == 0)) &&
           (got.to_one == sender->sent[to].to_one || (!are_founders && got.to_one == 0));
}

static bool is_finished(const struct arena *arena)
{
    uint32_t places = places_of(arena->def);
    for (uint32_t seat = 0; seat < places; seat++)
        if (!arena->seats[seat].is_done) return false;
    for (uint32_t pair = 0; pair < places * places; pair++)
        if (!has_all_messages(arena, pair / places, pair % places)) return false;
    return true;
}

void arena_referee(struct arena *arena, uint64_t now_us)
{
    const struct netsim_def *def = arena->def;
    uint64_t progress_us = arena->healed_us;
    uint32_t stays = 0;
    bool is_deserted = true;
    double loading_s = 0;
    for (uint32_t seat = 0; seat < places_of(def); seat++) {
        if (arena->seats[seat].progress_us > progress_us)
            progress_us = arena->seats[seat].progress_us;
        stays += arena->seats[seat].stay_count;
        is_deserted &= !arena->seats[seat].is_connected;
        loading_s += def->load_s[seat];
    }
    double still_s = ((double)now_us - (double)progress_us) / 1e6;
    double patience_s = 3 * fmax(def->net.timeout_ms, 5000) / 1000 + loading_s;
    arena->ended_us = now_us;
    if (is_finished(arena)) {
        /* One who has only just joined may not be known to all yet. */
        if (!arena_dropped(arena) || still_s > patience_s / 2) arena->is_over = true;
    } else if (is_alone(def)) {
        return;
    } else if (!arena->healed_us && still_s > patience_s) {
        arena->healed_us = now_us;
        arena->never_began = stays == 0;
    } else if (still_s > patience_s + STUCK_S) {
        arena->is_deserted = is_deserted && stays > 0;
        arena->is_over = arena->is_stuck = true;
    }
}

static bool finish_tape(struct tape *tape, const struct problem *verdict, bool died,
                        struct problem *problem)
{
    char text[MESSAGE_SIZE];
    enum ending ending = verdict->verdict == VERDICT_HUNG ? ENDING_HUNG : ENDING_CRASHED;
    struct writer_def def = {output_sink(&tape->output), zlib_codec(), tape->journal};
    text_copy(text, sizeof text, died ? verdict->message : "");
    text_repair(text);
    return output_rewind(&tape->output, writer_journal_offset(tape->journal), problem) &&
           writer_rescue(&def, died ? ending : ENDING_COMPLETE, text, problem);
}

static void finish_seats_tapes(struct arena *arena, uint32_t index, bool keep,
                               struct netsim_outcome *outcome)
{
    struct result *result = &outcome->run.result;
    struct arena_seat *seat = &arena->seats[index];
    for (uint32_t n = 0; n < seat->tape_count && seat->tapes[n].match > 0; n++) {
        struct tape *tape = &seat->tapes[n];
        struct problem problem = {0};
        bool is_last = n + 1 == seat->tape_count || seat->tapes[n + 1].match == 0;
        bool died = outcome->run.death.kind != DEATH_NONE && outcome->peers >> index & 1 &&
                    is_last && !seat->is_predicting && !tape->is_clients;
        bool is_whole = tape->is_clients ? arena_write_client_tape(arena, seat, tape, &problem)
                                         : finish_tape(tape, &result->problem, died, &problem);
        if (is_whole && (!keep || output_commit(&tape->output, false, &problem))) {
            if (keep) name_tape(index, n, outcome->files[outcome->file_count++]);
            if (keep && index == outcome->suspect && result->has_tick && !seat->is_predicting &&
                (died || tape_has(tape, outcome->match, result->tick)))
                name_tape(index, n, outcome->culprit_file);
        } else if (result->problem.verdict == VERDICT_PASS) {
            result->problem = problem;
        } else {
            result_note(result, "a recording could not be kept: %s", problem.message);
        }
    }
}

void arena_finish_tapes(struct arena *arena, bool keep, struct netsim_outcome *outcome)
{
    /* A snapshot host's come first, since its clients' are made from them. */
    uint32_t places = places_of(arena->def);
    uint32_t host = is_alone(arena->def) ? 0 : (uint32_t)__builtin_ctz(netsim_founders(arena->def));
    for (uint32_t i = 0; i < places; i++)
        finish_seats_tapes(arena, (host + i) % places, keep, outcome);
}
