/* The objects that have no home yet, as a tangle. What one holds besides such objects, and what
 * holds it, make its first colour. */
#include <string.h>

#include "lua/graph.h"
#include "lua/tangle.h"

static uint64_t item_colour(const struct graph *graph, const struct item *item);

/* It goes by its path, so that a change elsewhere in the state reorders nothing. */
static uint64_t home_colour(const struct graph *graph, uint32_t number)
{
    const struct node *node = graph_node(graph, number);
    if (node->depth == 0) return digest_mix(ITEM_NODE, node->deep);
    const struct item *key = &graph_pair(graph, node->via)->key;
    return digest_mix(home_colour(graph, node->parent),
                      key->kind == ITEM_NODE
                          ? digest_mix(key->kind, node->rank - graph->plain_ranks)
                          : item_colour(graph, key));
}

static uint64_t item_colour(const struct graph *graph, const struct item *item)
{
    switch (item->kind) {
    case ITEM_INDEX: return digest_mix(item->kind, (uint64_t)item->index);
    case ITEM_STRING: return digest_text(item->text, item->size);
    case ITEM_NUMBER: return digest_number(item->number);
    case ITEM_BOOLEAN: return digest_mix(item->kind, item->truth);
    case ITEM_NODE: return graph_is_homeless(graph, item) ? 0 : home_colour(graph, item->node);
    default: return item->kind;
    }
}

static uint64_t name_colour(const char *name)
{
    return name ? digest_text(name, strlen(name)) : 0;
}

/* Its fields count, and not its type's name, which for a struct with no tag may differ by universe.
 */
static uint64_t block_colour(struct block block)
{
    uint64_t colour = block_digest(block);
    const struct shape_field *fields = block.shape->fields;
    for (const struct shape_field *field = fields; field < fields + fields->end; field++)
        colour = digest_mix(digest_mix(colour, name_colour(field->name)),
                            digest_mix(digest_mix(field->kind, field->type), field->end));
    return colour;
}

/* The scratch list has the node of each member. */
static uint32_t member_for(struct graph *graph, const struct item *item)
{
    if (!graph_is_homeless(graph, item)) return NO_MEMBER;
    uint32_t *member = LIST_ITEMS(graph->members, uint32_t) + item->node;
    if (*member != NO_MEMBER) return *member;
    const struct node *node = graph_node(graph, item->node);
    uint64_t own = node->kind == NODE_BLOCK ? block_colour(node->block) : node->kind;
    *LIST_ADD(graph->L, graph->colours, uint64_t) = digest_mix(own, name_colour(node->text));
    *LIST_ADD(graph->L, graph->scratch, uint64_t) = item->node;
    return *member = (uint32_t)graph->colours.count - 1;
}

static void add_link(struct graph *graph, uint32_t holder, const struct pair *pair)
{
    const struct item *items[ROLES] = {&(struct item){ITEM_NODE, .node = holder}, &pair->key,
                                       &pair->value};
    struct link link = {.is_ordered = pair->key.kind != ITEM_NODE};
    uint32_t members = 0;
    uint32_t last_role = 0;
    for (uint32_t role = 0; role < ROLES; role++) {
        link.label = digest_mix(link.label, item_colour(graph, items[role]));
        if ((link.ends[role] = member_for(graph, items[role])) == NO_MEMBER) continue;
        members++;
        last_role = role;
    }
    if (members > 1) *LIST_ADD(graph->L, graph->links, struct link) = link;
    if (members == 1) LIST_ITEMS(graph->colours, uint64_t)
    [link.ends[last_role]] += digest_mix(last_role, link.label);
}

struct pointers {
    struct graph *graph;
    uint32_t holder;
    uint64_t count;
};

static const char *add_pointer(void *context, uint8_t *slot, const char *name, size_t *size)
{
    (void)name, (void)size;
    struct pointers *pointers = context;
    struct graph *graph = pointers->graph;
    const uint8_t *address = NULL;
    memcpy(&address, slot, sizeof address);
    uint32_t target = address ? graph_block_at(graph, address, false) : NO_NODE;
    pointers->count++;
    if (target == NO_NODE) return NULL;
    uint64_t offset = (uint64_t)(address - graph_node(graph, target)->block.bytes);
    struct item key = {ITEM_INDEX, .index = (int64_t)digest_mix(pointers->count, offset)};
    add_link(graph, pointers->holder, &(struct pair){key, {ITEM_NODE, .node = target}});
    return NULL;
}

/* The plain pairs of a table with a home lead to homes, or are ignored and must change no colour.
 */
static void add_links(struct graph *graph, uint32_t holder)
{
    const struct node *node = graph_node(graph, holder);
    for (uint32_t i = node->rank == NO_NODE ? 0 : node->plain; i < node->count; i++)
        add_link(graph, holder, graph_pair(graph, node->first + i));
    if (node->kind == NODE_BLOCK)
        block_visit(
            node->block, "", SIMCTL_NO_ID,
            &(struct block_visitor){NULL, add_pointer, &(struct pointers){graph, holder, 0}});
}

void graph_colour(struct graph *graph)
{
    graph->scratch.count = graph->members.count = graph->colours.count = graph->links.count = 0;
    memset(lua_list_add(graph->L, &graph->members, sizeof(uint32_t), graph->nodes.count), 0xff,
           graph->nodes.count * sizeof(uint32_t));
    for (size_t i = 0; i < graph->ranked.count; i++)
        add_links(graph, LIST_ITEMS(graph->ranked, uint32_t)[i]);
    for (size_t i = 0; i < graph->scratch.count; i++)
        add_links(graph, (uint32_t)LIST_ITEMS(graph->scratch, uint64_t)[i]);
    tangle_distinguish(graph->L, &(struct tangle){graph->colours.items, graph->links.items,
                                                  (uint32_t)graph->colours.count,
                                                  (uint32_t)graph->links.count});
}
