#include "show/survey.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "show/painter.h"

enum { LEAST_SNAPSHOT_TICKS = 240, SNAPSHOT_BYTES_A_TICK = 1024 };

struct audit {
    const struct survey *survey;
    struct deck deck;
    struct recorder *recorder;
    struct imager imager; /* where the recorder's hashes leave out what is new in this build */
    bool has_imager;
    struct buffer snapshot;
    uint64_t next_snapshot_tick;
};

static size_t ledger_size(size_t capacity)
{
    return sizeof(struct ledger) + capacity * sizeof(uint64_t);
}

/* The gaps are such that the shelf lasts to the film's end. */
static bool shelve_state(struct audit *audit, uint64_t tick)
{
    const struct film *film = audit->deck.def->film;
    struct subject subject = instance_subject(&audit->deck.instance);
    if (!subject.keyframe || tick < audit->next_snapshot_tick) return true;
    if (!subject.keyframe(subject.context, &audit->snapshot)) return false;
    size_t size = audit->snapshot.size;
    shelf_add(&audit->survey->snapshots, tick, audit->snapshot.data, size);
    uint64_t room = size > SHELF_BYTES / SHELF_CAPACITY ? SHELF_BYTES / size : SHELF_CAPACITY;
    uint64_t gap = (film->last_tick - film->first_tick) / room + 1;
    if (gap < size / SNAPSHOT_BYTES_A_TICK) gap = size / SNAPSHOT_BYTES_A_TICK;
    audit->next_snapshot_tick = tick + (gap > LEAST_SNAPSHOT_TICKS ? gap : LEAST_SNAPSHOT_TICKS);
    return true;
}

static bool audit_state(struct audit *audit)
{
    struct game *game = &audit->deck.game;
    struct result *result = &game->watch->result;
    struct ledger *ledger = audit->survey->ledger;
    uint64_t tick = recorder_tick(audit->recorder);
    uint64_t index = tick - audit->deck.def->film->first_tick;
    const char *broken = NULL;
    if (index >= audit->survey->capacity ||
        !game_invariant(game, audit->deck.instance.state, &broken))
        return false;
    if (broken && result->problem.verdict == VERDICT_PASS)
        result_break_invariant(result, tick, broken);
    if (audit->has_imager && !imager_take(&audit->imager, tick, NULL)) return false;
    ledger->values[index].hash = audit->has_imager ? audit->imager.hash : result->hash;
    ledger->count = index + 1;
    return shelve_state(audit, tick) && !ledger->should_stop;
}

static void audit_ticks(struct audit *audit)
{
    struct recorder *recorder = audit->recorder;
    struct game *game = &audit->deck.game;
    bool going = recorder_start(recorder);
    game->watch->tick = recorder_tick(recorder);
    while (going && audit_state(audit) && !recorder_is_done(recorder)) {
        const simctl_input *inputs = recorder_inputs(recorder, NULL);
        going = inputs &&
                game_tick(game, audit->deck.instance.state, inputs, recorder_tick(recorder) + 1) &&
                recorder_ticked(recorder);
    }
    game->watch->game.last_tick = recorder_tick(recorder);
    recorder_finish(recorder);
}

static void run_audit(void *context, struct watch *watch)
{
    const struct survey *survey = context;
    struct audit audit = {.survey = survey};
    struct recording recording = {0};
    leave_signals_to_viewer();
    if (deck_open(&audit.deck, survey->deck, watch) &&
        recording_reopen(&recording, &survey->deck->film->file, &watch->result.problem)) {
        const struct recorder_def def = {.subject = instance_subject(&audit.deck.instance),
                                         .result = &watch->result,
                                         .in = recording_playback(&recording),
                                         .check = survey->deck->check,
                                         .keep_going = true,
                                         .header = deck_header(&audit.deck),
                                         .last_tick = survey->last_tick};
        audit.recorder = recorder_open(&def);
        audit.has_imager = audit.recorder && def.check && def.header->form == FORM_DESCRIBED &&
                           imager_open(&audit.imager, def.subject, def.header, false, def.result);
        if (audit.recorder) audit_ticks(&audit);
    }
    if (audit.has_imager) imager_free(&audit.imager);
    recorder_free(audit.recorder);
    buffer_free(&audit.snapshot);
    recording_close(&recording);
    deck_close(&audit.deck);
}

