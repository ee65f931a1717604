#include "hunt/bisect/homes.h"

#include <string.h>

#include "base/text.h"
#include "recorder/imager.h"

enum { SCALARS_PER_PATH = 8 };

/* Starts the name of an address, and sorts after every name of the game's. */
#define ADDRESS_MARK "\xff"

struct search {
    struct homes *homes;
    enum moment moment;
    const struct instance *instance;
    struct view view;
    bool is_described;
    uint32_t scalars_left;
};

/* Passes a description on, and reports beside each value the address that it came from. So paths
 * are spelt by the code that spells them for a comparison. */
struct tagger {
    simctl_visitor visitor; /* first, so that the game's pointer to it is ours */
    simctl_visitor *next;
    uintptr_t stack_top;
};

static simctl_visitor *next_visitor(simctl_visitor *visitor)
{
    return ((struct tagger *)visitor)->next;
}

static void pass_enter(simctl_visitor *visitor, const char *name, int64_t id)
{
    next_visitor(visitor)->enter(next_visitor(visitor), name, id);
}

static void pass_enter_unordered(simctl_visitor *visitor, const char *name)
{
    next_visitor(visitor)->enter_unordered(next_visitor(visitor), name);
}

static void pass_leave(simctl_visitor *visitor)
{
    next_visitor(visitor)->leave(next_visitor(visitor));
}

static void tag_values(simctl_visitor *visitor, const char *name, uint32_t type, const void *values,
                       size_t count)
{
    const struct tagger *tagger = (const struct tagger *)visitor;
    char tag[PATH_SIZE] = ADDRESS_MARK;
    uint64_t address = (uintptr_t)values;
    if (address >= (uintptr_t)__builtin_frame_address(0) && address < tagger->stack_top)
        address = 0;
    text_append(tag, sizeof tag, "%s", name ? name : "");
    tagger->next->values(tagger->next, name, type, values, count);
    tagger->next->values(tagger->next, tag, SIMCTL_U64, &address, 1);
}

/* The group that a described value is in, and its member that is or holds the value. */
static uint32_t group_of(const struct layout *layout, uint32_t field, uint32_t *member)
{
    for (uint32_t group = 0;; group = *member) {
        *member = group + 1;
        while (layout_field(layout, *member)->end <= field)
            *member = layout_field(layout, *member)->end;
        if (layout_field(layout, *member)->kind != FIELD_STRUCT) return group;
    }
}

static const uint8_t *tagged_address(struct view view, const struct place *place)
{
    uint32_t member = 0;
    uint32_t group = group_of(view.layout, place->field, &member);
    const struct field *value = layout_field(view.layout, member);
    FOR_EACH_MEMBER (other, view.layout, group) {
        const struct field *tag = layout_field(view.layout, other);
        const char *name = layout_name(view.layout, tag->name);
        if (*name != *ADDRESS_MARK || tag->id != value->id ||
            strcmp(name + 1, layout_name(view.layout, value->name)) != 0)
            continue;
        const uint8_t *address = NULL;
        memcpy(&address, view.bytes + tag->offset, sizeof address);
        return address ? address + (place->offset - value->offset) : NULL;
    }
    return NULL;
}

/* What `describe` copies out of a flat struct may be there under the same name. */
static void look_in_struct(const struct instance *instance, struct home *home,
                           struct sighting *sighting)
{
    const struct layout *layout = &instance->game->build.state_layout;
    struct place place;
    struct problem ignored;
    if (!path_find(layout, home->path, &place, VERDICT_ERROR, &ignored)) return;
    const struct field *field = layout_field(layout, place.field);
    const uint8_t *address = (const uint8_t *)instance->state + place.offset;
    if (!field_is_scalar(field) || !field_is_scalar(&home->field)) return;
    struct value described = value_read(&(struct layout){0}, &home->field, sighting->bytes);
    if (value_read(layout, field, address).bits != described.bits) return;
    home->field = *field;
    sighting->address = address;
    sighting->size = field->size;
    memcpy(sighting->bytes, address, field->size);
}

