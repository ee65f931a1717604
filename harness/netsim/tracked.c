/* The fields of a flat state that a player sees move. */
#include <string.h>

#include "netsim/machine.h"

enum { MOST_TRACKED = 1 << 16 };

struct tracked {
    uint32_t field, offset;
};

struct search {
    struct machine *machine;
    const char *word; /* a coordinate's path must have it; NULL takes any number */
};

/* An unsigned x is likelier to belong to a generator. */
static bool is_coordinate(const struct field *field, const char *path, const char *word)
{
    size_t length = strlen(path);
    return (field->kind == FIELD_FLOAT || field->is_signed) && strstr(path, word) && length > 0 &&
           strchr("xyz", path[length - 1]) && (length == 1 || strchr("._", path[length - 2]));
}

static bool add_scalar(void *context, const struct place *place)
{
    const struct search *search = context;
    struct machine *machine = search->machine;
    const struct field *field = layout_field(&machine->game.build.state_layout, place->field);
    struct tracked tracked = {place->field, place->offset};
    if ((field->kind == FIELD_INT || field->kind == FIELD_FLOAT) &&
        (!search->word || is_coordinate(field, place->path, search->word)))
        buffer_append(&machine->tracked, &tracked, sizeof tracked);
    return machine_tracked_count(machine) < MOST_TRACKED;
}

static bool add_place(void *context, const struct place *place)
{
    struct search *search = context;
    return path_each_scalar(&search->machine->game.build.state_layout, place, add_scalar, search);
}

bool machine_find_tracked(struct machine *machine)
{
    const struct netsim_def *def = machine->arena->def;
    const struct layout *layout = &machine->game.build.state_layout;
    struct problem *problem = &machine->game.watch->result.problem;
    char pattern[PATH_SIZE];
    if (def->net.protocol != SIMCTL_NET_SNAPSHOT && !is_alone(def)) return true;
    if (layout_count(layout) == 0)
        return !def->track ||
               FAIL(problem, VERDICT_USAGE, "--track needs a flat state with debug info");
    if (!def->track) add_place(&(struct search){machine, "pos"}, &(struct place){0});
    if (!def->track && machine->tracked.size == 0)
        add_place(&(struct search){machine, ""}, &(struct place){0});
    for (const char *list = def->track; list && path_list_next(&list, pattern);) {
        if (path_select(layout, pattern, add_place, &(struct search){machine, NULL}) > 0) continue;
        path_explain(layout, pattern, VERDICT_USAGE, problem);
        return false;
    }
    return !machine->tracked.failed || FAIL_MEMORY(problem);
}

uint32_t machine_tracked_count(const struct machine *machine)
{
    return (uint32_t)BUFFER_COUNT(machine->tracked, struct tracked);
}

void machine_track(const struct machine *machine, double *values)
{
    const struct layout *layout = &machine->game.build.state_layout;
    const struct tracked *tracked = BUFFER_ITEMS(machine->tracked, struct tracked);
    for (uint32_t i = 0; i < machine_tracked_count(machine); i++) {
        const struct field *field = layout_field(layout, tracked[i].field);
        const uint8_t *bytes = (const uint8_t *)machine->instance.state + tracked[i].offset;
        if (field->kind == FIELD_FLOAT)
            values[i] = float_load(layout, field, bytes);
        else if (field->is_signed)
            values[i] = (double)(int64_t)scalar_load(layout, field, bytes);
        else
            values[i] = (double)scalar_load(layout, field, bytes);
    }
}
