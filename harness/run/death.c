#include "run/death.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "os/paths.h"
#include "run/lua_module.h"

const char *hook_name(enum hook hook)
{
    static const char *const names[HOOK_COUNT] = {
        "none",     "module", "open", "close",     "init",    "tick", "release",
        "describe", "save",   "load", "invariant", "accepts", "bot",  "draw"};
    return names[hook];
}

const char *death_kind_name(enum death_kind kind)
{
    static const char *const names[] = {"none", "signal", "exit", "fail", "hang"};
    return names[kind];
}

void signal_name(int number, char *name, size_t capacity)
{
    const char *short_name = sigabbrev_np(number);
    if (short_name)
        snprintf(name, capacity, "SIG%s", short_name);
    else
        snprintf(name, capacity, "signal %d", number);
}

void death_verdict(struct watch *watch, enum verdict verdict, const char *message)
{
    struct result *result = &watch->result;
    if (result->problem.verdict != VERDICT_PASS)
        result_note(result, "afterwards, %s", message);
    else if (verdict == VERDICT_UNUSABLE)
        problem_set(&result->problem, verdict, "%s", message);
    else
        result_fail_at(result, verdict, watch->tick, "%s", message);
}

bool frame_is_games(const struct frame *frame, const char *module)
{
    /* Rust's standard library is linked into the game, as C++'s templates are. */
    static const char *const system_folders[] = {
        "/usr/include/", "/usr/local/include/", "/usr/lib",       "/usr/bin/",
        "/rustc/",       "/rust/deps/",         "/usr/src/rustc-"};
    for (size_t i = 0; i < sizeof system_folders / sizeof *system_folders; i++)
        if (starts_with(frame->file, system_folders[i])) return false;
    if (strstr(frame->file, "/include/c++/") || strstr(frame->file, "/rustlib/src/")) return false;
    /* A game may be made of several libraries. */
    return strcmp(frame->module, module) == 0 || (!frame->in_library && frame->line > 0);
}

bool frame_calls_hook(const struct frame *frame)
{
    return frame->in_library &&
           (strstr(frame->file, "harness/run/game.c") || strstr(frame->function, "__libc_start_"));
}

static void name_frames(struct death *death, struct watch *watch)
{
    struct last_words *words = &watch->last_words;
    if (words->count == 0 || words->count > STACK_FRAMES_KEPT) return;
    words->maps[sizeof words->maps - 1] = '\0';
    size_t count = debuginfo_backtrace(words->maps, words->addresses, words->count, death->frames,
                                       DEATH_FRAMES);
    death->site = DEATH_FRAMES;
    for (uint32_t i = 0; i < count; i++) {
        const struct frame *frame = &death->frames[i];
        if (frame_calls_hook(frame) && death->site < i) break;
        if (frame_is_games(frame, watch->game.module) && death->site > i) death->site = i;
        death->frame_count++;
    }
    if (death->site == DEATH_FRAMES) death->site = 0;
    /* In a stripped simctl, the call of the hook has no name to stop at. */
    while (death->frame_count > death->site + 1) {
        const struct frame *last = &death->frames[death->frame_count - 1];
        if (!last->in_library || *last->function || frame_is_games(last, watch->game.module)) break;
        death->frame_count--;
    }
}

static void describe_event(const struct death *death, const struct watch *watch, double timeout_s,
                           char *text, size_t capacity)
{
    char name[32];
    uint64_t address = watch->last_words.fault_address;
    if (death->kind == DEATH_HANG) {
        snprintf(text, capacity, "did not return within %g s", timeout_s);
    } else if (death->kind == DEATH_EXIT) {
        snprintf(text, capacity, "exited with status %d", death->code);
    } else {
        signal_name(death->code, name, sizeof name);
        snprintf(text, capacity, "crashed with %s", name);
        bool has_address = death->code == SIGSEGV || death->code == SIGBUS;
        if (has_address && watch->last_words.count > 0 && address != UINT64_MAX)
            text_append(text, capacity, " (address 0x%" PRIx64 ")", address);
    }
}

void death_explain(struct death *death, struct watch *watch, double timeout_s)
{
    death->hook = watch->hook < HOOK_COUNT ? watch->hook : HOOK_NONE;
    name_frames(death, watch);
    death_add_lua_frames(death, &watch->last_words.lua_stack);
    if (death->kind == DEATH_FAIL) {
        death->hook = watch->failed_hook < HOOK_COUNT ? watch->failed_hook : HOOK_NONE;
        return; /* the child has said it */
    }
    if (death->hook == HOOK_MODULE && death->kind == DEATH_SIGNAL && death->code == SIGBUS) {
        *death = (struct death){0};
        death_verdict(watch, VERDICT_UNUSABLE,
                      "the module is cut short or damaged; build it again");
        return;
    }
    char message[MESSAGE_SIZE] = "the game ";
    describe_event(death, watch, timeout_s, message + strlen(message), MESSAGE_SIZE / 2);
    text_append(message, sizeof message, " at tick %" PRIu64, watch->tick);
    if (death->hook == HOOK_NONE)
        text_append(message, sizeof message,
                    ", outside its hooks (on a thread, or by damaging memory)");
    else if (death->hook == HOOK_MODULE)
        text_append(message, sizeof message, ", while it was being loaded");
    else if (death->hook != HOOK_TICK)
        text_append(message, sizeof message, ", in `%s`", hook_name(death->hook));
    const struct frame *site = &death->frames[death->site];
    if (death->frame_count > 0 && site->line > 0)
        text_append(message, sizeof message, ", at %s:%" PRIu32, base_name(site->file), site->line);
    death_verdict(watch, death->kind == DEATH_HANG ? VERDICT_HUNG : VERDICT_CRASHED, message);
}
