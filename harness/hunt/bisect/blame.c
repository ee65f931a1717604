#include "hunt/bisect/blame.h"

#include <stdlib.h>
#include <string.h>

#include "os/paths.h"

#define NONE UINT32_MAX

/* A twin is the other build's store to the same field from the same line, as the same one in
 * number. Indices are those of a trace's writes. */
struct pairing {
    struct trace *traces;
    uint32_t *twins[2];
};

/* What makes two stores the same one. */
struct key {
    uint32_t path, line, write;
};

static bool same_function(const struct origin *a, const struct origin *b)
{
    return strcmp(origin_frame(a)->function, origin_frame(b)->function) == 0;
}

/* Lines move between commits, so in two files their text is what counts. */
static bool same_line(const struct origin *a, const struct origin *b)
{
    const struct frame *x = origin_frame(a);
    const struct frame *y = origin_frame(b);
    if (!same_function(a, b)) return false;
    if (*a->source && *b->source && strcmp(x->file, y->file) != 0)
        return strcmp(a->source, b->source) == 0;
    return x->line == y->line && strcmp(base_name(x->file), base_name(y->file)) == 0;
}

/* Numbers the origins of both traces, those of one line alike. */
static void number_lines(const struct trace traces[2], const struct origin **origins,
                         uint32_t *lines)
{
    uint32_t count = 0;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < BUFFER_COUNT(traces[side].origins, struct origin); i++, count++) {
            origins[count] = BUFFER_ITEMS(traces[side].origins, struct origin) + i;
            uint32_t first = 0;
            while (first < count && !same_line(origins[first], origins[count])) first++;
            lines[count] = first < count ? lines[first] : count;
        }
    }
}

