#include "state/described_shortcut.h"

#include <string.h>

#include "base/bytes.h"
#include "base/limits.h"
#include "state/described.h"

/* A smaller image is made in less time than a tick takes. */
enum { SMALLEST_IMAGE = 32 << 10, TICKS_OF_REST = 256 };

static size_t padding_of(size_t size)
{
    return (4 - size % 4) % 4;
}

/* A column of one entry, as docs/format.md gives it. The host is little-endian. */
static void hash_column(struct described_shortcut *shortcut, const char *name, uint32_t type,
                        const void *data, size_t count)
{
    uint8_t head[6 * 4 + MAX_NAME_SIZE + 4 + 4 * 4];
    size_t name_size = strlen(name ? name : "") + 1;
    size_t size = count * column_item_size(type);
    if (name_size > MAX_NAME_SIZE || count > MAX_STATE_SIZE / 8 ||
        shortcut->digest.size > MAX_STATE_SIZE)
        shortcut->has_failed = true;
    if (shortcut->has_failed) return;
    const uint32_t run[] = {0, 0, 1, (uint32_t)count};
    const uint32_t sizes[] = {shortcut->depth, type, (uint32_t)name_size,
                              sizeof run,      0,    (uint32_t)size};
    size_t run_at = sizeof sizes + name_size + padding_of(name_size);
    memcpy(head, sizes, sizeof sizes);
    memset(head + run_at - 4, 0, 4);
    memcpy(head + sizeof sizes, name ? name : "", name_size);
    memcpy(head + run_at, run, sizeof run);
    digest_stream_add(&shortcut->digest, head, run_at + sizeof run);
    digest_stream_add(&shortcut->digest, data, size);
    digest_stream_add(&shortcut->digest, "\0\0\0", padding_of(size));
}

static void hash_enter(simctl_visitor *visitor, const char *name, int64_t id)
{
    struct described_shortcut *shortcut = (struct described_shortcut *)visitor;
    hash_column(shortcut, name, COLUMN_GROUP, &id, 1);
    shortcut->depth++;
}

static void hash_enter_unordered(simctl_visitor *visitor, const char *name)
{
    (void)name;
    ((struct described_shortcut *)visitor)->has_failed = true;
}

static void hash_leave(simctl_visitor *visitor)
{
    struct described_shortcut *shortcut = (struct described_shortcut *)visitor;
    if (shortcut->depth-- == 0) shortcut->has_failed = true;
}

static void hash_values(simctl_visitor *visitor, const char *name, uint32_t type,
                        const void *values, size_t count)
{
    struct described_shortcut *shortcut = (struct described_shortcut *)visitor;
    if (type > SIMCTL_TEXT) shortcut->has_failed = true;
    hash_column(shortcut, name, type, values, count);
}

simctl_visitor *described_shortcut_begin(struct described_shortcut *shortcut, size_t last_size)
{
    if (host_is_big_endian() || last_size < SMALLEST_IMAGE) return NULL;
    if (shortcut->rest_ticks > 0) {
        shortcut->rest_ticks--;
        return NULL;
    }
    if (!digest_stream_begin(&shortcut->digest, last_size > LARGE_IMAGE_SIZE)) return NULL;
    shortcut->visitor = (simctl_visitor){hash_enter, hash_enter_unordered, hash_leave, hash_values};
    shortcut->depth = 0;
    shortcut->has_failed = false;
    return &shortcut->visitor;
}

bool described_shortcut_matches(struct described_shortcut *shortcut, uint64_t hash)
{
    if (!shortcut->has_failed && shortcut->depth == 0 && digest_stream_is(&shortcut->digest, hash))
        return true;
    shortcut->rest_ticks = TICKS_OF_REST;
    return false;
}

void described_shortcut_free(struct described_shortcut *shortcut)
{
    digest_stream_free(&shortcut->digest);
}
