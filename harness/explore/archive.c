#include "explore/archive.h"

#include <errno.h>
#include <string.h>

#include "explore/coverage.h"
#include "explore/trait.h"
#include "run/child.h"

enum { BYTES_PER_NODE = 384, MOST_TRAITS = 1 << 16, MOST_KNOWN = 1024, ESCAPE_TICKS = 16 };

#define MOST_TAPE_SIZE (2u << 30)

/* A worker can be killed while it holds the lock. */
static void make_lock(pthread_mutex_t *lock)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

struct archive *archive_new(size_t memory_size)
{
    struct archive *archive = shared_memory(sizeof *archive);
    if (!archive) return NULL;
    if (memory_size / 2 > MOST_TAPE_SIZE) memory_size = (size_t)MOST_TAPE_SIZE * 2 - 1;
    make_lock(&archive->lock);
    archive->node_count = 1;
    archive->node_capacity = (uint32_t)(memory_size / BYTES_PER_NODE);
    archive->tape_capacity = (uint32_t)(memory_size / 2);
    archive->nodes = shared_memory(archive->node_capacity * sizeof(struct node));
    archive->tape = shared_memory(archive->tape_capacity);
    archive->code_seen = shared_memory(CODE_POINTS * sizeof(uint16_t));
    if (archive->nodes && archive->tape && archive->code_seen &&
        table_open(&archive->cells, sizeof(struct cell), 2 * archive->node_capacity) &&
        table_open(&archive->groups, sizeof(struct group), MOST_GROUPS) &&
        table_open(&archive->traits, sizeof(struct trait), MOST_TRAITS) &&
        table_open(&archive->known, sizeof(struct known), MOST_KNOWN))
        return archive;
    archive_free(archive);
    return NULL;
}

void archive_free(struct archive *archive)
{
    if (!archive) return;
    table_close(&archive->cells);
    table_close(&archive->groups);
    table_close(&archive->traits);
    table_close(&archive->known);
    shared_memory_free(archive->nodes, archive->node_capacity * sizeof(struct node));
    shared_memory_free(archive->tape, archive->tape_capacity);
    shared_memory_free(archive->code_seen, CODE_POINTS * sizeof(uint16_t));
    shared_memory_free(archive, sizeof *archive);
}

void archive_clear(struct archive *archive)
{
    table_clear(&archive->cells);
    table_clear(&archive->groups);
    table_clear(&archive->traits);
    if (archive->coverage > 0) memset(archive->code_seen, 0, CODE_POINTS * sizeof(uint16_t));
    archive->coverage = 0;
    archive->node_count = 1;
    archive->tape_size = 0;
    archive->next_unseen = 0;
    archive->marathon = ROOT_NODE;
    archive->is_full = false;
}

void archive_lock(struct archive *archive)
{
    if (pthread_mutex_lock(&archive->lock) == EOWNERDEAD) pthread_mutex_consistent(&archive->lock);
}

void archive_unlock(struct archive *archive)
{
    pthread_mutex_unlock(&archive->lock);
}

uint32_t archive_add_node(struct archive *archive, struct node node, const uint8_t *rows)
{
    uint32_t number = archive->node_count;
    if (number == archive->node_capacity ||
        node.size > archive->tape_capacity - archive->tape_size) {
        archive->is_full = true;
        return ROOT_NODE;
    }
    const struct node *parent = &archive->nodes[node.parent];
    node.is_doomed =
        !node.has_setback && parent->is_doomed && parent->depth + parent->life > node.depth;
    if (node.is_doomed) node.life = (uint8_t)(parent->depth + parent->life - node.depth);
    node.offset = archive->tape_size;
    node.last_row += node.offset;
    memcpy(archive->tape + node.offset, rows, node.size);
    archive->tape_size += node.size;
    archive->nodes[number] = node;
    archive->node_count = number + 1;
    return number;
}

void *archive_item(struct archive *archive, struct table *table, const void *item)
{
    void *found = table_find(table, *(const uint64_t *)item);
    if (found || table->count == table->capacity) return found;
    archive_lock(archive);
    found = table_add(table, item);
    archive_unlock(archive);
    return found;
}

uint32_t archive_group(struct archive *archive, uint64_t key)
{
    const struct group *group =
        archive_item(archive, &archive->groups, &(struct group){.key = key});
    return group ? table_number(&archive->groups, group) : NO_GROUP;
}

void archive_note_life(struct archive *archive, uint32_t node, uint32_t tick, bool was_set_back)
{
    for (struct node *at = &archive->nodes[node]; at != archive->nodes;
         at = &archive->nodes[at->parent]) {
        uint32_t life = tick - at->depth < LONGEST_LIFE ? tick - at->depth : LONGEST_LIFE;
        if (life + was_set_back <= at->life || at->life == LONGEST_LIFE) return;
        /* A slightly longer fall is no escape. */
        if (at->is_doomed && !was_set_back && life < (uint32_t)at->life + ESCAPE_TICKS &&
            life < LONGEST_LIFE)
            return;
        at->life = (uint8_t)life;
        at->is_doomed = was_set_back && life < LONGEST_LIFE;
        if (at->has_setback) return;
    }
}

bool archive_route(const struct archive *archive, uint32_t node, struct buffer *rows)
{
    const struct node *nodes = archive->nodes;
    size_t size = 0;
    for (uint32_t at = node; at != ROOT_NODE; at = nodes[at].parent) size += nodes[at].size;
    uint8_t *route = buffer_extend(rows, size);
    for (uint32_t at = node; route && at != ROOT_NODE; at = nodes[at].parent) {
        size -= nodes[at].size;
        memcpy(route + size, archive->tape + nodes[at].offset, nodes[at].size);
    }
    return route != NULL;
}
