/* The panel at the side: what differs, the state's fields, and each seat's input. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "cli/viewer/viewer.h"

enum { MOST_ROWS = 256, MOST_MARKS = 1 << 18, FINDINGS_SHOWN = 5, SEATS_SHOWN = 8, INDENT = 13 };

static const struct capture *state_of(const struct viewer *viewer, uint32_t side)
{
    return &viewer->sides[side].reel.picture.state;
}

static void mark_path(void *set, const struct difference *difference)
{
    if (((struct key_set *)set)->count < MOST_MARKS) path_set_add(set, difference->path);
}

static void mark_differing(void *context, const struct difference *difference)
{
    struct inspector *inspector = context;
    differences_add(&inspector->differences, difference);
    mark_path(&inspector->differing, difference);
}

static void inspector_mark(struct viewer *viewer)
{
    struct inspector *inspector = &viewer->inspector;
    const struct reel *reel = &viewer->sides[0].reel;
    const struct result *result = viewer_result(viewer);
    uint64_t tick = reel->picture.caption.tick;
    struct view state = capture_view(state_of(viewer, 0));
    if (!inspector->has_marks) {
        inspector->has_marks = true;
        inspector->differences.total = inspector->differences.count = 0;
        key_set_free(&inspector->changed);
        key_set_free(&inspector->differing);
        if (reel->has_before)
            diff_views(capture_view(&reel->before), state, false, mark_path, &inspector->changed);
        if (viewer->side_count > 1 && viewer->sides[1].reel.picture.caption.tick == tick)
            diff_views(state, capture_view(state_of(viewer, 1)), true, mark_differing, inspector);
    }
    /* What was recorded elsewhere is known only from the verdict. */
    if (result->fields.total == 0 ||
        tick != (result->fields_tick > result->tick ? result->fields_tick : result->tick))
        return;
    inspector->differences = result->fields;
    for (uint32_t i = 0; i < result->fields.count; i++)
        mark_path(&inspector->differing, &result->fields.items[i]);
}

static void draw_heading(struct window *window, struct box *rest, uint32_t color, const char *title,
                         const char *remark)
{
    struct box line = cut_top(rest, ROW_HEIGHT + 7);
    ui_fill(window, line, COLOR_RAISED);
    line = inset(line, PADDING, 0);
    cut_left(&line, PADDING + ui_text(window, line, (struct pen){.face = FACE_BOLD, .color = color},
                                      "%s", title));
    ui_text(window, line, (struct pen){FACE_PLAIN, COLOR_DIM, SIMCTL_ALIGN_RIGHT}, "%s", remark);
    cut_top(rest, 3);
}

/* Two values at the right of a line, in the sides' colours. They take at most `share` of it. */
static void draw_pair(struct window *window, struct box *line, float share, const char *a,
                      const char *b)
{
    const char *texts[] = {a, b};
    float room = line->width * share / 2;
    for (uint32_t side = 2; side-- > 0;) {
        struct box cell = {line->x + line->width - room, line->y, room, line->height};
        const struct pen pen = {FACE_MONO, side_color(side), SIMCTL_ALIGN_RIGHT};
        cut_right(line, PADDING + ui_text(window, cell, pen, "%s", texts[side]));
    }
}

static void draw_findings(struct viewer *viewer, struct box *rest)
{
    struct window *window = &viewer->window;
    struct inspector *inspector = &viewer->inspector;
    const struct differences *found = &inspector->differences;
    char title[64];
    if (found->total == 0) return;
    snprintf(title, sizeof title, "%" PRIu64 " field%s", found->total,
             found->total == 1 ? " differs" : "s differ");
    draw_heading(window, rest, COLOR_BAD, title,
                 viewer->side_count > 1 ? "A, B" : "recorded, this build");
    for (uint32_t i = 0; i < found->count && i < FINDINGS_SHOWN; i++) {
        const struct difference *difference = &found->items[i];
        struct box line = inset(cut_top(rest, ROW_HEIGHT), PADDING, 0);
        if (ui_is_clicked(window, line)) {
            viewer_choose(viewer, difference->path);
            inspector->seeks_chosen = true;
            *inspector->outline.search = '\0';
        }
        draw_pair(window, &line, 0.6f, difference->values[0].text, difference->values[1].text);
        ui_text(window, line, (struct pen){.face = FACE_MONO, .color = COLOR_TEXT}, "%s",
                difference->path);
    }
    cut_top(rest, 4);
}

