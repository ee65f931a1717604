#include "show/outline.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"

enum { MOST_PLACES_SEARCHED = 200000 };

struct open_path {
    char text[PATH_SIZE];
};

struct walk {
    const struct outline *outline;
    const struct layout *layout;
    struct outline_page *page;
    char search[SEARCH_SIZE], last_name[SEARCH_SIZE];
    size_t searched;
};

/* With `inside`, looks for one that lies within the path instead. */
static struct open_path *find_open(const struct outline *outline, const char *path, bool inside)
{
    struct open_path *open = BUFFER_ITEMS(outline->open, struct open_path);
    size_t length = strlen(path);
    for (size_t i = 0; i < BUFFER_COUNT(outline->open, struct open_path); i++)
        if (strncmp(open[i].text, path, length) == 0 && open[i].text[length] == (inside ? '[' : 0))
            return &open[i];
    return NULL;
}

void outline_toggle(struct outline *outline, const char *path)
{
    struct open_path *open = find_open(outline, path, false);
    if (open) {
        outline->open.size -= sizeof *open;
        memmove(open, outline->open.data + outline->open.size, sizeof *open);
    } else if ((open = buffer_extend(&outline->open, sizeof *open)) != NULL) {
        text_copy(open->text, sizeof open->text, path);
    }
}

void outline_reveal(struct outline *outline, const char *path)
{
    char outer[PATH_SIZE] = "";
    for (size_t i = 0; path[i] && i + 1 < PATH_SIZE; i++) {
        if (i > 0 && strchr(".[", path[i]) && !find_open(outline, outer, false))
            outline_toggle(outline, outer);
        outer[i] = path[i];
    }
}

void path_set_add(struct key_set *set, const char *path)
{
    for (size_t length = strlen(path); length > 0; length--)
        if (strchr(".[", path[length]) && !key_set_add(set, hash_bytes(path, length))) return;
}

bool path_set_has(const struct key_set *set, const char *path)
{
    return key_set_has(set, hash_bytes(path, strlen(path)));
}

static void list_children(struct walk *walk, const struct place *parent, uint32_t depth);

static void list_place(struct walk *walk, const struct place *place, uint32_t depth, size_t label)
{
    struct outline_page *page = walk->page;
    const struct field *field = layout_field(walk->layout, place->field);
    bool is_group = !field_is_scalar(field) && !field->is_text;
    bool is_open = is_group && find_open(walk->outline, place->path, false);
    if (page->sought && strcmp(page->sought, place->path) == 0) page->sought_row = page->total;
    if (page->total++ >= page->first && page->count < page->capacity)
        page->rows[page->count++] =
            (struct outline_row){*place, depth, (uint32_t)label, is_group, is_open};
    if (is_open) list_children(walk, place, depth + 1);
}

static void list_elements(struct walk *walk, const struct place *array, uint32_t depth)
{
    struct outline_page *page = walk->page;
    size_t count = layout_field(walk->layout, array->field)->count;
    size_t start = page->total;
    size_t from = 0;
    size_t to = count;
    /* Where each element is one row, those off the page need only be counted. */
    bool is_even = !page->sought && !find_open(walk->outline, array->path, true);
    if (is_even) {
        from = page->first > start ? page->first - start : 0;
        if (from + page->capacity < to) to = from + page->capacity;
        page->total += from;
    }
    for (size_t i = from; i < to; i++) {
        struct place element = place_element(walk->layout, array, (uint32_t)i);
        list_place(walk, &element, depth, strlen(array->path));
    }
    if (is_even) page->total = start + count;
}

static void list_children(struct walk *walk, const struct place *parent, uint32_t depth)
{
    size_t length = strlen(parent->path);
    if (layout_field(walk->layout, parent->field)->kind == FIELD_ARRAY) {
        list_elements(walk, parent, depth);
        return;
    }
    FOR_EACH_MEMBER (member, walk->layout, parent->field) {
        struct place place = place_member(walk->layout, parent, member);
        /* A union with no name has no row. */
        if (place.path[length] == '\0' && !field_is_scalar(layout_field(walk->layout, member)))
            list_children(walk, &place, depth);
        else
            list_place(walk, &place, depth, length + (place.path[length] == '.'));
    }
}

