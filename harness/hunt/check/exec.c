/* A trial in a program that is started anew. A fork keeps the addresses of simctl, of the C library
 * and of all that they have made; only this moves them. The trial travels in a file that both map.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hunt/check/trial.h"
#include "run/process.h"

#define PARCEL_VARIABLE "SIMCTL_TRIAL_FILE"

enum piece { REEL, OFFSETS, HASHES, PARAMS, CONTENT, CONTENT_PATH, PIECE_COUNT };
enum { PIECE_ALIGN = 64 };

/* The pieces follow it. Its pointers mean nothing to the program that gets it. */
struct parcel {
    struct plan plan;
    struct stage stage;
    struct survey survey;
    struct conditions conditions;
    uint64_t last_step;
    struct output capture;
    size_t offsets[PIECE_COUNT]; /* 0 for one that is absent */

    /* The answer. */
    bool is_answered;
    struct outcome outcome;
    struct problem problem;
    uint64_t tick;
};

static struct span span_of_text(const char *text)
{
    return (struct span){(uint8_t *)text, text ? strlen(text) + 1 : 0};
}

static struct parcel *map_parcel(int file, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static struct parcel *pack(const struct trial_def *def, int file)
{
    const struct plan *plan = def->plan;
    const struct content *content = &plan->stage->content;
    size_t states = (size_t)(plan->reel.facts.last_tick - plan->reel.facts.first_tick + 1);
    const struct span pieces[PIECE_COUNT] = {
        [REEL] = {(uint8_t *)plan->reel.data, plan->reel.size},
        [OFFSETS] = {(uint8_t *)plan->reel.offsets, states * sizeof *plan->reel.offsets},
        [HASHES] = {(uint8_t *)plan->hashes, states * sizeof *plan->hashes},
        [PARAMS] = span_of_text(plan->match.params),
        [CONTENT] = {content->bytes.data, content->bytes.size},
        [CONTENT_PATH] = span_of_text(content->path)};
    size_t offsets[PIECE_COUNT] = {0};
    size_t size = sizeof(struct parcel);
    for (size_t i = 0; i < PIECE_COUNT; i++) {
        if (!pieces[i].start) continue;
        offsets[i] = (size / PIECE_ALIGN + 1) * PIECE_ALIGN;
        size = offsets[i] + pieces[i].size;
    }
    struct parcel *parcel = ftruncate(file, (off_t)size + 1) == 0 ? map_parcel(file, size) : NULL;
    if (!parcel) return NULL;
    parcel->plan = *plan;
    parcel->stage = *plan->stage;
    parcel->conditions = def->conditions;
    parcel->last_step = def->questions.last_step;
    if (def->questions.capture) parcel->capture = *def->questions.capture;
    memcpy(parcel->offsets, offsets, sizeof offsets);
    for (size_t i = 0; i < PIECE_COUNT; i++)
        if (offsets[i]) memcpy((uint8_t *)parcel + offsets[i], pieces[i].start, pieces[i].size);
    return parcel;
}

/* Returns whether the next program's addresses will be as asked. Moving them is only tried. */
static bool choose_addresses(enum program program)
{
    unsigned long persona = (unsigned long)personality(0xffffffff);
    if (program == PROGRAM_PINNED) return personality(persona | ADDR_NO_RANDOMIZE) != -1;
    personality(persona & ~(unsigned long)ADDR_NO_RANDOMIZE);
    return true;
}

void trial_play_anew(void *context, struct watch *watch)
{
    const struct trial_def *def = context;
    /* The name lets a sanitizer's runtime be loaded, if the game needs one. */
    const char *const arguments[] = {"/proc/self/exe", "check", "--sim", def->plan->stage->sim.name,
                                     NULL};
    int file = memfd_create("trial", 0);
    struct parcel *parcel = file >= 0 ? pack(def, file) : NULL;
    struct buffer output = {0};
    char number[16];
    def->outcome->excuse = EXCUSE_NO_PROGRAM;
    if (!parcel || !choose_addresses(def->conditions.program)) return;
    if (parcel->capture.is_open) fcntl(parcel->capture.file, F_SETFD, 0);
    snprintf(number, sizeof number, "%d", file);
    setenv(PARCEL_VARIABLE, number, true);
    process_run(&(struct process_def){.arguments = arguments}, &output);
    buffer_free(&output);
    if (!parcel->is_answered) return;
    *def->outcome = parcel->outcome;
    watch->result.problem = parcel->problem;
    watch->tick = parcel->tick;
}

static void *piece_of(struct parcel *parcel, enum piece piece)
{
    return parcel->offsets[piece] ? (uint8_t *)parcel + parcel->offsets[piece] : NULL;
}

static void unpack(struct parcel *parcel)
{
    struct plan *plan = &parcel->plan;
    parcel->stage.content.bytes.data = piece_of(parcel, CONTENT);
    parcel->stage.content.path = piece_of(parcel, CONTENT_PATH);
    plan->stage = &parcel->stage;
    plan->match.params = piece_of(parcel, PARAMS);
    plan->match.content = &parcel->stage.content;
    plan->reel.data = piece_of(parcel, REEL);
    plan->reel.offsets = piece_of(parcel, OFFSETS);
    plan->hashes = piece_of(parcel, HASHES);
    plan->survey = &parcel->survey;
    plan->suspects = NULL;
    plan->suspect_count = 0;
    plan->reserve = reserve_addresses();
    plan->stack_top = (uintptr_t)__builtin_frame_address(0);
}

static void answer(struct parcel *parcel, struct run *run)
{
    struct trial_def def = {.plan = &parcel->plan,
                            .conditions = parcel->conditions,
                            .questions.last_step = parcel->last_step,
                            .outcome = &parcel->outcome};
    struct child_def child_def = {trial_play, &def, parcel->plan.timeout_s, true};
    struct child child;
    if (parcel->capture.is_open) def.questions.capture = &parcel->capture;
    unpack(parcel);
    if (!parcel->plan.reserve.start || !child_start(&child, &child_def, &parcel->problem)) return;
    child_await(&child, (struct progress){0}, "", 0);
    parcel->tick = child.watch->tick;
    child_finish(&child, run);
    parcel->problem = run->result.problem;
    parcel->is_answered = true;
}

bool check_serve_trial(void)
{
    const char *number = getenv(PARCEL_VARIABLE);
    if (!number) return false;
    int file = (int)strtol(number, NULL, 10);
    struct stat status;
    unsetenv(PARCEL_VARIABLE);
    /* Only a file in memory has seals, so a stray variable cannot lead to one of the user's. */
    if (fcntl(file, F_GET_SEALS) < 0 || fstat(file, &status) != 0 || status.st_nlink > 0 ||
        (size_t)status.st_size < sizeof(struct parcel))
        return false;
    struct parcel *parcel = map_parcel(file, (size_t)status.st_size);
    struct run *run = malloc(sizeof *run);
    close(file);
    if (parcel && run) answer(parcel, run);
    free(run);
    return true;
}
