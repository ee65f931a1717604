#include "embed/ledger.h"
#include "recorder/scribe.h"

/* With the spool's naps, the two times stay under the second that a kill may cost. */
enum { HELD_MS = 550, FLUSH_MS = 200, MOST_HELD_SIZE = 64 << 20 };

void ledger_check(struct ledger *ledger, bool is_written)
{
    if (!is_written) ledger->is_writing = false;
}

static uint64_t states_to_hold(const struct ledger *ledger)
{
    if (ledger->states_held) return ledger->states_held;
    double half_second = ledger->tracks.header->tick_rate / 2;
    uint64_t most = MOST_HELD_SIZE / (ledger->backlog.newest->image.size + sizeof(struct slot));
    uint64_t count = half_second < (double)most ? (uint64_t)half_second : most;
    return count > 0 ? count : 1;
}

static void write_state(struct ledger *ledger)
{
    if (ledger->is_writing)
        ledger_check(ledger,
                     tracks_put_state(&ledger->tracks, ledger->backlog.written, &ledger->failure));
}

static void write_next(struct ledger *ledger)
{
    backlog_advance(&ledger->backlog);
    const struct slot *slot = ledger->backlog.written;
    if (ledger->is_writing)
        ledger_check(ledger, tracks_put_tick(&ledger->tracks, slot, &ledger->failure));
    if (slot->tick < ledger->full_until) write_state(ledger);
}

static void flush_tracks(struct ledger *ledger, uint64_t now_ms)
{
    ledger->flushed_ms = now_ms;
    if (ledger->is_writing) ledger_check(ledger, tracks_flush(&ledger->tracks, &ledger->failure));
}

/* The slot that was written last is still held, since its state can still follow it in the file. */
static void write_due(struct ledger *ledger, uint64_t now_ms)
{
    const struct backlog *backlog = &ledger->backlog;
    if (ledger->is_writing)
        ledger_check(ledger, spool_check(ledger->tracks.spool, &ledger->failure));
    uint64_t held = ledger->is_writing ? states_to_hold(ledger) : 1;
    while (backlog->written != backlog->confirmed) {
        const struct slot *next = backlog->written->newer;
        bool is_late = !ledger->states_held && now_ms - next->confirmed_ms >= HELD_MS;
        if (!is_late && backlog->confirmed->tick - backlog->written->tick < held &&
            next->tick >= ledger->full_until)
            break;
        write_next(ledger);
    }
    if (ledger->tracks.unflushed == 0) ledger->flushed_ms = now_ms;
    if (now_ms - ledger->flushed_ms >= FLUSH_MS) flush_tracks(ledger, now_ms);
}

/* Two files may each get the content, a snapshot, and every state that is held. */
static void allow_for(struct ledger *ledger, const struct slot *slot)
{
    uint64_t states = slot->tick - ledger->backlog.written->tick + 2;
    uint64_t content_size = ledger->tracks.content ? ledger->tracks.header->content_size : 0;
    spool_allow(ledger->tracks.spool,
                2 * (states * slot->image.size + slot->snapshot.size + content_size));
}

void ledger_start(struct ledger *ledger, struct slot *slot)
{
    backlog_push(&ledger->backlog, slot);
    allow_for(ledger, slot);
    if (ledger->is_writing)
        ledger_check(ledger, tracks_start(&ledger->tracks, slot, &ledger->failure));
}

void ledger_add(struct ledger *ledger)
{
    struct slot *slot = ledger->backlog.running;
    ledger->backlog.running = NULL;
    backlog_push(&ledger->backlog, slot);
    allow_for(ledger, slot);
    if (ledger->is_writing)
        ledger_check(ledger, tracks_prepare(&ledger->tracks, slot, &ledger->failure));
}

void ledger_confirm(struct ledger *ledger, uint64_t tick)
{
    struct backlog *backlog = &ledger->backlog;
    uint64_t now_ms = platform_now_ms();
    while (backlog->confirmed->newer && backlog->confirmed->tick < tick) {
        backlog->confirmed = backlog->confirmed->newer;
        backlog->confirmed->confirmed_ms = now_ms;
    }
    write_due(ledger, now_ms);
    spool_mark_tended(ledger->tracks.spool);
}

void ledger_tend(struct ledger *ledger)
{
    if (!ledger->backlog.written) return;
    uint64_t now_ms = platform_now_ms();
    write_due(ledger, now_ms);
    flush_tracks(ledger, now_ms);
}

void ledger_note(struct ledger *ledger, uint64_t tick, const char *text)
{
    if (ledger->is_writing)
        ledger_check(ledger, tracks_put_note(&ledger->tracks, tick, text, &ledger->failure));
}

static void write_through(struct ledger *ledger, const struct slot *last)
{
    while (ledger->backlog.written != last) write_next(ledger);
}

void ledger_write_held(struct ledger *ledger)
{
    if (!ledger->backlog.written) return;
    ledger->full_until = ledger->backlog.newest->tick + 1;
    write_state(ledger);
    write_through(ledger, ledger->backlog.confirmed);
}

static void end_tracks(struct ledger *ledger, const struct slot *running, enum ending ending,
                       const char *text)
{
    if (ledger->is_writing) tracks_end(&ledger->tracks, running, ending, text, &ledger->failure);
    ledger->is_writing = false;
}

void ledger_break_off(struct ledger *ledger)
{
    write_through(ledger, ledger->backlog.confirmed);
    flush_tracks(ledger, 0);
    ledger->is_writing = false;
}

void ledger_complete(struct ledger *ledger)
{
    const struct slot *last = ledger->backlog.confirmed;
    if (!last) return;
    write_through(ledger, last);
    if (!ledger->tracks.lean && last->image.size <= LARGEST_LAST_STATE) write_state(ledger);
    end_tracks(ledger, NULL, ENDING_COMPLETE, "");
}

void ledger_crash(struct ledger *ledger, const char *text)
{
    const struct backlog *backlog = &ledger->backlog;
    ledger->tracks.is_crashing = true;
    ledger_write_held(ledger);
    if (backlog->confirmed != backlog->newest)
        ledger_note(ledger, backlog->confirmed->tick + 1,
                    "from here on the ticks were not confirmed: their inputs may be predictions");
    write_through(ledger, backlog->newest);
    end_tracks(ledger, backlog->running, ENDING_CRASHED, text);
}

void ledger_free(struct ledger *ledger)
{
    tracks_free(&ledger->tracks);
    backlog_free(&ledger->backlog);
}