static void describe_input(const struct header *header, const simctl_input *input, char *text,
                           size_t capacity)
{
    const struct layout *layout = &header->input_layout;
    *text = '\0';
    if (input->absent) {
        text_copy(text, capacity, "empty");
    } else if (layout_count(layout) > 0 && input->size == header->input_size) {
        place_summary((struct view){layout, input->data}, &(struct place){0}, true, text, capacity);
    } else {
        for (uint32_t i = 0; i < input->size && 3 * i < capacity; i++)
            text_append(text, capacity, "%02x ", ((const uint8_t *)input->data)[i]);
    }
}

/* An input of a few numbers is a row of a table, under their names. */
struct columns {
    struct window *window;
    struct view input; /* with no bytes, for the names */
    struct box line;
    float width;
    uint32_t count;
};

static bool draw_cell(void *context, const struct place *place)
{
    struct columns *columns = context;
    const struct layout *layout = columns->input.layout;
    if (columns->width == 0) return ++columns->count <= SEATS_SHOWN;
    struct box cell = cut_left(&columns->line, columns->width);
    struct pen pen = {FACE_PLAIN, COLOR_DIM, SIMCTL_ALIGN_RIGHT};
    if (!columns->input.bytes) {
        ui_text(columns->window, cell, pen, "%s", place->path);
        return true;
    }
    struct value value = value_read(layout, layout_field(layout, place->field),
                                    columns->input.bytes + place->offset);
    pen.face = FACE_MONO;
    if (value.bits != 0) pen.color = COLOR_TEXT;
    ui_text(columns->window, cell, pen, "%s", value.text);
    return true;
}

static void draw_inputs(struct viewer *viewer, struct box *rest)
{
    struct window *window = &viewer->window;
    struct side *side = &viewer->sides[0];
    const struct header *header = &side->film->header;
    const struct layout *layout = &header->input_layout;
    const struct place root = {0};
    struct columns columns = {.window = window, .input = {layout, NULL}};
    bool is_table = layout_count(layout) > 0 && !header->variable_input &&
                    path_each_scalar(layout, &root, draw_cell, &columns) && columns.count > 0;
    uint32_t count = header->players < SEATS_SHOWN ? header->players : SEATS_SHOWN;
    uint32_t first = viewer->lens.seat < SEATS_SHOWN ? 0 : (uint32_t)viewer->lens.seat + 1 - count;
    uint64_t tick = side->reel.picture.caption.tick;
    float height = (float)(count + is_table + 1) * ROW_HEIGHT + 14;
    if (header->input_size == 0 || height > rest->height * 0.6f) return;
    struct box area = cut_bottom(rest, height);
    draw_heading(window, &area, COLOR_TEXT, "Input", "that made this tick");
    if (tick <= side->film->first_tick || tick > side->film->last_tick) return;
    const simctl_input *inputs = film_inputs(side->film, tick, &side->seats);
    area = inset(area, PADDING, 0);
    struct box seats = cut_left(&area, 30);
    if (is_table) {
        columns.width = area.width / (float)columns.count;
        columns.line = cut_top(&area, ROW_HEIGHT);
        ui_text(window, cut_top(&seats, ROW_HEIGHT), (struct pen){.color = COLOR_DIM}, "seat");
        path_each_scalar(layout, &root, draw_cell, &columns);
    }
    for (uint32_t seat = first; seat < first + count; seat++) {
        char text[160];
        struct pen pen = {.face = FACE_MONO,
                          .color = (int32_t)seat == viewer->lens.seat ? COLOR_ACCENT : COLOR_DIM};
        ui_text(window, cut_top(&seats, ROW_HEIGHT), pen, "%" PRIu32, seat);
        columns.line = cut_top(&area, ROW_HEIGHT);
        columns.input.bytes = inputs[seat].data;
        if (is_table && !inputs[seat].absent) {
            path_each_scalar(layout, &root, draw_cell, &columns);
            continue;
        }
        describe_input(header, &inputs[seat], text, sizeof text);
        pen.color = inputs[seat].absent ? COLOR_DIM : COLOR_TEXT;
        ui_text(window, columns.line, pen, "%s", text);
    }
}