static void sight(struct search *search, const struct place *place)
{
    struct homes *homes = search->homes;
    struct home *home = homes->items;
    while (home < homes->items + homes->count && strcmp(home->path, place->path) != 0) home++;
    if (home == homes->items + HOMES_KEPT) return;
    if (home == homes->items + homes->count) homes->count++;
    text_copy(home->path, sizeof home->path, place->path);
    home->field = *layout_field(search->view.layout, place->field);
    const uint8_t *bytes = search->view.bytes + place->offset;
    struct sighting *sighting = &home->at[search->moment];
    *sighting = (struct sighting){
        .exists = true,
        .address = search->is_described ? tagged_address(search->view, place) : bytes,
        .size = home->field.size};
    memcpy(sighting->bytes, bytes, sighting->size < STORE_BYTES ? sighting->size : STORE_BYTES);
    if (!sighting->address) look_in_struct(search->instance, home, sighting);
}

static bool sight_scalar(void *context, const struct place *place)
{
    struct search *search = context;
    if (strstr(place->path, ADDRESS_MARK)) return true;
    sight(search, place);
    return --search->scalars_left > 0;
}

static bool sight_path(void *context, const struct place *place)
{
    struct search *search = context;
    search->scalars_left = SCALARS_PER_PATH;
    if (layout_field(search->view.layout, place->field)->is_text)
        sight(search, place);
    else
        path_each_scalar(search->view.layout, place, sight_scalar, search);
    return false;
}

static void sight_all(struct search *search, const struct differences *fields)
{
    for (uint32_t i = 0; i < fields->count; i++)
        path_select(search->view.layout, fields->items[i].path, sight_path, search);
}

static bool sight_described(struct search *search, const struct differences *fields)
{
    struct game *game = search->instance->game;
    struct problem *problem = &game->watch->result.problem;
    struct described *described = described_new(false, "");
    if (!described) return FAIL_MEMORY(problem);
    struct tagger tagger = {{pass_enter, pass_enter_unordered, pass_leave, tag_values},
                            described_begin(described, game->watch->tick),
                            (uintptr_t)__builtin_frame_address(0)};
    const struct buffer *image = NULL;
    struct layout layout;
    bool ok = game_describe(game, search->instance->state, &tagger.visitor) &&
              (image = described_end(described, problem)) != NULL &&
              described_layout(image->data, image->size, &layout, problem);
    if (ok) {
        search->view = (struct view){&layout, image->data};
        sight_all(search, fields);
        search->view = (struct view){0};
        layout_free(&layout);
    }
    described_free(described);
    return ok;
}

bool homes_locate(struct homes *homes, enum moment moment, const struct differences *fields,
                  const struct instance *instance)
{
    const struct header *build = &instance->game->build;
    struct search search = {.homes = homes,
                            .moment = moment,
                            .instance = instance,
                            .view = {&build->state_layout, instance->state},
                            .is_described = build->form == FORM_DESCRIBED};
    if (search.is_described) return sight_described(&search, fields);
    struct layout raw = {0};
    if (build->form == FORM_RAW) {
        if (!image_layout(build, instance->state, build->state_size, &raw,
                          &instance->game->watch->result.problem))
            return false;
        search.view.layout = &raw;
    }
    sight_all(&search, fields);
    layout_free(&raw);
    return true;
}

struct value home_value(const struct home *home, enum moment moment, const uint8_t *bytes,
                        const struct instance *instance)
{
    const struct header *build = &instance->game->build;
    uint32_t size = home->at[moment].size;
    if (home->field.is_text)
        return value_of_text((const char *)bytes, size < STORE_BYTES ? size : STORE_BYTES);
    uint8_t portable[sizeof(uint64_t)];
    if (home->field.kind == FIELD_POINTER) {
        uint64_t address = scalar_load(&build->state_layout, &home->field, bytes);
        uint64_t offset = address - (uintptr_t)instance->state;
        uint64_t outside = address ? POINTER_OUTSIDE : POINTER_NULL;
        scalar_store(&build->state_layout, &home->field, portable,
                     offset <= build->state_size ? POINTER_INSIDE + offset : outside);
        bytes = portable;
    }
    return value_read(&build->state_layout, &home->field, bytes);
}
