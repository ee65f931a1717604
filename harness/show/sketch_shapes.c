/* The canvas's shapes, as rectangles and triangles that are cut to the view. */
#include <math.h>
#include <string.h>

#include "show/sketch.h"

enum { MAX_CORNERS = 8, LEAST_SEGMENTS = 8, MOST_SEGMENTS = 256 };

static void put_triangle(struct sketch *sketch, simctl_vertex a, simctl_vertex b, simctl_vertex c)
{
    const simctl_vertex corners[] = {a, b, c};
    struct display_item *item = sketch->open_triangles;
    if (!item || item->blend != sketch->blend) {
        struct display_item empty = {.kind = DISPLAY_TRIANGLES, .blend = sketch->blend};
        if (!sketch_add(sketch, empty)) return;
        item = sketch->open_triangles;
    }
    size_t growth = display_item_span(item->size + sizeof corners) - display_item_span(item->size);
    if (growth > sketch->capacity - sketch->size) sketch->overflowed = true;
    if (sketch->overflowed) return;
    sketch->size += growth;
    memset(sketch->bytes + sketch->size - 8, 0, 8);
    memcpy((uint8_t *)(item + 1) + item->size, corners, sizeof corners);
    item->size += (uint32_t)sizeof corners;
}

static simctl_vertex between(simctl_vertex a, simctl_vertex b, double share)
{
    simctl_vertex mixed = {(float)(a.x + ((double)b.x - a.x) * share),
                           (float)(a.y + ((double)b.y - a.y) * share), 0};
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        double from = a.color >> shift & 0xff;
        double to = b.color >> shift & 0xff;
        mixed.color |= (uint32_t)(from + (to - from) * share + 0.5) << shift;
    }
    return mixed;
}

/* How far a vertex is inside one of the view's four edges. */
static double depth(const struct lens *lens, int edge, simctl_vertex vertex)
{
    double along = edge % 2 ? vertex.y : vertex.x;
    double side = edge % 2 ? lens->height : lens->width;
    return DISPLAY_MARGIN + (edge < 2 ? along : side - along);
}

static size_t cut_at_edge(const struct lens *lens, int edge, simctl_vertex *corners, size_t count)
{
    simctl_vertex kept[2 * MAX_CORNERS];
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        simctl_vertex next = corners[(i + 1) % count];
        double here = depth(lens, edge, corners[i]);
        double there = depth(lens, edge, next);
        if (here >= 0) kept[kept_count++] = corners[i];
        if ((here >= 0) != (there >= 0))
            kept[kept_count++] = between(corners[i], next, here / (here - there));
    }
    if (kept_count > MAX_CORNERS) kept_count = MAX_CORNERS;
    memcpy(corners, kept, kept_count * sizeof *kept);
    return kept_count;
}

static float within(float value, float side)
{
    if (value < -DISPLAY_MARGIN) return -DISPLAY_MARGIN;
    return value > side + DISPLAY_MARGIN ? side + DISPLAY_MARGIN : value;
}

static void triangle(struct sketch *sketch, simctl_vertex a, simctl_vertex b, simctl_vertex c)
{
    const struct lens *lens = &sketch->lens;
    simctl_vertex corners[MAX_CORNERS] = {a, b, c};
    size_t count = 3;
    bool is_inside = true;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(corners[i].x) || !isfinite(corners[i].y)) return;
        if (within(corners[i].x, lens->width) != corners[i].x ||
            within(corners[i].y, lens->height) != corners[i].y)
            is_inside = false;
    }
    for (int edge = 0; !is_inside && edge < 4; edge++)
        count = cut_at_edge(lens, edge, corners, count);
    /* A cut through a huge triangle is not exact. */
    for (size_t i = 0; !is_inside && i < count; i++) {
        corners[i].x = within(corners[i].x, lens->width);
        corners[i].y = within(corners[i].y, lens->height);
    }
    for (size_t i = 2; i < count; i++) put_triangle(sketch, corners[0], corners[i - 1], corners[i]);
}

static simctl_vertex step_from(simctl_point from, simctl_point way, float length, uint32_t color)
{
    return (simctl_vertex){from.x + way.x * length, from.y + way.y * length, color};
}

static simctl_vertex vertex_at(const struct sketch *sketch, float x, float y, uint32_t color)
{
    simctl_point point = sketch_map(sketch, x, y);
    return (simctl_vertex){point.x, point.y, color};
}

static void quad(struct sketch *sketch, simctl_vertex a, simctl_vertex b, simctl_vertex c,
                 simctl_vertex d)
{
    triangle(sketch, a, b, c);
    triangle(sketch, a, c, d);
}

static float half_stroke(const struct sketch *sketch, float stroke)
{
    return fmaxf(stroke * sketch->mapping.scale, 1 / sketch->lens.pixel_scale) / 2;
}

static bool is_stroke(float stroke)
{
    return isfinite(stroke) && stroke >= 0;
}

static void fill_box(struct sketch *sketch, float left, float top, float right, float bottom,
                     uint32_t color)
{
    left = within(left, sketch->lens.width);
    top = within(top, sketch->lens.height);
    struct box box = {left, top, within(right, sketch->lens.width) - left,
                      within(bottom, sketch->lens.height) - top};
    if (box.width > 0 && box.height > 0)
        sketch_add(sketch,
                   (struct display_item){
                       .kind = DISPLAY_RECT, .blend = sketch->blend, .color = color, .box = box});
}

