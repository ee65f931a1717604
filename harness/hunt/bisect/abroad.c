/* A trace's pass in a game's own program, where alone its stores can be watched. */
#include <stddef.h>

#include "hunt/bisect/pass.h"
#include "run/program/errand.h"

/* All that a pass leads to. */
struct packed_pass {
    struct pass pass;
    struct trace_def def;
    struct stage stage;
    struct kept_recording file;
};

/* The supervisor waits for the game to halt, and afterwards looks whether gdb has let it go. */
static void show_halt(struct errand *errand, const struct errand_def *def)
{
    const struct packed_pass *packed = def->root;
    const struct store_log *theirs = errand_piece(errand, def, (const void *)&packed->pass.log);
    struct store_halt *own = &packed->pass.log->halt;
    struct store_halt halt = theirs->halt;
    uint32_t waiting = halt.waiting;
    halt.waiting = own->waiting;
    *own = halt;
    atomic_thread_fence(memory_order_release);
    own->waiting = waiting;
}

void pass_run_abroad(void *context, struct watch *watch)
{
    const struct pass *pass = context;
    struct packed_pass packed = {*pass, *pass->def, *pass->def->stage, *pass->def->file};
    struct errand errand;
    struct errand_def def = {.kind = ERRAND_TRACE,
                             .sim = &packed.stage.sim,
                             .addresses = ADDRESSES_PINNED,
                             .root = &packed,
                             .root_size = sizeof packed,
                             .root_sent = sizeof packed};
    if (!recording_bequeath(&packed.file, &watch->result.problem)) return;
    pieces_send_stage(&def.pieces, &packed.stage);
    pieces_send_text(&def.pieces, &packed.file.given);
    pieces_send(&def.pieces, (const void *)&packed.def.fields, sizeof *packed.def.fields);
    pieces_share(&def.pieces, (const void *)&packed.pass.findings, sizeof *pass->findings,
                 offsetof(struct findings, writes));
    pieces_share(&def.pieces, (const void *)&packed.pass.log, sizeof *pass->log, 0);
    if (pass->halt_before) pass_admit_debugger(pass);
    if (errand_start(&errand, &def, watch)) errand_await(&errand, &def, show_halt);
}

void pass_unpack_and_run(void *root, struct inside *inside, struct watch *watch)
{
    struct packed_pass *packed = root;
    packed->stage.sim.inside = inside;
    packed->def.stage = &packed->stage;
    packed->def.file = &packed->file;
    packed->pass.def = &packed->def;
    pass_run(&packed->pass, watch);
}
