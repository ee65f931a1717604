#include "recorder/host.h"

#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"
#include "recorder/hooks.h"
#include "state/flat.h"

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

/* A library's compiler says nothing of the game's. */
#if defined __VERSION__ && !defined SIMCTL_PREBUILT
#define COMPILER __VERSION__
#else
#define COMPILER ""
#endif

void host_fail(struct host *host, uint64_t tick, const char *reason)
{
    struct result *result = host->result;
    if (host->failed) return;
    host->failed = true;
    if (result->problem.verdict == VERDICT_DIVERGED)
        result_note(result, "the game then failed at tick %" PRIu64 ": %s", tick, reason);
    else
        result_fail_at(result, VERDICT_CRASHED, tick, "the game failed at tick %" PRIu64 ": %s",
                       tick, reason);
}

bool host_copies_state(const struct host *host)
{
    return hooks_allow_copies(host->def, host->has_own_loop);
}

bool host_has_snapshots(const struct host *host)
{
    return host_copies_state(host) || (host->def->save && host->def->load);
}

bool host_needs_layout(const struct host *host)
{
    return host_copies_state(host) || !(host->def->describe || host->def->save);
}

bool host_load(struct host *host, table_fields *state_fields, table_fields *input_fields)
{
    struct problem *problem = &host->result->problem;
    struct header *build = &host->build;
    const simctl_sim_def *def = host->def;
    build->state_size = (uint32_t)def->state_size;
    build->input_size = (uint32_t)def->input_size;
    build->variable_input = def->flags & SIMCTL_VARIABLE_INPUT;
    if (state_fields && host_needs_layout(host) &&
        !table_layout(state_fields, def->state_size, &build->state_layout, problem))
        return false;
    if (input_fields && def->input_size > 0 && !build->variable_input &&
        !table_layout(input_fields, def->input_size, &build->input_layout, problem))
        return false;
    return (header_set_text(build, TEXT_GAME, def->name) &&
            header_set_text(build, TEXT_VERSION, def->version) &&
            header_set_text(build, TEXT_IGNORE, def->ignore) &&
            header_set_text(build, TEXT_PLATFORM, SYSTEM " " MACHINE) &&
            header_set_text(build, TEXT_COMPILER, COMPILER)) ||
           FAIL_MEMORY(problem);
}

bool host_take_own_match(struct host *host)
{
    const simctl_match *match = host->match;
    struct header *build = &host->build;
    const char *name = match->content_size > 0 ? match->content_path : NULL;
    for (const char *at = name; at && *at; at++)
        if (*at == '/' || *at == '\\') name = at + 1;
    build->form = hooks_form(host->def, &build->state_layout);
    build->seed = match->seed;
    build->players = match->players;
    build->tick_rate = match->tick_rate;
    build->content_size = match->content_size;
    if (match->content_size > 0)
        build->content_hash = hash_bytes(match->content, match->content_size);
    return (header_set_text(build, TEXT_PARAMS, match->params) &&
            header_set_text(build, TEXT_CONTENT_NAME, name) &&
            header_set_text(build, TEXT_IDENTITY, match->identity)) ||
           FAIL_MEMORY(&host->result->problem);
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

void host_caution(const struct host *host, const struct header *recorded)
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

bool host_take_match(struct host *host, const struct header *recorded)
{
    struct header *build = &host->build;
    const char *params = header_text(recorded, TEXT_PARAMS);
    build->form = hooks_form(host->def, &build->state_layout);
    if (!agrees(host, recorded, TEXT_GAME) || !can_take(host, recorded)) return false;
    if (!header_set_text(build, TEXT_PARAMS, params) ||
        !header_set_text(build, TEXT_CONTENT_NAME, header_text(recorded, TEXT_CONTENT_NAME)))
        return FAIL_MEMORY(&host->result->problem);
    build->tick_rate = recorded->tick_rate;
    build->content_size = recorded->content_size;
    build->content_hash = recorded->content_hash;
    host->match->seed = build->seed = recorded->seed;
    host->match->players = build->players = recorded->players;
    host->match->seat = -1;
    host->match->params = *params ? header_text(build, TEXT_PARAMS) : "{}";
    return true;
}

bool host_check_identity(struct host *host, const struct header *recorded)
{
    if (!header_set_text(&host->build, TEXT_IDENTITY, host->match->identity))
        return FAIL_MEMORY(&host->result->problem);
    return agrees(host, recorded, TEXT_IDENTITY);
}

static bool call_describe(void *context, simctl_visitor *visitor)
{
    struct host *host = context;
    host->def->describe(host->match, host->state, visitor);
    return !host->failed;
}

static bool call_save(void *context, struct buffer *out)
{
    enum { ATTEMPTS = 4 };
    struct host *host = context;
    size_t needed = 0;
    for (int attempt = 0; attempt < ATTEMPTS && needed <= MAX_STATE_SIZE; attempt++) {
        out->size = 0;
        if (!buffer_reserve(out, needed)) return FAIL_MEMORY(&host->result->problem);
        needed = host->def->save(host->match, host->state, out->data, out->capacity);
        if (host->failed) return false;
        if (needed > out->capacity) continue;
        out->size = needed;
        return true;
    }
    host->match->fail(host->match, "its `save` asks for too much room");
    return false;
}

static bool load_keyframe(void *context, const uint8_t *data, size_t size)
{
    struct host *host = context;
    struct problem *problem = &host->result->problem;
    if (!host_copies_state(host)) {
        host->def->load(host->match, host->state, data, size);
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

struct subject host_subject(struct host *host)
{
    const simctl_sim_def *def = host->def;
    return (struct subject){.build = &host->build,
                            .state = host->state,
                            .context = host,
                            .describe = def->describe ? call_describe : NULL,
                            .save = def->save ? call_save : NULL,
                            .load_keyframe =
                                host_copies_state(host) || def->load ? load_keyframe : NULL};
}

void host_free(struct host *host)
{
    header_free(&host->build);
}
