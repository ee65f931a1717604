/* Reports a graph to a visitor. Two states that a game could tell apart get different reports. */
#include <stdio.h>
#include <string.h>

#include "lua/graph.h"

enum { MOST_RECORD_KEYS = 64 };

struct teller {
    struct graph *graph;
    simctl_visitor *visitor;
    uint32_t block; /* the node that is being reported, if it is an FFI object */
};

enum form { FORM_RECORD, FORM_LIST, FORM_MAP };

static void tell_node(struct teller *teller, uint32_t number, const char *name, int64_t id);

/* Names are paths, of which a recording holds only so many. A map's keys are not. */
static enum form form_of(const struct graph *graph, const struct node *node)
{
    uint32_t names = 0;
    uint32_t count = node->is_record ? 0 : node->count;
    /* Whether an ignored field is there must not show. */
    while (count > 0 && graph_ignores(graph, node->first + count - 1)) count--;
    if (count == 0) return FORM_RECORD;
    if (graph_pair(graph, node->first + count - 1)->key.kind == ITEM_INDEX) return FORM_LIST;
    for (uint32_t i = node->first; i < node->first + node->plain; i++) {
        const struct item *key = &graph_pair(graph, i)->key;
        if (key->kind == ITEM_NUMBER) return FORM_MAP;
        if (key->kind == ITEM_STRING && !graph_ignores(graph, i) &&
            (++names > MOST_RECORD_KEYS || !key_is_name(key)))
            return FORM_MAP;
    }
    return FORM_RECORD;
}

static void tell_string(struct teller *teller, const struct item *item, const char *name,
                        int64_t id)
{
    struct graph *graph = teller->graph;
    const char *text = item->text;
    size_t size = item->size;
    /* No string may read as a reference. */
    if (*text == '\\' || ((*text == '-' || *text == '=') && text[1] == '>')) {
        graph->scratch.count = 0;
        char *copy = lua_list_add(graph->L, &graph->scratch, sizeof(uint64_t), size / 8 + 1);
        *copy = '\\';
        memcpy(copy + 1, text, size++);
        text = copy;
    }
    report_values(teller->visitor, name, id, SIMCTL_TEXT, text, size);
}

/* `via` is the pair that holds it. */
static inline void tell_item(struct teller *teller, const struct item *item, uint32_t via,
                             bool is_key, const char *name, int64_t id)
{
    if (item->kind == ITEM_NUMBER) {
        report_values(teller->visitor, name, id, SIMCTL_F64, &item->number, 1);
    } else if (item->kind == ITEM_BOOLEAN) {
        report_values(teller->visitor, name, id, SIMCTL_U8, &item->truth, 1);
    } else if (item->kind == ITEM_STRING) {
        tell_string(teller, item, name, id);
    } else {
        const struct node *node = graph_node(teller->graph, item->node);
        if (node->via == via && node->is_key == is_key && item->node != 0 && !node->deep &&
            node->kind != NODE_NAMED) {
            tell_node(teller, item->node, name, id);
            return;
        }
        size_t size = 0;
        const char *text = graph_reference(teller->graph, item->node, &size);
        report_values(teller->visitor, name, id, SIMCTL_TEXT, text, size);
    }
}

/* Neighbouring numbers or booleans of a list take one call. Returns how many there were. */
static uint32_t tell_run(struct teller *teller, const struct pair *pairs, uint32_t most,
                         const char *name)
{
    struct graph *graph = teller->graph;
    enum item_kind kind = pairs->value.kind;
    uint32_t count = 1;
    while (count < most && pairs[count].value.kind == kind && pairs[count].key.kind == ITEM_INDEX &&
           pairs[count].key.index == pairs->key.index + count)
        count++;
    graph->scratch.count = 0;
    void *values = lua_list_add(graph->L, &graph->scratch, sizeof(double), count);
    for (uint32_t i = 0; i < count; i++) {
        if (kind == ITEM_NUMBER)
            ((double *)values)[i] = pairs[i].value.number;
        else
            ((uint8_t *)values)[i] = pairs[i].value.truth;
    }
    report_values(teller->visitor, name, pairs->key.index,
                  kind == ITEM_NUMBER ? SIMCTL_F64 : SIMCTL_U8, values, count);
    return count;
}