static void draw_search(struct viewer *viewer, struct box *rest)
{
    struct window *window = &viewer->window;
    const char *search = viewer->inspector.outline.search;
    bool is_typing = viewer->typing == TYPING_SEARCH;
    struct box field = inset(cut_top(rest, ROW_HEIGHT + 12), PADDING - 4, 3);
    if (ui_is_clicked(window, field)) viewer_start_typing(viewer, TYPING_SEARCH);
    ui_fill(window, field, is_typing ? COLOR_ACCENT : COLOR_RULE);
    ui_fill(window, inset(field, 1, 1), COLOR_BACK);
    field = inset(field, 7, 0);
    if (*search || is_typing)
        ui_text(window, field, (struct pen){.face = FACE_MONO, .color = COLOR_TEXT}, "%s%s", search,
                is_typing ? "_" : "");
    else
        ui_text(window, field, (struct pen){.color = COLOR_DIM}, "Search fields  ( / )");
}

static void draw_value(struct viewer *viewer, const struct outline_row *row, struct box *line)
{
    struct window *window = &viewer->window;
    const struct inspector *inspector = &viewer->inspector;
    const char *path = row->place.path;
    struct view other = capture_view(state_of(viewer, 1));
    struct place place;
    struct problem unheard;
    char text[VALUE_TEXT_SIZE];
    char other_text[VALUE_TEXT_SIZE];
    if (row->is_open) return;
    place_summary(capture_view(state_of(viewer, 0)), &row->place, false, text, sizeof text);
    if (!row->is_group && path_set_has(&inspector->differing, path) &&
        layout_count(other.layout) > 0 &&
        path_find(other.layout, path, &place, VERDICT_USAGE, &unheard)) {
        place_summary(other, &place, false, other_text, sizeof other_text);
        if (strcmp(text, other_text) != 0) {
            draw_pair(window, line, 0.7f, text, other_text);
            return;
        }
    }
    float label = ui_width(window, FACE_MONO, path + row->label) + 2 * PADDING;
    struct box cell = *line;
    cut_left(&cell, fminf(label, line->width * 0.7f));
    if (row->is_group) cell = cut_right(&cell, line->width * 0.5f);
    uint32_t color = row->is_group                             ? COLOR_DIM
                     : path_set_has(&inspector->changed, path) ? COLOR_CHANGED
                                                               : COLOR_TEXT;
    cut_right(line,
              PADDING + ui_text(window, cell, (struct pen){FACE_MONO, color, SIMCTL_ALIGN_RIGHT},
                                "%s", text));
}

