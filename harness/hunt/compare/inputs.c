#include "hunt/compare/inputs.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "format/json.h"
#include "hunt/compare/structs.h"

/* Numbers count by their value, and members in any order. */
static bool same_json(const cJSON *a, const cJSON *b)
{
    double x = 0;
    double y = 0;
    uint64_t whole[2];
    if (json_u64(a, &whole[0]) && json_u64(b, &whole[1])) return whole[0] == whole[1];
    if (json_double(a, &x) && json_double(b, &y)) return x == y;
    if (!a || !b || (!cJSON_IsObject(a) && !cJSON_IsArray(a))) return cJSON_Compare(a, b, true);
    if (a->type != b->type || cJSON_GetArraySize(a) != cJSON_GetArraySize(b)) return false;
    for (const cJSON *own = a->child, *next = b->child; own; own = own->next, next = next->next) {
        bool in_place = !own->string || strcmp(own->string, next->string) == 0;
        if (!same_json(own, in_place ? next : cJSON_GetObjectItemCaseSensitive(b, own->string)))
            return false;
    }
    return true;
}

static bool same_params(const char *a, const char *b)
{
    struct problem ignored;
    if (strcmp(a, b) == 0) return true;
    cJSON *x = json_parse(*a ? a : "{}", *a ? strlen(a) : 2, &ignored);
    cJSON *y = json_parse(*b ? b : "{}", *b ? strlen(b) : 2, &ignored);
    bool same = same_json(x, y);
    cJSON_Delete(x);
    cJSON_Delete(y);
    return same;
}

/* Returns false if they are of one match. */
static bool describe_mismatch(const struct header *a, const struct header *b, char *text,
                              size_t capacity)
{
    static const enum header_text facts[] = {TEXT_GAME, TEXT_IDENTITY, TEXT_PARAMS};
    *text = '\0';
    for (size_t i = 0; i < sizeof facts / sizeof *facts && !*text; i++) {
        const char *x = header_text(a, facts[i]);
        const char *y = header_text(b, facts[i]);
        if (facts[i] == TEXT_PARAMS ? !same_params(x, y) : strcmp(x, y) != 0)
            text_append(text, capacity, "%s, %.120s vs %.120s", header_text_name(facts[i]),
                        *x ? x : "none", *y ? y : "none");
    }
    if (*text) return true;
    if (a->seed != b->seed)
        text_append(text, capacity, "seed, %" PRIu64 " vs %" PRIu64, a->seed, b->seed);
    else if (a->players != b->players)
        text_append(text, capacity, "players, %" PRIu32 " vs %" PRIu32, a->players, b->players);
    else if (a->content_hash != b->content_hash || a->content_size != b->content_size)
        text_append(text, capacity, "content, hash %016" PRIx64 " vs %016" PRIx64, a->content_hash,
                    b->content_hash);
    return *text;
}

bool same_match(struct panel *panel)
{
    struct result *result = &panel->comparison->run.result;
    struct side *sides = panel->sides;
    char text[MESSAGE_SIZE / 2];
    bool same = true;
    FOR_EACH_PAIR (a, b, panel->count) {
        bool differs = describe_mismatch(sides[a].header, sides[b].header, text, sizeof text);
        panel->likeness[a][b] = differs ? LIKE_DIFFERENT : LIKE_SAME;
        sides[a].present = sides[b].present = true;
        if (differs && same)
            problem_set(&result->problem, VERDICT_UNUSABLE,
                        "another match: %s and %s differ in their %s", sides[a].name, sides[b].name,
                        text);
        if (differs) same = false;
        const char *x = header_text(sides[a].header, TEXT_VERSION);
        const char *y = header_text(sides[b].header, TEXT_VERSION);
        if (a == 0 && !differs && strcmp(x, y) != 0)
            result_note(result, "%s is of version \"%.100s\", and %s of \"%.100s\"", sides[a].name,
                        x, sides[b].name, y);
    }
    if (same) return true;
    panel_take_sides(panel, DIFFER_MATCH);
    panel_name_camps(panel);
    return false;
}

bool input_panel_open(struct input_panel *inputs, struct panel *states)
{
    struct panel *panel = &inputs->panel;
    inputs->states = states;
    panel->count = states->count;
    panel->comparison = states->comparison;
    for (size_t i = 0; i < panel->count; i++) {
        const struct header *header = states->sides[i].header;
        bool has_layout = layout_count(&header->input_layout) > 0;
        inputs->headers[i] = (struct header){.state_size = header->input_size,
                                             .state_layout = header->input_layout,
                                             .form = header->variable_input ? FORM_SAVED
                                                     : has_layout           ? FORM_FLAT
                                                                            : FORM_RAW};
        panel->sides[i].name = states->sides[i].name;
        panel->sides[i].header = &inputs->headers[i];
    }
    if (panel_open(panel)) return true;
    problem_prefix(&panel->comparison->run.result.problem, "in their inputs, ");
    return false;
}

void input_panel_free(struct input_panel *inputs)
{
    panel_free(&inputs->panel);
}

static void load_input(struct side *side, const simctl_input *input)
{
    side->image.size = 0;
    side->has_image = buffer_append(&side->image, input->data, input->size);
    side->hash = hash_bytes(input->data, input->size);
}

