/* A field table: the names and places of a game's state and input, for a build whose debug info
 * simctl cannot read, as on a console. `simctl layout` writes one.
 *
 * A table holds no offsets or sizes. It is code that points at each field of a scratch struct, so
 * the target's own compiler says where the field is. What no C expression tells, the bits of a
 * bit-field and the sign of an enum or a plain char, is found by setting bits in the struct and
 * reading the field back. C99 and C++.
 */
#ifndef SIMCTL_LAYOUT_H
#define SIMCTL_LAYOUT_H

#include <simctl/sim.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum simctl_field_kind {
    SIMCTL_FIELD_INT,
    SIMCTL_FIELD_BOOL,
    SIMCTL_FIELD_CHAR,
    SIMCTL_FIELD_FLOAT,
    SIMCTL_FIELD_POINTER,
    SIMCTL_FIELD_ARRAY,
    SIMCTL_FIELD_STRUCT,
    SIMCTL_FIELD_UNION
} simctl_field_kind;

/* Receives the fields in order. The members of a struct or union, or the first element of an array,
 * follow it, and then comes `end`. An element's name is "". */
typedef struct simctl_table {
    /* `at` is NULL for a bit-field, and for a union with no name. `target_size` is the size of what
     * a pointer points to, or 0. */
    void (*field)(struct simctl_table *table, const char *name, simctl_field_kind kind,
                  const volatile void *at, size_t size, size_t target_size);
    void (*end)(struct simctl_table *table);
    /* Names a value of the last field. */
    void (*enumerator)(struct simctl_table *table, const char *name, int64_t value);
    /* While this returns true, store the last field's value in `value`, and call it again. */
    bool (*probe)(struct simctl_table *table);
    double value;
} simctl_table;

/* Each takes the field itself, such as root->units[0].hp. */
#define SIMCTL_FIELD(table, name, kind, place) \
    (table)->field(table, name, SIMCTL_FIELD_##kind, &(place), sizeof(place), 0)

#define SIMCTL_POINTER(table, name, place) \
    (table)->field(table, name, SIMCTL_FIELD_POINTER, &(place), sizeof(place), sizeof *(place))

#define SIMCTL_INTEGER(table, name, kind, place)                        \
    do {                                                                \
        SIMCTL_FIELD(table, name, kind, place);                         \
        while ((table)->probe(table)) (table)->value = (double)(place); \
    } while (0)

#define SIMCTL_BITS(table, name, kind, place)                           \
    do {                                                                \
        (table)->field(table, name, SIMCTL_FIELD_##kind, NULL, 0, 0);   \
        while ((table)->probe(table)) (table)->value = (double)(place); \
    } while (0)

/* A table defines both. Each reports the members of the struct at `scratch`, or nothing if the game
 * names no such type. */
void simctl_state_fields(simctl_table *table, const void *scratch);
void simctl_input_fields(simctl_table *table, const void *scratch);

#ifdef __cplusplus
}
#endif

#endif