static void tell_pairs(struct teller *teller, const struct node *node, enum form form,
                       const char *element_name)
{
    struct graph *graph = teller->graph;
    simctl_visitor *visitor = teller->visitor;
    bool is_simple = form == FORM_RECORD && graph->ignored.count == 0;
    uint32_t end = node->first + node->plain;
    for (uint32_t i = node->first; i < end; i++) {
        const struct pair *pair = graph_pair(graph, i);
        if (is_simple && pair->key.kind == ITEM_STRING && pair->value.kind == ITEM_NUMBER) {
            visitor->values(visitor, pair->key.text, SIMCTL_F64, &pair->value.number, 1);
        } else if (pair->key.kind != ITEM_INDEX) {
            bool is_plain = form == FORM_RECORD && pair->key.kind == ITEM_STRING;
            if (!graph_ignores(graph, i))
                tell_item(teller, &pair->value, i, false,
                          is_plain ? pair->key.text : graph_key_name(graph, &pair->key),
                          SIMCTL_NO_ID);
        } else if (pair->value.kind == ITEM_NUMBER || pair->value.kind == ITEM_BOOLEAN) {
            i += tell_run(teller, pair, end - i, element_name) - 1;
        } else {
            tell_item(teller, &pair->value, i, false, element_name, pair->key.index);
        }
    }
    for (uint32_t i = end; i < node->first + node->count; i++) {
        visitor->enter(visitor, "(keys)", i - end + 1);
        tell_item(teller, &graph_pair(graph, i)->key, i, true, "key", SIMCTL_NO_ID);
        tell_item(teller, &graph_pair(graph, i)->value, i, false, "value", SIMCTL_NO_ID);
        visitor->leave(visitor);
    }
}

static const char *tell_pointer(void *context, uint8_t *slot, const char *name, size_t *size)
{
    const struct teller *teller = context;
    struct graph *graph = teller->graph;
    const uint8_t *address = NULL;
    memcpy(&address, slot, sizeof address);
    *size = strlen("NULL");
    if (!address) return "NULL";
    uint32_t target = graph_block_at(graph, address, true);
    if (target == NO_NODE) graph_refuse_pointer(graph, teller->block, name);
    enum { OFFSET_SIZE = 40 };
    const char *path = graph_reference(graph, target, size);
    graph->scratch.count = 0;
    char *text =
        lua_list_add(graph->L, &graph->scratch, sizeof(uint64_t), (*size + OFFSET_SIZE) / 8 + 1);
    *size = (size_t)snprintf(text, *size + OFFSET_SIZE, "%s + %td bytes", path,
                             address - graph_node(graph, target)->block.bytes);
    return text;
}

/* With a NULL name, its members go into the open group. */
static void tell_node(struct teller *teller, uint32_t number, const char *name, int64_t id)
{
    simctl_visitor *visitor = teller->visitor;
    const struct node *node = graph_node(teller->graph, number);
    if (node->kind == NODE_FOREIGN) graph_refuse(teller->graph, number);
    enum form form = form_of(teller->graph, node);
    /* A list's elements are name[1], name[2]...; where it needs a group, they have no name. */
    bool is_bare = name && !node->text &&
                   (node->kind == NODE_BLOCK || (form != FORM_RECORD && id == SIMCTL_NO_ID));
    if (name && !is_bare) visitor->enter(visitor, name, id);
    /* Two constants may hold the same, as `IDLE = {}` and `BUSY = {}` do. */
    if (node->text) visitor->values(visitor, "(name)", SIMCTL_TEXT, node->text, strlen(node->text));
    if (form == FORM_MAP) visitor->enter_unordered(visitor, is_bare ? name : "");
    if (node->kind == NODE_BLOCK) {
        teller->block = number;
        block_visit(node->block, is_bare ? name : NULL, is_bare ? id : SIMCTL_NO_ID,
                    &(struct block_visitor){visitor, tell_pointer, teller});
    } else {
        tell_pairs(teller, node, form, is_bare && form == FORM_LIST ? name : "");
    }
    if (form == FORM_MAP) visitor->leave(visitor);
    if (name && !is_bare) visitor->leave(visitor);
}

void graph_describe(struct graph *graph, simctl_visitor *visitor)
{
    struct teller teller = {graph, visitor, 0};
    tell_node(&teller, 0, NULL, SIMCTL_NO_ID);
    for (uint32_t i = 0; i < graph->deep.count; i++)
        tell_node(&teller, LIST_ITEMS(graph->deep, uint32_t)[i], "(deep)", i + 1);
}
