#include "show/live.h"

#include <string.h>

#include "os/checkout.h"
#include "show/sitting.h"

bool live_open(struct live *live, const struct live_def *def, const struct metrics *metrics,
               struct problem *problem)
{
    struct session *session = &live->session;
    memset(live, 0, sizeof *live);
    live->def = *def;
    session->def = (struct session_def){.stage = def->stage, .out = def->out};
    if (sim_is_file(&def->stage->sim))
        commit_around(def->stage->sim.name, session->commit, sizeof session->commit);
    session->journal = shared_memory(writer_journal_size());
    live->shared = shared_memory(sizeof *live->shared);
    if (!session->journal || !live->shared) return FAIL_MEMORY(problem);
    return booth_open(&live->booth, metrics, problem) &&
           booth_start(&live->booth, &(struct child_def){sitting_run, live, def->timeout_s, false},
                       problem);
}

static void copy_status(struct live *live)
{
    struct live_status *status = &live->status;
    *status = *live->shared;
    status->game[sizeof status->game - 1] = '\0';
    status->keys[sizeof status->keys - 1] = '\0';
    status->overlay[sizeof status->overlay - 1] = '\0';
    status->notice[sizeof status->notice - 1] = '\0';
}

static void finish(struct live *live)
{
    copy_status(live);
    live->has_ended = true;
    live->has_recording = session_finish(&live->session, &live->booth.child, &live->run);
}

bool live_poll(struct live *live, const struct request *request, double wait_s)
{
    const struct picture *picture = &live->picture;
    if (live->has_ended) {
        wait_to_read(-1, wait_s);
        return false;
    }
    copy_status(live);
    bool is_current = picture->exists && picture->caption.tick == live->status.tick &&
                      same_lenses(&picture->request, request);
    if (live->status.has_begun && !live->booth.is_asked && !is_current)
        booth_ask(&live->booth, request);
    enum answer answer = booth_poll(&live->booth, wait_s, &live->picture);
    if (answer == ANSWER_ENDED) finish(live);
    return answer == ANSWER_PAINTED;
}

void live_end(struct live *live)
{
    if (live->has_ended) return;
    /* A child that is stuck in the game is ended by its timeout. */
    while (!live->booth.child.ended) {
        booth_send(&live->booth, &(struct message){.kind = MESSAGE_QUIT});
        children_wait(&live->booth.child, 1, 0.2);
    }
    finish(live);
}

void live_close(struct live *live)
{
    booth_close(&live->booth);
    shared_memory_free(live->session.journal, writer_journal_size());
    shared_memory_free(live->shared, sizeof *live->shared);
    picture_free(&live->picture);
}
