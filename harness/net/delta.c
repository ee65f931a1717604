#include "net/delta.h"

#include <string.h>

#include "base/limits.h"

/* A shorter stretch of equal bytes costs less to send than a new run does to start. */
enum { WORTHWHILE_GAP = 3, STRIDE = 32 };

static bool is_unchanged(const struct buffer *base, const struct buffer *state, size_t at)
{
    return state->data[at] == (at < base->size ? base->data[at] : 0);
}

static size_t next_change(const struct buffer *base, const struct buffer *state, size_t at)
{
    size_t shared = (size_t)least_of(base->size, state->size);
    while (at + STRIDE <= shared && memcmp(base->data + at, state->data + at, STRIDE) == 0)
        at += STRIDE;
    while (at < state->size && is_unchanged(base, state, at)) at++;
    return at;
}

void net_delta_encode(const struct buffer *base, const struct buffer *state, struct buffer *out)
{
    put_number(out, state->size);
    for (size_t done = 0, start; (start = next_change(base, state, done)) < state->size;) {
        size_t end = start + 1;
        for (size_t at = end; at < state->size && at - end < WORTHWHILE_GAP; at++)
            if (!is_unchanged(base, state, at)) end = at + 1;
        put_number(out, start - done);
        put_sized(out, state->data + start, end - start);
        done = end;
    }
}

bool net_delta_decode(const struct buffer *base, struct cursor *delta, struct buffer *state)
{
    uint64_t size = cursor_number(delta);
    if (delta->overrun || size > MAX_STATE_SIZE) return false;
    size_t shared = (size_t)least_of(base->size, size);
    state->size = 0;
    if (!buffer_append(state, base->data, shared) ||
        !buffer_append_zeros(state, (size_t)size - shared))
        return false;
    for (size_t done = 0; delta->left > 0;) {
        uint64_t gap = cursor_number(delta);
        struct cursor run = cursor_sized(delta);
        if (delta->overrun || gap > size - done || run.left > size - done - gap) return false;
        memcpy(state->data + done + gap, run.at, run.left);
        done += (size_t)gap + run.left;
    }
    return true;
}
