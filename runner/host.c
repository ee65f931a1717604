#include "runner/host.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "runner/answer.h"
#include "state/flat.h"
#include "state/table.h"

#if defined _WIN32
#define SYSTEM "Windows"
#elif defined __wasi__
#define SYSTEM "WASI"
#elif defined __ANDROID__
#define SYSTEM "Android"
#elif defined __APPLE__
#define SYSTEM "Darwin"
#elif defined __linux__
#define SYSTEM "Linux"
#else
#define SYSTEM "unknown"
#endif

#if defined __x86_64__ || defined _M_X64
#define MACHINE "x86_64"
#elif defined __i386__ || defined _M_IX86
#define MACHINE "i686"
#elif defined __aarch64__ || defined _M_ARM64
#define MACHINE "aarch64"
#elif defined __arm__
#define MACHINE "arm"
#elif defined __s390x__
#define MACHINE "s390x"
#elif defined __wasm32__
#define MACHINE "wasm32"
#else
#define MACHINE "unknown"
#endif

#ifdef __VERSION__
#define COMPILER __VERSION__
#else
#define COMPILER ""
#endif

static void on_fail(const simctl_match *match, const char *message)
{
    struct host *host = (struct host *)match;
    struct result *result = host->result;
    const char *reason = message ? message : "it gave no reason";
    uint64_t tick = simctl_running_tick;
    if (host->failed) return;
    host->failed = true;
    if (host->is_opening)
        problem_set(&result->problem, VERDICT_UNUSABLE, "the game's `open` failed: %s", reason);
    else if (result->problem.verdict == VERDICT_DIVERGED)
        result_note(result, "the game then failed at tick %" PRIu64 ": %s", tick, reason);
    else
        result_fail_at(result, VERDICT_CRASHED, tick, "the game failed at tick %" PRIu64 ": %s",
                       tick, reason);
}

bool simctl_host_load(struct host *host)
{
    struct problem *problem = &host->result->problem;
    struct header *build = &host->build;
    const simctl_sim_def *def = host->def = simctl_sim();
    if (!def || def->abi == 0 || def->abi > SIMCTL_ABI || !def->name || !def->tick ||
        def->state_size == 0 || def->state_size > MAX_STATE_SIZE ||
        def->input_size > MAX_INPUT_SIZE)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "simctl_sim() must give `abi`, `name`, `state_size` and `tick`, with sizes "
                    "within the limits");
    build->state_size = (uint32_t)def->state_size;
    build->input_size = (uint32_t)def->input_size;
    build->variable_input = def->flags & SIMCTL_VARIABLE_INPUT;
    return (header_set_text(build, TEXT_GAME, def->name) &&
            header_set_text(build, TEXT_VERSION, def->version) &&
            header_set_text(build, TEXT_IGNORE, def->ignore) &&
            header_set_text(build, TEXT_PLATFORM, SYSTEM " " MACHINE) &&
            header_set_text(build, TEXT_COMPILER, COMPILER)) ||
           FAIL_MEMORY(problem);
}

static bool copies_state(const simctl_sim_def *def)
{
    if (def->flags & SIMCTL_FLAT && (def->describe || !def->save)) return true;
    return !(def->release || def->describe || def->save || def->load ||
             def->flags & SIMCTL_SINGLETON);
}

bool simctl_host_needs_layout(const struct host *host)
{
    return copies_state(host->def) || !(host->def->describe || host->def->save);
}

static bool agrees(const struct host *host, const struct header *recorded, enum header_text which)
{
    const char *own = header_text(&host->build, which);
    return strcmp(header_text(recorded, which), own) == 0 ||
           FAIL(&host->result->problem, VERDICT_UNUSABLE,
                "the recording's %s is \"%.300s\", and this build's is \"%.300s\"",
                header_text_name(which), header_text(recorded, which), own);
}

/* Bytes with no names do not say their order, but few machines have the big end first. */
static bool is_of_other_order(const struct header *recorded)
{
    return host_is_big_endian() &&
           strcmp(header_text(recorded, TEXT_PLATFORM), SYSTEM " " MACHINE) != 0;
}

void simctl_host_caution(const struct host *host, const struct header *recorded)
{
    if (host->result->problem.verdict != VERDICT_DIVERGED || !is_of_other_order(recorded)) return;
    if (recorded->form == FORM_SAVED)
        result_note(host->result,
                    "what `save` writes is hashed as it is, so on a big-endian machine it may "
                    "differ only in byte order; a `describe` hook avoids that");
    if (recorded->input_size > 1 && !recorded->variable_input &&
        layout_count(&recorded->input_layout) == 0)
        result_note(host->result,
                    "the inputs have no field names, so a big-endian machine gets their "
                    "bytes unswapped; set `input_type` and record again");
}

