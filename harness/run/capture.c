#include "run/capture.h"

#include <string.h>
#include <unistd.h>

#include "recorder/imager.h"

enum { PART_COUNT = 4 };

static bool take_image(struct capture *capture, struct instance *instance,
                       const struct header *header)
{
    struct result *result = &instance->game->watch->result;
    /* The imager's own remarks have been made by the recorder, or are not about this. */
    struct buffer scratch = {0};
    struct result *aside = buffer_append_zeros(&scratch, sizeof *aside);
    struct imager imager;
    if (!aside) return FAIL_MEMORY(&result->problem);
    bool ok = imager_open(&imager, instance_subject(instance), header, false, aside);
    if (ok) {
        ok = imager_take(&imager, instance->game->watch->tick, NULL) &&
             (buffer_append(&capture->bytes, imager.image, imager.size) ||
              FAIL_MEMORY(&aside->problem)) &&
             image_layout(header, capture->bytes.data, capture->bytes.size, &capture->layout,
                          &aside->problem);
        imager_free(&imager);
    }
    if (aside->problem.verdict != VERDICT_PASS) result->problem = aside->problem;
    buffer_free(&scratch);
    return ok;
}

bool capture_take(struct capture *capture, struct instance *instance, bool as_hashed)
{
    const struct game *game = instance->game;
    struct header header = game->build;
    memset(capture, 0, sizeof *capture);
    if (!as_hashed) header.text[TEXT_IGNORE] = NULL;
    if (as_hashed || header.form != FORM_FLAT) return take_image(capture, instance, &header);
    if (!layout_copy(&capture->layout, &header.state_layout) ||
        !buffer_append(&capture->bytes, instance->state, header.state_size))
        return FAIL_MEMORY(&game->watch->result.problem);
    flat_detach(&game->flat, instance->state, capture->bytes.data);
    return true;
}

/* Both ends are one program, so the structs travel as they are. */
struct envelope {
    size_t sizes[PART_COUNT];
    size_t big_endian;
};

bool capture_send(const struct capture *capture, struct output *scratch, struct problem *problem)
{
    const struct layout *layout = &capture->layout;
    const struct buffer *parts[PART_COUNT] = {&layout->fields, &layout->enumerators, &layout->names,
                                              &capture->bytes};
    struct envelope envelope = {.big_endian = layout->big_endian};
    struct sink sink = output_sink(scratch);
    for (int i = 0; i < PART_COUNT; i++) envelope.sizes[i] = parts[i]->size;
    bool ok = sink.write(sink.context, &envelope, sizeof envelope, problem);
    for (int i = 0; ok && i < PART_COUNT; i++)
        ok = sink.write(sink.context, parts[i]->data, parts[i]->size, problem);
    return ok;
}

bool capture_receive(struct capture *capture, const struct output *scratch)
{
    struct layout *layout = &capture->layout;
    struct buffer *parts[PART_COUNT] = {&layout->fields, &layout->enumerators, &layout->names,
                                        &capture->bytes};
    struct envelope envelope;
    off_t offset = sizeof envelope;
    memset(capture, 0, sizeof *capture);
    bool ok = pread(scratch->file, &envelope, sizeof envelope, 0) == offset;
    for (int i = 0; ok && i < PART_COUNT; i++) {
        size_t size = envelope.sizes[i];
        void *room = buffer_extend(parts[i], size);
        ok = room && pread(scratch->file, room, size, offset) == (ssize_t)size;
        offset += (off_t)size;
    }
    if (ok)
        layout->big_endian = envelope.big_endian;
    else
        capture_free(capture);
    return ok;
}

void capture_free(struct capture *capture)
{
    layout_free(&capture->layout);
    buffer_free(&capture->bytes);
}
