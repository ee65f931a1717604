#include "netsim/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "run/capture.h"

enum { LOG_BUFFER_SIZE = 32 << 10 };

static struct problem *problem_of(const struct machine *machine)
{
    return &machine->game.watch->result.problem;
}

/* A second dlopen of one file would share its globals. The copy stays open, as its name must stay
 * its own. */
static bool copy_module(struct sim_ref *sim, struct problem *problem)
{
    int original = open(sim->name, O_RDONLY | O_CLOEXEC);
    int copy = original >= 0 ? memfd_create("module", MFD_CLOEXEC) : -1;
    ssize_t sent = copy >= 0 ? 1 : -1;
    while (sent > 0) sent = sendfile(copy, original, NULL, 1 << 30);
    if (sent < 0)
        problem_set(problem, VERDICT_ERROR, "cannot copy %s: %s", sim->name, strerror(errno));
    if (original >= 0) close(original);
    snprintf(sim->name, sizeof sim->name, "/proc/self/fd/%d", copy);
    return sent == 0;
}

bool machine_load(struct machine *machine, struct arena *arena, uint32_t place, bool copy,
                  struct watch *watch)
{
    const struct netsim_game *game = arena->def->game;
    struct sim_ref sim = game->builds[place % game->build_count].sim;
    *machine = (struct machine){.arena = arena, .shared = &arena->seats[place], .place = place};
    machine->game.watch = watch;
    machine->instance.game = &machine->game;
    machine->cargo.instance = &machine->instance;
    machine->cargo.is_one_build = game->build_count == 1 && !is_alone(arena->def);
    bool may_track = arena->def->net.protocol == SIMCTL_NET_SNAPSHOT || is_alone(arena->def);
    bool is_copy = copy && sim.kind == SIM_MODULE;
    uint32_t notes = watch->result.note_count;
    if ((is_copy && !copy_module(&sim, problem_of(machine))) ||
        !game_load(&machine->game, &sim, watch))
        return false;
    /* The original has had the same notes, under a name that the user knows. */
    if (is_copy) watch->result.note_count = notes;
    return !may_track || tracker_open(&machine->tracker, &machine->instance, arena->def->track);
}

static void flush_log(struct machine *machine)
{
    struct output file = {.file = machine->shared->log, .path = "a peer's log"};
    struct sink sink = output_sink(&file);
    if (machine->log.failed) problem_set(problem_of(machine), VERDICT_ERROR, "out of memory");
    sink.write(sink.context, machine->log.data, machine->log.size, problem_of(machine));
    machine->log.size = 0;
}

static void end_match(struct machine *machine)
{
    /* The live state may be a guess by now, so the recording gets no last state. */
    recorder_free(machine->recorder);
    if (machine->writer) writer_free(machine->writer);
    feed_free(machine->feed);
    imager_free(&machine->imager);
    header_free(&machine->header);
    game_free_state(&machine->game, machine->instance.state);
    game_close(&machine->game);
    machine->recorder = NULL;
    machine->writer = NULL;
    machine->tape = NULL;
    machine->feed = NULL;
    machine->instance.state = NULL;
    machine->imager = (struct imager){0};
    machine->header = (struct header){0};
}

void machine_free(struct machine *machine)
{
    if (!machine->arena) return;
    flush_log(machine);
    end_match(machine);
    game_free(&machine->game);
    cargo_free(&machine->cargo);
    buffer_free(&machine->inputs);
    buffer_free(&machine->log);
    tracker_close(&machine->tracker);
}

/* This match of this build, hashed as the first build hashes. */
static bool make_header(struct machine *machine)
{
    const struct header *first = &machine->arena->def->game->header;
    struct header *header = &machine->header;
    if (!header_copy(header, &machine->game.build)) return FAIL_MEMORY(problem_of(machine));
    layout_free(&header->state_layout);
    header->form = first->form;
    header->state_size = first->state_size;
    header->has_sums = header_suits_sums(header);
    return (layout_copy(&header->state_layout, &first->state_layout) &&
            header_set_text(header, TEXT_IGNORE, header_text(first, TEXT_IGNORE))) ||
           FAIL_MEMORY(problem_of(machine));
}