/* Bytes with no names mean something else in the other byte order. */
static bool can_take(const struct host *host, const struct header *recorded)
{
    const struct header *build = &host->build;
    uint32_t most_players = host->def->max_players ? host->def->max_players : 1;
    if (recorded->players > most_players)
        return FAIL(&host->result->problem, VERDICT_UNUSABLE,
                    "the match has %" PRIu32 " players, and the game takes at most %" PRIu32,
                    recorded->players, most_players);
    if (recorded->form == FORM_RAW && is_of_other_order(recorded))
        return FAIL(&host->result->problem, VERDICT_UNUSABLE,
                    "the recording hashes raw bytes, which mean nothing in another byte order; "
                    "record with `state_type` and debug info (-g)");
    bool lacks_state = recorded->form == FORM_FLAT && build->form == FORM_RAW &&
                       recorded->state_layout.big_endian != host_is_big_endian();
    bool lacks_input = layout_count(&recorded->input_layout) > 0 &&
                       layout_count(&build->input_layout) == 0 &&
                       recorded->input_layout.big_endian != host_is_big_endian();
    return !(lacks_state || lacks_input) ||
           FAIL(&host->result->problem, VERDICT_UNUSABLE,
                "this build has another byte order, so it needs debug info (-g) or the table that "
                "`simctl layout` writes");
}

static bool note_match(struct header *build, const struct header *recorded)
{
    build->seed = recorded->seed;
    build->players = recorded->players;
    build->content_size = recorded->content_size;
    build->content_hash = recorded->content_hash;
    return header_set_text(build, TEXT_PARAMS, header_text(recorded, TEXT_PARAMS)) &&
           header_set_text(build, TEXT_CONTENT_NAME, header_text(recorded, TEXT_CONTENT_NAME));
}

bool simctl_host_open(struct host *host, const struct header *recorded,
                      const struct buffer *content, const char *content_path)
{
    const simctl_sim_def *def = host->def;
    struct header *build = &host->build;
    struct problem *problem = &host->result->problem;
    build->form = layout_count(&build->state_layout) > 0 ? FORM_FLAT : FORM_RAW;
    if (def->describe || def->save) build->form = def->describe ? FORM_DESCRIBED : FORM_SAVED;
    if (!agrees(host, recorded, TEXT_GAME) || !can_take(host, recorded)) return false;
    if (!note_match(build, recorded)) return FAIL_MEMORY(problem);
    const char *params = header_text(build, TEXT_PARAMS);
    host->match = (simctl_match){.seed = build->seed,
                                 .players = build->players,
                                 .seat = -1,
                                 .params = *params ? params : "{}",
                                 .content = content->data ? (const void *)content->data : "",
                                 .content_size = content->size,
                                 .content_path = content_path,
                                 .fail = on_fail,
                                 .tick_rate = def->tick_rate > 0 ? def->tick_rate : 60};
    host->is_opening = true;
    if (def->open) def->open(&host->match);
    host->is_opening = false;
    if (host->failed) return false;
    host->is_open = true;
    build->tick_rate = recorded->tick_rate;
    host->state = state_allocate(def->state_size, &host->block);
    if (!host->state || !header_set_text(build, TEXT_IDENTITY, host->match.identity))
        return FAIL_MEMORY(problem);
    if (!agrees(host, recorded, TEXT_IDENTITY)) return false;
    if (def->init) def->init(&host->match, host->state);
    host->has_state = !host->failed;
    return host->has_state;
}

static bool describe(void *context, simctl_visitor *visitor)
{
    struct host *host = context;
    host->def->describe(&host->match, host->state, visitor);
    return !host->failed;
}

static bool save(void *context, struct buffer *out)
{
    enum { ATTEMPTS = 4 };
    struct host *host = context;
    size_t needed = 0;
    for (int attempt = 0; attempt < ATTEMPTS && needed <= MAX_STATE_SIZE; attempt++) {
        out->size = 0;
        if (!buffer_reserve(out, needed)) return FAIL_MEMORY(&host->result->problem);
        needed = host->def->save(&host->match, host->state, out->data, out->capacity);
        if (host->failed) return false;
        if (needed > out->capacity) continue;
        out->size = needed;
        return true;
    }
    on_fail(&host->match, "its `save` asks for too much room");
    return false;
}

static bool load_keyframe(void *context, const uint8_t *data, size_t size)
{
    struct host *host = context;
    struct problem *problem = &host->result->problem;
    if (!copies_state(host->def)) {
        host->def->load(&host->match, host->state, data, size);
        return !host->failed;
    }
    if (size != host->build.state_size)
        return FAIL(problem, VERDICT_UNUSABLE, "a keyframe is not of this build's size");
    memcpy(host->state, data, size);
    if (layout_count(&host->build.state_layout) == 0) return true;
    struct flat flat;
    if (!flat_init(&flat, &host->build.state_layout, "", problem)) return false;
    flat_attach(&flat, host->state);
    flat_free(&flat);
    return true;
}

/* It takes no keyframes, since in some games saving changes the state. */
struct subject simctl_host_subject(struct host *host)
{
    const simctl_sim_def *def = host->def;
    return (struct subject){.build = &host->build,
                            .state = host->state,
                            .context = host,
                            .describe = def->describe ? describe : NULL,
                            .save = def->save ? save : NULL,
                            .load_keyframe = copies_state(def) || def->load ? load_keyframe : NULL};
}

void simctl_host_close(struct host *host)
{
    if (host->has_state && host->def->release) host->def->release(&host->match, host->state);
    if (host->is_open && host->def->close) host->def->close(&host->match);
    free(host->block);
    header_free(&host->build);
}
