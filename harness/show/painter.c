#include "show/painter.h"

#include <string.h>
#include <sys/socket.h>

#include "base/text.h"
#include "show/sketch.h"

void leave_signals_to_viewer(void)
{
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
}

bool painter_listen(const struct painter *painter, double wait_s, struct message *message)
{
    int socket = painter->booth->child_socket;
    return (wait_s <= 0 || wait_to_read(socket, wait_s)) &&
           recv(socket, message, sizeof *message, 0) == sizeof *message;
}

void painter_answer(const struct painter *painter, enum answer answer)
{
    uint8_t byte = (uint8_t)answer;
    send(painter->booth->child_socket, &byte, 1, MSG_NOSIGNAL);
}

static void send_state(const struct painter *painter, struct problem *problem)
{
    struct capture capture;
    if (capture_take(&capture, painter->instance, false))
        capture_send(&capture, &painter->booth->scratch, problem);
    capture_free(&capture);
}

static void draw_lenses(const struct painter *painter)
{
    struct easel *easel = painter->booth->easel;
    size_t used = 0;
    for (uint32_t i = 0; i < painter->request.lens_count; i++) {
        struct sketch sketch;
        sketch_start(&sketch, &painter->request.lenses[i], painter->booth->metrics, painter->tick,
                     easel->lists + used, EASEL_BYTES - used);
        if (!game_draw(painter->instance->game, painter->instance->state, &sketch.canvas)) return;
        easel->caption.sizes[i] = (uint32_t)sketch.size;
        easel->caption.cameras[i] = sketch.last_camera;
        used += sketch.size;
        if (sketch.overflowed)
            snprintf(easel->caption.trouble, MESSAGE_SIZE,
                     "`draw` went past the limits of %d MiB a frame and %d pixels a side",
                     EASEL_BYTES >> 20, DISPLAY_MAX_SIDE);
    }
}

static void paint(void *context, struct watch *watch)
{
    const struct painter *painter = context;
    struct game *game = painter->instance->game;
    struct caption *caption = &painter->booth->easel->caption;
    watch->game = game->watch->game;
    watch->tick = painter->tick;
    game->watch = watch;
    if (painter->imager) {
        painter->imager->result = &watch->result;
        caption->has_hash = imager_take(painter->imager, painter->tick, NULL);
        caption->hash = painter->imager->hash;
    }
    if (!game->failed && painter->request.wants_state) send_state(painter, &watch->result.problem);
    if (!game->failed && game->module.def.draw) draw_lenses(painter);
}

static void answer_with(const struct painter *painter, const struct problem *problem)
{
    if (problem->verdict != VERDICT_PASS)
        text_copy(painter->booth->easel->caption.trouble, MESSAGE_SIZE, problem->message);
    painter_answer(painter, ANSWER_PAINTED);
}

void painter_start(struct painter *painter, const struct request *request, uint64_t tick,
                   bool took_shortcut)
{
    struct problem problem;
    painter->request = *request;
    painter->tick = tick;
    painter->looked_s = 0;
    painter->booth->easel->caption =
        (struct caption){.tick = tick,
                         .has_draw = painter->instance->game->module.def.draw != NULL,
                         .took_shortcut = took_shortcut};
    const struct child_def def = {paint, painter, painter->timeout_s, false};
    if ((request->wants_state && !output_rewind(&painter->booth->scratch, 0, &problem)) ||
        !child_start(&painter->fork, &def, &problem))
        answer_with(painter, &problem);
}

bool painter_is_busy(struct painter *painter)
{
    if (painter->fork.pid <= 0) return false;
    if (!child_has_ended(&painter->fork, &painter->looked_s)) return true;
    struct run run;
    child_finish(&painter->fork, &run);
    answer_with(painter, &run.result.problem);
    return false;
}

void painter_wait(struct painter *painter)
{
    if (painter->fork.pid > 0) child_await(&painter->fork, (struct progress){0}, "", 0);
    painter_is_busy(painter);
}