/* Copies a path without its indices, or with `stars_only`, without those that are [*]. */
static void drop_indices(char *out, const char *path, bool stars_only)
{
    while (*path) {
        const char *end = *path == '[' ? strchr(path, ']') : NULL;
        if (end && (!stars_only || path[1] == '*'))
            path = end + 1;
        else
            *out++ = *path++;
    }
    *out = '\0';
}

static bool has_name_within(const struct walk *walk, uint32_t field)
{
    const struct layout *layout = walk->layout;
    for (uint32_t i = field; i < layout_field(layout, field)->end; i++)
        if (strcasestr(layout_name(layout, layout_field(layout, i)->name), walk->last_name))
            return true;
    return false;
}

static void search_place(struct walk *walk, const struct place *place)
{
    const struct field *field = layout_field(walk->layout, place->field);
    char bare[PATH_SIZE];
    drop_indices(bare, place->path, false);
    walk->page->is_cut = ++walk->searched > MOST_PLACES_SEARCHED;
    if (*bare && (strcasestr(place->path, walk->search) || strcasestr(bare, walk->search))) {
        list_place(walk, place, 0, 0);
    } else if (field->kind == FIELD_ARRAY) {
        if (!has_name_within(walk, place->field)) return;
        for (uint32_t i = 0; i < field->count && !walk->page->is_cut; i++) {
            struct place element = place_element(walk->layout, place, i);
            search_place(walk, &element);
        }
    } else {
        FOR_EACH_MEMBER (member, walk->layout, place->field) {
            if (walk->page->is_cut || !has_name_within(walk, member)) continue;
            struct place inner = place_member(walk->layout, place, member);
            search_place(walk, &inner);
        }
    }
}

void outline_list(const struct outline *outline, const struct layout *layout,
                  struct outline_page *page)
{
    struct walk walk = {.outline = outline, .layout = layout, .page = page};
    const struct place root = {0};
    page->count = page->total = 0;
    page->sought_row = SIZE_MAX;
    page->is_cut = false;
    if (layout_count(layout) == 0) return;
    drop_indices(walk.search, outline->search, true);
    const char *dot = strrchr(walk.search, '.');
    text_copy(walk.last_name, sizeof walk.last_name, dot ? dot + 1 : walk.search);
    walk.last_name[strcspn(walk.last_name, "[")] = '\0';
    if (*walk.search)
        search_place(&walk, &root);
    else if (field_is_scalar(layout_field(layout, 0)))
        list_place(&walk, &root, 0, 0);
    else
        list_children(&walk, &root, 0);
}

struct summary {
    struct view view;
    size_t skipped; /* of each path */
    bool with_names;
    char *text;
    size_t capacity;
};

static bool add_to_summary(void *context, const struct place *place)
{
    const struct summary *summary = context;
    const struct layout *layout = summary->view.layout;
    const struct field *field = layout_field(layout, place->field);
    const char *name = place->path + summary->skipped;
    struct value value = value_read(layout, field, summary->view.bytes + place->offset);
    /* Of many flags, those that are set say it all. */
    bool is_flag = summary->with_names && value.kind == VALUE_BOOL;
    if (is_flag && value.bits == 0) return true;
    if (*summary->text)
        text_append(summary->text, summary->capacity, summary->with_names ? "  " : ", ");
    if (summary->with_names && *name)
        text_append(summary->text, summary->capacity, "%s%s", name + (*name == '.'),
                    is_flag ? "" : " ");
    if (!is_flag) text_append(summary->text, summary->capacity, "%s", value.text);
    return strlen(summary->text) + 1 < summary->capacity;
}

void place_summary(struct view view, const struct place *place, bool with_names, char *text,
                   size_t capacity)
{
    const struct field *field = layout_field(view.layout, place->field);
    struct summary summary = {view, strlen(place->path), with_names, text, capacity};
    *text = '\0';
    if (field->is_text)
        text_append(text, capacity, "%s",
                    value_of_text((const char *)view.bytes + place->offset, field->size).text);
    else if (field->kind == FIELD_ARRAY && !field_is_scalar(field + 1) && !with_names)
        text_append(text, capacity, "[%" PRIu32 "]", field->count);
    else
        path_each_scalar(view.layout, place, add_to_summary, &summary);
}
