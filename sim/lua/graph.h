/* A Lua value and all that it leads to, read once into C. Describing and saving both work from
 * this.
 *
 * Nothing here may depend on an address or on the order of `next`. So a table's entries are sorted
 * by key, and each object gets one *home*: the first of its shortest paths from the root. It is
 * described there, and is a reference to that path wherever else it is met. */
#ifndef LUA_GRAPH_H
#define LUA_GRAPH_H

#include "lua/internals.h"
#include "lua/shape.h"

/* Keys are sorted in this order. Snapshots hold these numbers. */
enum item_kind {
    ITEM_INDEX, /* a key that is a whole number, but for -1, which the visitor takes for "no id" */
    ITEM_STRING,
    ITEM_NUMBER,
    ITEM_BOOLEAN,
    ITEM_METATABLE, /* a table's metatable is the value of this key */
    ITEM_NODE
};

struct item {
    enum item_kind kind;
    uint32_t size; /* of a string */
    union {
        int64_t index;
        const char *text; /* Lua's own, which ends in a NUL */
        double number;
        bool truth;
        uint32_t node;
    };
};

struct pair {
    struct item key, value;
};

/* Snapshots hold these numbers. */
enum node_kind {
    NODE_TABLE,
    NODE_CLOSURE, /* made during the match; its pairs are from glue/closures.lua */
    NODE_BLOCK,   /* an FFI object */
    NODE_NAMED,   /* a function, class or C type of the world, which only has a name */
    NODE_FOREIGN  /* what cannot be state */
};

enum { WEAK_KEYS = 1, WEAK_VALUES = 2, MODE_IS_KNOWN = 4 };

#define NO_NODE UINT32_MAX

struct node {
    enum node_kind kind;
    uint32_t first, count; /* its pairs */
    uint32_t plain;        /* those of them, at the start, whose keys are not objects */
    bool is_record;        /* it is known that all its keys are names */
    uint8_t weakness;      /* of this table */
    uint8_t mode;          /* the weakness that it gives as a metatable */
    bool is_alive;
    struct block block; /* a table has only `bytes`: its address */
    const char *text;   /* its name in the world, or NULL; or what a foreign thing is */

    uint32_t rank;        /* in the order of finding homes; NO_NODE if it has none */
    uint32_t parent, via; /* its home is this pair of that node */
    bool is_key;          /* of that pair */
    uint8_t depth, repeats;
    uint32_t deep;            /* if it is not 0, the home is (deep)[this] instead */
    uint32_t ignore;          /* how far its path matches the `ignore` list: see homes.c */
    uint32_t path, path_size; /* in the graph's text, once that has been spelt */
};

enum { MOST_SORTED = 48, SORTINGS = 32 };

/* Where each pair of a record went, and where that record is. */
struct sorting {
    uint32_t first, count;
    uint8_t places[MOST_SORTED];
};

/* Zeroed is empty. Its memory is used again and again. */
struct graph {
    struct vm *vm;
    lua_State *L;
    struct lua_list nodes, pairs;
    struct lua_list seen; /* a hash table, from address to node */
    size_t seen_count, kept_names;
    bool has_weak_tables;
    struct sorting sortings[SORTINGS];

    struct lua_list ranked, deep; /* of node numbers */
    uint32_t plain_ranks;         /* how many got homes before any object that is a key */
    struct lua_list ignored;      /* of bool, for each pair; empty with no `ignore` list */
    struct lua_list members;      /* of the tangle in colours.c, by node */
    struct lua_list patterns, colours, links, scratch, blocks, text, name;
};

static inline struct node *graph_node(const struct graph *graph, uint32_t node)
{
    return LIST_ITEMS(graph->nodes, struct node) + node;
}

static inline bool graph_is_homeless(const struct graph *graph, const struct item *item)
{
    return item->kind == ITEM_NODE && graph_node(graph, item->node)->rank == NO_NODE;
}

static inline struct pair *graph_pair(const struct graph *graph, uint32_t pair)
{
    return LIST_ITEMS(graph->pairs, struct pair) + pair;
}

static inline bool graph_ignores(const struct graph *graph, uint32_t pair)
{
    return graph->ignored.count > 0 && LIST_ITEMS(graph->ignored, bool)[pair];
}

/* graph.c: the top `count` values of the stack, which are different objects, become the first
 * nodes. The graph holds until graph_release, or until the game's code runs. */
void graph_take(struct graph *graph, struct vm *vm, lua_State *L, int count);
void graph_release(struct graph *graph);

/* sort.c */
void graph_sort_pairs(struct graph *graph, struct node *node);

/* Of a string: "hp" and "x2" are a programmer's names. "unit17" and "3,4" are data. */
bool key_is_name(const struct item *key);

/* weak.c */
void graph_drop_garbage(struct graph *graph);

/* homes.c: from node 0. `ignore` may be NULL. */
void graph_find_homes(struct graph *graph, const char *ignore);

/* colours.c: gives each object that has no home yet a colour of its own, by what it holds and by
 * what holds it. */
void graph_colour(struct graph *graph);

static inline uint64_t graph_colour_of(const struct graph *graph, uint32_t node)
{
    return LIST_ITEMS(graph->colours, uint64_t)[LIST_ITEMS(graph->members, uint32_t)[node]];
}

/* paths.c */

/* A key as a member's name. It holds as long as the graph. */
const char *graph_key_name(struct graph *graph, const struct item *key);

/* "-> units[3]". It holds until the next call. The path itself starts at REFERENCE_MARK_SIZE. */
const char *graph_reference(struct graph *graph, uint32_t number, size_t *size);
enum { REFERENCE_MARK_SIZE = 3 };

/* The FFI object that an address lies in or just past, or NO_NODE. */
uint32_t graph_block_at(struct graph *graph, const void *address, bool needs_home);

/* These raise an error that names the place. */
_Noreturn void graph_refuse(struct graph *graph, uint32_t node);
_Noreturn void graph_refuse_pointer(struct graph *graph, uint32_t node, const char *field);

/* describe.c: needs homes. */
void graph_describe(struct graph *graph, simctl_visitor *visitor);

/* save.c: as the `save` hook. */
size_t graph_save(struct graph *graph, void *buffer, size_t capacity);

/* load.c: pushes the first `count` nodes, or nil. If `home` is not 0, the object at that place on
 * the stack becomes the first node, where its kind allows. */
void graph_load(struct vm *vm, const void *buffer, size_t size, int home, int count);

enum { SNAPSHOT_MAGIC = 0x3161754c /* "Lua1" */ };

#endif