/* The feed makes every seat's input, and only this seat's is wanted. */
static size_t own_bot(void *context, uint32_t player, uint64_t random, void *input)
{
    struct machine *machine = context;
    if (player != machine->seat || machine->is_skipping) return 0;
    return game_bot(&machine->game, machine->instance.state, player, random, input);
}

static bool accepts(void *context, const void *input, size_t size)
{
    return game_accepts(&((struct machine *)context)->game, input, size);
}

static bool open_feed(struct machine *machine)
{
    const struct header *build = &machine->game.build;
    const simctl_sim_def *sim = &machine->game.module.def;
    machine->feed_tick = 0;
    machine->feed_def = (struct feed_def){.scenario = machine->arena->def->scenario,
                                          .seed = build->seed,
                                          .players = build->players,
                                          .input_size = build->input_size,
                                          .variable_input = build->variable_input,
                                          .input_layout = &build->input_layout,
                                          .context = machine,
                                          .bot = sim->bot ? own_bot : NULL,
                                          .accepts = sim->accepts ? accepts : NULL};
    return (machine->feed = feed_open(&machine->feed_def, problem_of(machine))) != NULL;
}

bool machine_begin(struct machine *machine, uint32_t match, uint64_t seed, uint32_t players,
                   uint32_t seat)
{
    const struct netsim_def *def = machine->arena->def;
    struct game *game = &machine->game;
    end_match(machine);
    machine->match = match;
    machine->seat = seat;
    machine->has_confirmed = false;
    machine->confirmed_tick = machine->inputs.size = 0;
    return !game->failed &&
           game_open(game, &(struct match_def){seed, players, (int32_t)seat, def->scenario->params,
                                               match_content(def->game, match)}) &&
           (machine->instance.state = game_new_state(game)) != NULL &&
           cargo_begin(&machine->cargo) && make_header(machine) && open_feed(machine) &&
           imager_open(&machine->imager, instance_subject(&machine->instance), &machine->header,
                       false, &game->watch->result);
}

size_t machine_input(struct machine *machine, uint64_t tick, void *input)
{
    if (machine_has_failed(machine) || tick > machine->arena->def->scenario->ticks) return 0;
    /* A snapshot client may be put back, and then asks for a tick again. */
    machine->is_skipping = true;
    for (; machine->feed_tick + 1 < tick; machine->feed_tick++) feed_next(machine->feed);
    machine->is_skipping = false;
    machine->feed_tick++;
    const simctl_input *own = &feed_next(machine->feed)[machine->seat];
    memcpy(input, own->data, own->size);
    return own->size;
}

static void keep_inputs(struct machine *machine, const simctl_input *inputs)
{
    machine->inputs.size = 0;
    for (uint32_t seat = 0; seat < machine->header.players; seat++) {
        buffer_put_u32(&machine->inputs, inputs[seat].absent ? ABSENT_SIZE : inputs[seat].size);
        if (!inputs[seat].absent)
            buffer_append(&machine->inputs, inputs[seat].data, inputs[seat].size);
    }
    if (machine->recorder) recorder_inputs(machine->recorder, inputs);
}

void machine_tick(struct machine *machine, uint64_t tick, const simctl_input *inputs,
                  bool confirmed)
{
    if (machine_has_failed(machine) || tick > machine->arena->def->scenario->ticks) return;
    if (confirmed) keep_inputs(machine, inputs);
    machine->ticks_run++;
    machine->shared->is_predicting = !confirmed;
    if (game_tick(&machine->game, machine->instance.state, inputs, tick))
        machine->shared->is_predicting = false;
}

static struct tape *unused_tape(const struct machine *machine)
{
    for (uint32_t n = 0; n < machine->shared->tape_count; n++)
        if (machine->shared->tapes[n].match == 0) return &machine->shared->tapes[n];
    result_note(&machine->game.watch->result,
                "a peer joined more often than planned, and is not recorded again");
    return NULL;
}