/* Reads a scalar as a number that can be plotted. */
static double number_at(struct view view, const struct place *place)
{
    const struct field *field = layout_field(view.layout, place->field);
    const uint8_t *bytes = view.bytes + place->offset;
    if (field->kind == FIELD_FLOAT) return float_load(view.layout, field, bytes);
    if (!field_is_scalar(field) || field->kind == FIELD_POINTER) return NAN;
    uint64_t bits = scalar_load(view.layout, field, bytes);
    return field->is_signed ? (double)(int64_t)bits : (double)bits;
}

/* A described state has new fields in each tick, so its path is looked up each time. */
static double described_number(struct deck *deck, const char *path)
{
    struct capture capture;
    struct place place;
    struct problem unheard;
    double number = NAN;
    if (capture_take(&capture, &deck->instance, false) &&
        path_find(&capture.layout, path, &place, VERDICT_USAGE, &unheard))
        number = number_at(capture_view(&capture), &place);
    capture_free(&capture);
    return number;
}

static void trace_ticks(const struct survey *survey, struct deck *deck)
{
    const struct header *build = &deck->game.build;
    struct ledger *ledger = survey->ledger;
    struct view flat = {&build->state_layout, deck->instance.state};
    struct place place;
    struct problem unheard;
    bool is_flat = build->form == FORM_FLAT;
    if (is_flat && !path_find(flat.layout, survey->path, &place, VERDICT_USAGE, &unheard)) return;
    for (size_t i = 0; i < survey->capacity && !ledger->should_stop && !deck->game.failed; i++) {
        if (i > 0 && !deck_step(deck)) return;
        ledger->values[i].number =
            is_flat ? number_at(flat, &place) : described_number(deck, survey->path);
        ledger->count = i + 1;
    }
}

static void run_trace(void *context, struct watch *watch)
{
    const struct survey *survey = context;
    struct deck deck;
    leave_signals_to_viewer();
    if (deck_open(&deck, survey->deck, watch) && deck_cue(&deck)) trace_ticks(survey, &deck);
    deck_close(&deck);
}

static bool open_ledger(struct survey *survey, const struct deck_def *deck, struct problem *problem)
{
    *survey = (struct survey){
        .deck = deck, .capacity = (size_t)(deck->film->last_tick - deck->film->first_tick) + 1};
    survey->ledger = shared_memory(ledger_size(survey->capacity));
    return survey->ledger || FAIL_MEMORY(problem);
}

bool survey_audit(struct survey *survey, const struct deck_def *deck, uint64_t last_tick,
                  struct problem *problem)
{
    if (!open_ledger(survey, deck, problem) || !shelf_open(&survey->snapshots, problem))
        return false;
    survey->last_tick = last_tick;
    const struct child_def def = {run_audit, survey, deck->timeout_s, false};
    return child_start(&survey->child, &def, problem);
}

bool survey_trace(struct survey *survey, const struct deck_def *deck, const char *path,
                  struct problem *problem)
{
    if (!open_ledger(survey, deck, problem)) return false;
    text_copy(survey->path, sizeof survey->path, path);
    const struct child_def def = {run_trace, survey, deck->timeout_s, true};
    return child_start(&survey->child, &def, problem);
}

size_t survey_count(const struct survey *survey)
{
    uint64_t count = survey->ledger ? survey->ledger->count : 0;
    return count < survey->capacity ? (size_t)count : survey->capacity;
}

bool survey_stop(struct survey *survey)
{
    if (survey->child.pid <= 0) return true;
    survey->ledger->should_stop = true;
    return children_wait(&survey->child, 1, 1) != NULL;
}

void survey_close(struct survey *survey)
{
    survey_stop(survey);
    child_finish(&survey->child, NULL);
    shelf_close(&survey->snapshots);
    shared_memory_free(survey->ledger, ledger_size(survey->capacity));
    memset(survey, 0, sizeof *survey);
}