static void draw_row(struct viewer *viewer, const struct outline_row *row, struct box line)
{
    struct window *window = &viewer->window;
    struct inspector *inspector = &viewer->inspector;
    const char *path = row->place.path;
    bool differs = path_set_has(&inspector->differing, path);
    bool is_chosen = *path && strcmp(path, inspector->chosen) == 0;
    if (ui_is_clicked(window, line)) {
        if (row->is_group)
            outline_toggle(&inspector->outline, path);
        else
            viewer_choose(viewer, is_chosen ? "" : path);
    }
    if (is_chosen || box_holds(line, window->pointer)) ui_fill(window, line, COLOR_RULE);
    if (differs && !row->is_open) ui_fill(window, line, WITH_ALPHA(COLOR_BAD, 0x28));
    if (differs || path_set_has(&inspector->changed, path))
        ui_fill(window, (struct box){line.x, line.y + 1, 3, line.height - 2},
                differs ? COLOR_BAD : COLOR_CHANGED);
    line = inset(line, PADDING, 0);
    cut_left(&line, (float)row->depth * INDENT);
    struct box knob = cut_left(&line, INDENT);
    if (row->is_group)
        ui_arrow(window, (simctl_point){knob.x + 4, knob.y + knob.height / 2},
                 row->is_open ? 0 : 3.5f, row->is_open ? 3.5f : 0, COLOR_DIM);
    draw_value(viewer, row, &line);
    ui_text(window, line,
            (struct pen){.face = FACE_MONO, .color = differs ? COLOR_BAD : COLOR_TEXT}, "%s",
            path + row->label);
}

static void draw_tree(struct viewer *viewer, struct box area)
{
    struct window *window = &viewer->window;
    struct inspector *inspector = &viewer->inspector;
    const struct layout *layout = &state_of(viewer, 0)->layout;
    struct outline_row rows[MOST_ROWS];
    struct outline_page page = {.rows = rows,
                                .capacity = (size_t)fminf(area.height / ROW_HEIGHT, MOST_ROWS)};
    struct box gutter = {area.x + area.width - 6, area.y, 6, area.height};
    if (layout_count(layout) == 0) return;
    if (inspector->seeks_chosen) {
        outline_reveal(&inspector->outline, inspector->chosen);
        page.sought = inspector->chosen;
    }
    outline_list(&inspector->outline, layout, &page);
    size_t most = page.total > page.capacity ? page.total - page.capacity : 0;
    if (page.sought_row != SIZE_MAX && page.sought_row >= page.capacity / 2)
        inspector->first_row = page.sought_row - page.capacity / 2;
    else if (page.sought)
        inspector->first_row = 0;
    if (window->is_dragging && box_holds(gutter, window->drag_start))
        inspector->first_row =
            (size_t)(fmaxf(window->pointer.y - area.y, 0) / area.height * (float)most * 1.02f);
    if (inspector->first_row > most) inspector->first_row = most;
    inspector->seeks_chosen = false;
    page.sought = NULL;
    page.first = inspector->first_row;
    if (page.first > 0) outline_list(&inspector->outline, layout, &page);

    if (most > 0) {
        float length = fmaxf(area.height * (float)page.capacity / (float)page.total, 16);
        float top = (area.height - length) * (float)page.first / (float)most;
        ui_fill(window, (struct box){gutter.x + 1, gutter.y + top, 4, length}, 0x465066ff);
    }
    area.width -= gutter.width;
    for (size_t i = 0; i < page.count; i++) draw_row(viewer, &rows[i], cut_top(&area, ROW_HEIGHT));
    if ((page.total == 0 || page.is_cut) && area.height >= ROW_HEIGHT)
        ui_text(window, inset(cut_top(&area, ROW_HEIGHT), PADDING, 0),
                (struct pen){.color = COLOR_DIM},
                page.is_cut ? "Too many fields to search them all" : "No field matches");
}

void inspector_draw(struct viewer *viewer)
{
    struct window *window = &viewer->window;
    struct box rest = viewer->inspector.box;
    inspector_mark(viewer);
    ui_fill(window, rest, COLOR_PANEL);
    ui_fill(window, cut_left(&rest, 1), COLOR_RULE);
    window_clip(window, &rest);
    draw_inputs(viewer, &rest);
    draw_findings(viewer, &rest);
    draw_heading(window, &rest, COLOR_TEXT, "State", "click a value to plot it");
    draw_search(viewer, &rest);
    draw_tree(viewer, rest);
    window_clip(window, NULL);
}