static bool same_input(struct pair *pair, struct side *a, const simctl_input *x, struct side *b,
                       const simctl_input *y)
{
    if (x->absent || y->absent) return x->absent == y->absent;
    if (!pair->converts && x->size == y->size && memcmp(x->data, y->data, x->size) == 0)
        return true;
    load_input(a, x);
    load_input(b, y);
    /* Unlike a state's image, a recorded input may have anything in its padding. */
    return pair->layouts[0] && a->has_image && b->has_image && structs_agree(pair);
}

struct seat_fields {
    struct differences *fields;
    uint32_t seat;
};

static void add_input_field(void *context, const struct difference *difference)
{
    const struct seat_fields *list = context;
    struct difference named = {.values = {difference->values[0], difference->values[1]}};
    const char *path = difference->path;
    text_append(named.path, sizeof named.path, "inputs[%" PRIu32 "]%s%s", list->seat,
                *path && *path != '[' ? "." : "", path);
    differences_add(list->fields, &named);
}

/* A command of variable size has field names only where it is a whole `input_type`. */
static void diff_commands(const struct header *header, const simctl_input *x, const simctl_input *y,
                          struct seat_fields *list)
{
    struct layout bytes[2] = {0};
    uint64_t before = list->fields->total;
    if (x->size == header->input_size && y->size == x->size)
        diff_views((struct view){&header->input_layout, x->data},
                   (struct view){&header->input_layout, y->data}, false, add_input_field, list);
    if (list->fields->total == before && layout_of_bytes(&bytes[0], "bytes", x->size) &&
        layout_of_bytes(&bytes[1], "bytes", y->size))
        diff_views((struct view){&bytes[0], x->data}, (struct view){&bytes[1], y->data}, false,
                   add_input_field, list);
    layout_free(&bytes[0]);
    layout_free(&bytes[1]);
}

static void explain(struct input_panel *inputs, const simctl_input *const *seats, uint64_t tick)
{
    struct panel *panel = &inputs->panel;
    struct comparison *comparison = panel->comparison;
    struct result *result = &comparison->run.result;
    panel_take_sides(panel, DIFFER_INPUTS);
    uint32_t a = comparison->sides[0];
    uint32_t b = comparison->sides[1];
    struct pair *pair = panel_pair(panel, a, b);
    const struct header *header = inputs->states->sides[a].header;
    for (uint32_t seat = 0; seat < header->players; seat++) {
        const simctl_input *x = &seats[a][seat];
        const simctl_input *y = &seats[b][seat];
        struct seat_fields list = {&result->fields, seat};
        if (same_input(pair, &panel->sides[a], x, &panel->sides[b], y)) continue;
        if (result->fields.total == 0) comparison->seat = seat;
        struct difference absence = {"absent", {{.kind = VALUE_BOOL}, {.kind = VALUE_BOOL}}};
        text_copy(absence.values[0].text, VALUE_TEXT_SIZE, x->absent ? "true" : "false");
        text_copy(absence.values[1].text, VALUE_TEXT_SIZE, y->absent ? "true" : "false");
        if (x->absent || y->absent)
            add_input_field(&list, &absence);
        else if (header->variable_input)
            diff_commands(header, x, y, &list);
        else
            pair_diff(pair, tick, add_input_field, &list);
    }
    result_fail_at(result, VERDICT_DIVERGED, tick,
                   "the inputs differ first: %s and %s have different inputs for seat %" PRIu32
                   " at tick %" PRIu64,
                   panel->sides[a].name, panel->sides[b].name, comparison->seat, tick);
    panel_name_camps(panel);
}

bool input_panel_judge(struct input_panel *inputs, const simctl_input *const *seats, uint64_t tick)
{
    struct panel *panel = &inputs->panel;
    uint32_t players = inputs->states->sides[0].header->players;
    bool all_same = true;
    for (size_t i = 0; i < panel->count; i++) panel->sides[i].present = seats[i] != NULL;
    FOR_EACH_PAIR (a, b, panel->count) {
        bool same = true;
        for (uint32_t seat = 0; seats[a] && seats[b] && same && seat < players; seat++)
            same = same_input(panel_pair(panel, a, b), &panel->sides[a], &seats[a][seat],
                              &panel->sides[b], &seats[b][seat]);
        panel->likeness[a][b] = same ? LIKE_SAME : LIKE_DIFFERENT;
        if (!same) all_same = false;
    }
    if (!all_same && panel->comparison->kind == DIFFER_NOT) explain(inputs, seats, tick);
    return all_same;
}

void input_panel_list_skips(struct input_panel *inputs)
{
    struct panel *panel = &inputs->panel;
    FOR_EACH_PAIR (a, b, panel->count) {
        const struct buffer *list = &panel_pair(panel, a, b)->skips;
        for (size_t i = 0; i < BUFFER_COUNT(*list, struct skip); i++) {
            const struct skip *skip = BUFFER_ITEMS(*list, struct skip) + i;
            char what[PATH_SIZE] = "";
            text_append(what, sizeof what, "inputs[*].%s", skip->what);
            result_skip_once(&panel->comparison->run.result, what, skip->why);
        }
    }
}
