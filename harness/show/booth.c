#include "show/booth.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"

/* A longer gap means that we were suspended, which is no hang. */
#define LONGEST_GAP_S 0.25

bool child_has_ended(struct child *child, double *looked_s)
{
    double now_s = clock_seconds();
    if (*looked_s > 0) child->stuck_s += fmin(now_s - *looked_s, LONGEST_GAP_S);
    *looked_s = now_s;
    return children_wait(child, 1, 0) != NULL;
}

bool wait_to_read(int file, double wait_s)
{
    struct pollfd wanted = {.fd = file, .events = POLLIN};
    double whole_s = 0;
    double part_s = modf(fmax(wait_s, 0), &whole_s);
    struct timespec wait = {(time_t)whole_s, (long)(part_s * 1e9)};
    return ppoll(&wanted, 1, &wait, NULL) > 0;
}

bool booth_open(struct booth *booth, const struct metrics *metrics, struct problem *problem)
{
    *booth = (struct booth){.metrics = metrics,
                            .socket = -1,
                            .child_socket = -1,
                            .easel = shared_memory(sizeof *booth->easel)};
    return booth->easel ? output_open_scratch(&booth->scratch, problem) : FAIL_MEMORY(problem);
}

static void close_sockets(struct booth *booth)
{
    if (booth->socket >= 0) close(booth->socket);
    if (booth->child_socket >= 0) close(booth->child_socket);
    booth->socket = booth->child_socket = -1;
}

bool booth_start(struct booth *booth, const struct child_def *def, struct problem *problem)
{
    int ends[2];
    close_sockets(booth);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        return FAIL(problem, VERDICT_ERROR, "cannot start a process: %s", strerror(errno));
    booth->socket = ends[0];
    booth->child_socket = ends[1];
    booth->is_asked = false;
    booth->looked_s = 0;
    return child_start(&booth->child, def, problem);
}

bool booth_send(struct booth *booth, const struct message *message)
{
    return booth->child.pid > 0 && send(booth->socket, message, sizeof *message, MSG_NOSIGNAL) > 0;
}

void booth_ask(struct booth *booth, const struct request *request)
{
    booth->asked = *request;
    booth->is_asked = booth_send(booth, &(struct message){MESSAGE_PAINT, .request = *request});
}

static void take_lists(const struct booth *booth, struct picture *picture)
{
    struct caption *caption = &picture->caption;
    size_t start = 0;
    for (uint32_t i = 0; i < MAX_LENSES; i++) {
        struct buffer *list = &picture->lists[i];
        list->size = 0;
        if (i >= picture->request.lens_count || caption->sizes[i] == 0) continue;
        /* It is copied before it is checked, so that it cannot change afterwards. */
        if (caption->sizes[i] <= EASEL_BYTES - start &&
            buffer_append(list, booth->easel->lists + start, caption->sizes[i]) &&
            display_is_sound(list, &picture->request.lenses[i])) {
            start += list->size;
            continue;
        }
        list->size = 0;
        text_copy(caption->trouble, MESSAGE_SIZE, "the game wrote over its own picture");
    }
}

static bool is_walkable(const struct capture *capture)
{
    struct problem unheard;
    const struct layout *layout = &capture->layout;
    const struct buffer *names = &layout->names;
    size_t enumerators = BUFFER_COUNT(layout->enumerators, struct enumerator);
    for (size_t i = 0; i < enumerators; i++)
        if (BUFFER_ITEMS(layout->enumerators, struct enumerator)[i].name >= names->size)
            return false;
    for (uint32_t i = 0; i < layout_count(layout); i++) {
        const struct field *field = layout_field(layout, i);
        if (field->name >= names->size ||
            (uint64_t)field->first_enumerator + field->enumerator_count > enumerators)
            return false;
    }
    return layout_count(layout) > 0 && names->size > 0 && names->data[names->size - 1] == '\0' &&
           layout_validate(layout, &unheard) &&
           layout_field(layout, 0)->size <= capture->bytes.size;
}

static void take_picture(const struct booth *booth, struct picture *picture)
{
    picture->exists = true;
    picture->request = booth->asked;
    picture->caption = booth->easel->caption;
    picture->caption.trouble[MESSAGE_SIZE - 1] = '\0';
    take_lists(booth, picture);
    capture_free(&picture->state);
    if (booth->asked.wants_state && capture_receive(&picture->state, &booth->scratch) &&
        !is_walkable(&picture->state))
        capture_free(&picture->state);
}

enum answer booth_poll(struct booth *booth, double wait_s, struct picture *picture)
{
    uint8_t answer = ANSWER_NONE;
    if (booth->child.pid <= 0) return ANSWER_NONE;
    if (wait_to_read(booth->socket, wait_s) && recv(booth->socket, &answer, 1, 0) == 1 &&
        booth->is_asked && answer < ANSWER_ENDED) {
        booth->is_asked = false;
        if (answer == ANSWER_PAINTED) take_picture(booth, picture);
        return answer;
    }
    return child_has_ended(&booth->child, &booth->looked_s) ? ANSWER_ENDED : ANSWER_NONE;
}

void booth_dismiss(struct booth *booth, double patience_s)
{
    if (booth_send(booth, &(struct message){.kind = MESSAGE_QUIT}))
        children_wait(&booth->child, 1, patience_s);
}

void booth_close(struct booth *booth)
{
    if (!booth->easel) return;
    booth_dismiss(booth, 1);
    child_finish(&booth->child, NULL);
    close_sockets(booth);
    output_close(&booth->scratch);
    shared_memory_free(booth->easel, sizeof *booth->easel);
    booth->easel = NULL;
}

bool same_lenses(const struct request *first, const struct request *second)
{
    bool same = first->lens_count == second->lens_count;
    for (uint32_t i = 0; same && i < first->lens_count; i++) {
        const struct lens *a = &first->lenses[i];
        const struct lens *b = &second->lenses[i];
        same = a->seat == b->seat && a->width == b->width && a->height == b->height &&
               a->pixel_scale == b->pixel_scale && a->zoom == b->zoom && a->pan.x == b->pan.x &&
               a->pan.y == b->pan.y;
    }
    return same;
}

void picture_free(struct picture *picture)
{
    for (size_t i = 0; i < MAX_LENSES; i++) buffer_free(&picture->lists[i]);
    capture_free(&picture->state);
    picture->exists = false;
}