static void rect(simctl_canvas *canvas, float x, float y, float width, float height, float stroke,
                 uint32_t color)
{
    struct sketch *sketch = (struct sketch *)canvas;
    simctl_point low = sketch_map(sketch, x, y);
    simctl_point high = sketch_map(sketch, x + width, y + height);
    if (!isfinite(low.x + low.y + high.x + high.y) || !is_stroke(stroke) || width < 0 || height < 0)
        return;
    float half = stroke > 0 ? half_stroke(sketch, stroke) : 0;
    if (stroke == 0 || high.x - low.x <= 2 * half || high.y - low.y <= 2 * half) {
        fill_box(sketch, low.x - half, low.y - half, high.x + half, high.y + half, color);
        return;
    }
    fill_box(sketch, low.x - half, low.y - half, high.x + half, low.y + half, color);
    fill_box(sketch, low.x - half, high.y - half, high.x + half, high.y + half, color);
    fill_box(sketch, low.x - half, low.y + half, low.x + half, high.y - half, color);
    fill_box(sketch, high.x - half, low.y + half, high.x + half, high.y - half, color);
}

static void circle(simctl_canvas *canvas, float x, float y, float radius, float stroke,
                   uint32_t color)
{
    struct sketch *sketch = (struct sketch *)canvas;
    simctl_point middle = sketch_map(sketch, x, y);
    float half = stroke > 0 ? half_stroke(sketch, stroke) : 0;
    float outer = radius * sketch->mapping.scale + half;
    float inner = stroke > 0 ? fmaxf(outer - 2 * half, 0) : 0;
    if (!isfinite(middle.x + middle.y + outer) || !is_stroke(stroke) || radius <= 0 ||
        middle.x + outer < 0 || middle.x - outer > sketch->lens.width || middle.y + outer < 0 ||
        middle.y - outer > sketch->lens.height)
        return;
    /* So many keep each edge within a quarter of a pixel of the true one. */
    float wanted = 4.5f * sqrtf(outer * sketch->lens.pixel_scale);
    int segments = (int)fminf(fmaxf(wanted, LEAST_SEGMENTS), MOST_SEGMENTS);
    simctl_point from = {1, 0};
    for (int i = 1; i <= segments; i++) {
        float angle = 2 * (float)M_PI * (float)(i % segments) / (float)segments;
        simctl_point to = {cosf(angle), sinf(angle)};
        simctl_vertex hub = step_from(middle, from, inner, color);
        simctl_vertex rim = step_from(middle, to, outer, color);
        triangle(sketch, hub, step_from(middle, from, outer, color), rim);
        if (inner > 0) triangle(sketch, hub, rim, step_from(middle, to, inner, color));
        from = to;
    }
}

/* The unit vector across the line from a to b; zero if they are one point. */
static simctl_point across(simctl_point a, simctl_point b)
{
    float length = hypotf(b.x - a.x, b.y - a.y);
    if (length == 0) return (simctl_point){0, 0};
    return (simctl_point){(a.y - b.y) / length, (b.x - a.x) / length};
}

static void band(struct sketch *sketch, simctl_point a, simctl_point a_side, simctl_point b,
                 simctl_point b_side, float half, uint32_t color)
{
    quad(sketch, step_from(a, a_side, half, color), step_from(b, b_side, half, color),
         step_from(b, b_side, -half, color), step_from(a, a_side, -half, color));
}

static void line(simctl_canvas *canvas, float x0, float y0, float x1, float y1, float stroke,
                 uint32_t color)
{
    struct sketch *sketch = (struct sketch *)canvas;
    simctl_point a = sketch_map(sketch, x0, y0);
    simctl_point b = sketch_map(sketch, x1, y1);
    simctl_point side = across(a, b);
    if (is_stroke(stroke) && (side.x != 0 || side.y != 0))
        band(sketch, a, side, b, side, half_stroke(sketch, stroke), color);
}

/* Where the outlines of a corner's two edges meet, for a half stroke of 1. */
static simctl_point mitre(const simctl_point *points, size_t count, size_t corner)
{
    simctl_point before = across(points[(corner + count - 1) % count], points[corner]);
    simctl_point after = across(points[corner], points[(corner + 1) % count]);
    float fold = fmaxf(1 + before.x * after.x + before.y * after.y, 0.125f);
    return (simctl_point){(before.x + after.x) / fold, (before.y + after.y) / fold};
}

static void polygon(simctl_canvas *canvas, const simctl_point *points, size_t count, float stroke,
                    uint32_t color)
{
    struct sketch *sketch = (struct sketch *)canvas;
    if (!points || count < 3 || !is_stroke(stroke)) return;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(points[i].x + points[i].y)) return;
    for (size_t i = 2; stroke == 0 && i < count; i++)
        triangle(sketch, vertex_at(sketch, points[0].x, points[0].y, color),
                 vertex_at(sketch, points[i - 1].x, points[i - 1].y, color),
                 vertex_at(sketch, points[i].x, points[i].y, color));
    for (size_t i = 0; stroke > 0 && i < count; i++) {
        size_t next = (i + 1) % count;
        band(sketch, sketch_map(sketch, points[i].x, points[i].y), mitre(points, count, i),
             sketch_map(sketch, points[next].x, points[next].y), mitre(points, count, next),
             half_stroke(sketch, stroke), color);
    }
}

static void triangles(simctl_canvas *canvas, const simctl_vertex *vertices, size_t count)
{
    struct sketch *sketch = (struct sketch *)canvas;
    for (size_t first = 0; vertices && count - first >= 3; first += 3) {
        const simctl_vertex *v = vertices + first;
        triangle(sketch, vertex_at(sketch, v[0].x, v[0].y, v[0].color),
                 vertex_at(sketch, v[1].x, v[1].y, v[1].color),
                 vertex_at(sketch, v[2].x, v[2].y, v[2].color));
    }
}

void sketch_set_shapes(simctl_canvas *canvas)
{
    canvas->rect = rect;
    canvas->circle = circle;
    canvas->line = line;
    canvas->polygon = polygon;
    canvas->triangles = triangles;
}