static int compare_places(const struct key *a, const struct key *b)
{
    if (a->path != b->path) return a->path < b->path ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static int compare_keys(const void *a, const void *b)
{
    const struct key *x = a;
    const struct key *y = b;
    int order = compare_places(x, y);
    return order ? order : (x->write > y->write) - (x->write < y->write);
}

/* The index that a path has in a trace, or NONE. */
static uint32_t path_index(const struct trace *trace, const char *path)
{
    const struct traced_path *found = trace_find_path(trace, path);
    return found ? (uint32_t)(found - BUFFER_ITEMS(trace->paths, struct traced_path)) : NONE;
}

static struct key *sorted_keys(const struct trace traces[2], int side, const uint32_t *lines)
{
    const struct trace *trace = &traces[side];
    struct key *keys = calloc(trace_count(trace) + 1, sizeof *keys);
    if (!keys) return NULL;
    if (side == 1) lines += BUFFER_COUNT(traces[0].origins, struct origin);
    for (uint32_t i = 0; i < trace_count(trace); i++) {
        const struct write *write = trace_write(trace, i);
        uint32_t path = side ? write->path : path_index(&traces[1], trace_path(trace, write));
        keys[i] = (struct key){path, lines[write->origin], i};
    }
    qsort(keys, trace_count(trace), sizeof *keys, compare_keys);
    return keys;
}

static bool pair_up(struct pairing *pairing)
{
    const struct trace *traces = pairing->traces;
    size_t count = (traces[0].origins.size + traces[1].origins.size) / sizeof(struct origin) + 1;
    const struct origin **origins = calloc(count, sizeof(void *));
    uint32_t *lines = calloc(count, sizeof *lines);
    struct key *keys[2] = {NULL, NULL};
    bool ok = origins && lines;
    if (ok) number_lines(traces, origins, lines);
    for (int side = 0; ok && side < 2; side++) {
        size_t size = (trace_count(&traces[side]) + 1) * sizeof(uint32_t);
        keys[side] = sorted_keys(traces, side, lines);
        pairing->twins[side] = malloc(size);
        ok = keys[side] && pairing->twins[side];
        if (ok) memset(pairing->twins[side], 0xff, size);
    }
    for (size_t a = 0, b = 0; ok && a < trace_count(&traces[0]) && b < trace_count(&traces[1]);) {
        int order = compare_places(&keys[0][a], &keys[1][b]);
        if (order == 0) pairing->twins[0][keys[0][a].write] = keys[1][b].write;
        if (order == 0) pairing->twins[1][keys[1][b].write] = keys[0][a].write;
        a += order <= 0;
        b += order >= 0;
    }
    free(keys[0]);
    free(keys[1]);
    free(lines);
    free(origins);
    return ok;
}

static bool same_value(const struct value *a, const struct value *b)
{
    return strcmp(a->text, b->text) == 0;
}

/* One field, and the stores that each build makes to it after the last on which they agree. */
struct quarrel {
    uint32_t paths[2];
    uint32_t from[2];
};

static struct quarrel find_quarrel(const struct pairing *pairing, const char *path)
{
    const struct trace *traces = pairing->traces;
    struct quarrel quarrel = {{path_index(&traces[0], path), path_index(&traces[1], path)}, {0, 0}};
    for (uint32_t i = 0; i < trace_count(&traces[1]); i++) {
        const struct write *write = trace_write(&traces[1], i);
        uint32_t twin = pairing->twins[1][i];
        if (write->path != quarrel.paths[1] || twin == NONE ||
            !same_value(&write->after, &trace_write(&traces[0], twin)->after))
            continue;
        quarrel.from[0] = twin + 1;
        quarrel.from[1] = i + 1;
    }
    return quarrel;
}

enum wanted { WANT_LONE, WANT_TWINNED };

/* A build's first store in a quarrel that has a twin, or that has none and changes the value. */
static uint32_t find_write(const struct pairing *pairing, const struct quarrel *quarrel, int side,
                           enum wanted wanted)
{
    const struct trace *trace = &pairing->traces[side];
    for (uint32_t i = quarrel->from[side]; i < trace_count(trace); i++) {
        const struct write *write = trace_write(trace, i);
        bool has_twin = pairing->twins[side][i] != NONE;
        if (write->path != quarrel->paths[side] || write->maybe_neighbour) continue;
        if (wanted == WANT_TWINNED && has_twin) return i;
        if (wanted == WANT_LONE && !has_twin && write->changed) return i;
    }
    return NONE;
}

static struct suspect accuse(const struct pairing *pairing, int side, uint32_t index,
                             uint32_t rival)
{
    struct write *write = trace_write(&pairing->traces[side], index);
    write->blame = rival == NONE ? BLAME_EXTRA : BLAME_VALUE;
    return (struct suspect){side, write,
                            rival == NONE ? NULL : trace_write(&pairing->traces[!side], rival)};
}

static struct suspect blame_field(const struct pairing *pairing, const char *path)
{
    const struct trace *traces = pairing->traces;
    struct quarrel quarrel = find_quarrel(pairing, path);
    uint32_t lone[2];
    uint32_t twinned[2];
    for (int side = 0; side < 2; side++) {
        const struct traced_path *traced = trace_find_path(&traces[side], path);
        /* Where stores are missing from one list, those of the other only seem to be alone. */
        if (traced && !traced->is_complete && !traced->is_gone) return (struct suspect){0};
        lone[side] = find_write(pairing, &quarrel, side, WANT_LONE);
        twinned[side] = find_write(pairing, &quarrel, side, WANT_TWINNED);
    }
    /* One optimiser drops stores that another keeps, so between two a lone store proves little. */
    bool same_compiler = strcmp(traces[0].compiler, traces[1].compiler) == 0;
    bool lone_first[2] = {lone[0] < twinned[0], lone[1] < twinned[1]};
    if (twinned[1] != NONE && (!same_compiler || !(lone_first[0] || lone_first[1])))
        return accuse(pairing, 1, twinned[1], pairing->twins[1][twinned[1]]);
    if (lone_first[0] && lone_first[1]) {
        /* One line in two wordings: the change itself. */
        bool alike = same_function(trace_origin(&traces[0], trace_write(&traces[0], lone[0])),
                                   trace_origin(&traces[1], trace_write(&traces[1], lone[1])));
        return accuse(pairing, 1, lone[1], alike ? lone[0] : NONE);
    }
    for (int side = 1; side >= 0; side--)
        if (lone_first[side]) return accuse(pairing, side, lone[side], NONE);
    return (struct suspect){0};
}

/* When a suspect ran, in half steps of the second build's stores. */
static uint64_t moment_of(const struct pairing *pairing, struct suspect suspect)
{
    const struct trace *trace = &pairing->traces[suspect.side];
    size_t index = (size_t)(suspect.write - trace_write(trace, 0));
    if (suspect.side == 1) return 2 * (uint64_t)index + 1;
    for (size_t i = index; i-- > 0;)
        if (pairing->twins[0][i] != NONE) return 2 * (uint64_t)pairing->twins[0][i] + 2;
    for (size_t i = index; i < trace_count(trace); i++)
        if (pairing->twins[0][i] != NONE) return 2 * (uint64_t)pairing->twins[0][i];
    return 2 * (uint64_t)trace_count(&pairing->traces[1]);
}

struct suspect blame_builds(struct trace traces[2])
{
    struct pairing pairing = {.traces = traces};
    struct suspect first = {0};
    uint64_t first_moment = UINT64_MAX;
    bool paired = traces[0].has_run && traces[1].has_run && pair_up(&pairing);
    for (int side = 1; paired && side >= 0; side--) {
        const struct traced_path *paths = BUFFER_ITEMS(traces[side].paths, struct traced_path);
        for (size_t i = 0; i < BUFFER_COUNT(traces[side].paths, struct traced_path); i++) {
            if (side == 0 && trace_find_path(&traces[1], paths[i].text)) continue;
            struct suspect suspect = blame_field(&pairing, paths[i].text);
            if (!suspect.write) continue;
            uint64_t moment = moment_of(&pairing, suspect);
            bool ties = moment == first_moment && suspect.side == first.side;
            if (moment > first_moment || (ties && suspect.write > first.write)) continue;
            first = suspect;
            first_moment = moment;
        }
    }
    free(pairing.twins[0]);
    free(pairing.twins[1]);
    return first;
}

/* The store that takes a field off its right value for good, or else the last that changes it. */
static struct write *blame_result(const struct trace *trace, const struct difference *field)
{
    uint32_t path = path_index(trace, field->path);
    struct write *spoiler = NULL;
    struct write *last = NULL;
    if (path == NONE || !trace_find_path(trace, field->path)->is_complete) return NULL;
    for (size_t i = 0; i < trace_count(trace); i++) {
        struct write *write = trace_write(trace, i);
        if (write->path != path || write->maybe_neighbour) continue;
        if (write->changed && same_value(&write->before, &field->values[0])) spoiler = write;
        if (write->changed || !last) last = write;
    }
    return spoiler ? spoiler : last;
}

struct suspect blame_build(struct trace *trace, const struct differences *fields)
{
    struct suspect first = {.side = 1};
    for (uint32_t i = 0; i < fields->count; i++) {
        struct write *write = blame_result(trace, &fields->items[i]);
        if (!write) continue;
        write->blame = BLAME_RESULT;
        if (!first.write || write < first.write) first.write = write;
    }
    return first;
}