static void start_clients_tape(struct machine *machine, uint64_t tick)
{
    if (is_alone(machine->arena->def) && machine->arena->def->folder)
        result_skip(&machine->game.watch->result, "this peer's recording",
                    "a snapshot client is sent no inputs; give -o to the host");
    if (is_alone(machine->arena->def) || !(machine->tape = unused_tape(machine))) return;
    machine->tape->is_clients = true;
    machine->tape->match = machine->match;
    machine->tape->first_tick = tick;
    machine->tape->log_start = machine->logged;
}

static bool start_recording(struct machine *machine, uint64_t tick)
{
    struct tape *tape = unused_tape(machine);
    struct result *result = &machine->game.watch->result;
    if (!tape) return true;
    struct writer_def writer = {output_sink(&tape->output), zlib_codec(), tape->journal};
    if (!(machine->writer = writer_open(&writer, &machine->header, &result->problem))) return false;
    machine->recorder =
        recorder_open(&(struct recorder_def){.subject = instance_subject(&machine->instance),
                                             .result = result,
                                             .out = machine->writer,
                                             .header = &machine->header,
                                             .first_tick = tick,
                                             .last_tick = UINT64_MAX});
    if (!machine->recorder || !recorder_start(machine->recorder)) return false;
    machine->tape = tape;
    tape->match = machine->match;
    tape->first_tick = tick;
    return true;
}

static bool take_hash(struct machine *machine, uint64_t tick, bool is_client)
{
    bool ok = true;
    bool starts = machine->shared->tapes && !machine->has_confirmed;
    if (machine->recorder)
        ok = recorder_ticked(machine->recorder);
    else if (starts && is_client)
        start_clients_tape(machine, tick);
    else if (starts)
        ok = start_recording(machine, tick);
    if (!ok) return false;
    if (machine->tape) machine->tape->last_tick = tick;
    if (machine->recorder) {
        machine->hash = machine->game.watch->result.hash;
        return true;
    }
    ok = imager_take(&machine->imager, tick, NULL);
    machine->hash = machine->imager.hash;
    return ok;
}

static void give_evidence(struct machine *machine)
{
    struct capture capture;
    struct arena *arena = machine->arena;
    arena->has_evidence = capture_take(&capture, &machine->instance, true) &&
                          capture_send(&capture, &arena->evidence, problem_of(machine));
    capture_free(&capture);
}

uint64_t machine_confirm(struct machine *machine, uint64_t tick, bool is_client)
{
    const struct arena *arena = machine->arena;
    uint64_t last_tick = arena->def->scenario->ticks;
    if (tick > last_tick) tick = last_tick;
    if (machine_has_failed(machine) ||
        (machine->has_confirmed && machine->confirmed_tick == last_tick) ||
        !take_hash(machine, tick, is_client))
        return machine->hash;
    machine->has_confirmed = true;
    machine->confirmed_tick = tick;

    struct log_entry entry = {log_position(arena->def, machine->match, tick), machine->hash,
                              machine->inputs.size};
    size_t before = machine->log.size;
    buffer_append(&machine->log, &entry, sizeof entry);
    buffer_append(&machine->log, machine->inputs.data, machine->inputs.size);
    buffer_append_zeros(&machine->log, log_entry_size(&entry) - sizeof entry - entry.inputs_size);
    machine->inputs.size = 0;
    machine->logged += machine->log.size - before;
    /* A client's recording is made from its log, which must outlive a crash. */
    if (is_client && machine->tape) machine->tape->log_end = machine->logged;
    if (machine->log.size >= LOG_BUFFER_SIZE || (is_client && machine->tape)) flush_log(machine);
    if (arena->suspect.is_set && arena->suspect.seat == machine->place &&
        arena->suspect.position == entry.position && !arena->has_evidence)
        give_evidence(machine);
    return machine->hash;
}

void machine_keep_odd_state(struct machine *machine)
{
    if (!machine->tape || !machine->tape->is_clients || machine_has_failed(machine)) return;
    struct sink sink = output_sink(&machine->shared->odd_state);
    sink.write(sink.context, machine->imager.image, machine->imager.size, problem_of(machine));
}
