/* The part of the profile page that shows which zone ran on which thread, and when. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "cli/html.h"
#include "cli/profile.h"

enum { ROW_HEIGHT = 22, THREADS_NAMED = 4 };

const char profile_zones_style[] =
    ".chart{display:grid;grid-template-columns:7rem minmax(0,1fr);gap:4px .6rem;margin:.4rem 0 "
    "1rem;"
    "font-size:12px}"
    ".chart>span{color:var(--dim);text-align:right;line-height:22px;overflow:hidden;"
    "white-space:nowrap;text-overflow:ellipsis}"
    ".lane{position:relative;background:var(--panel);overflow:hidden;border-radius:3px}"
    ".lane i{position:absolute;height:21px;min-width:1px;font:12px/21px system-ui,sans-serif;"
    "color:#14181d;text-indent:4px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis;"
    "border-radius:2px;box-shadow:inset -1px 0 #0003}"
    ".lane i:hover{filter:brightness(1.12)}"
    ".axis{position:relative;height:18px;color:var(--dim)}"
    ".axis span{position:absolute;border-left:1px solid var(--line);padding-left:3px;"
    "white-space:nowrap}"
    ".swatch{display:inline-block;width:.75em;height:.75em;border-radius:2px;margin-right:.5em}"
    ".legend{display:flex;flex-wrap:wrap;gap:0 1rem;font-size:12px;margin-bottom:.8rem}"
    ".zones{width:100%}.zones td:last-child,.zones th:last-child{text-align:left;"
    "white-space:normal;color:var(--dim)}";

static const char *const colours[] = {"#7db7f0", "#f5b066", "#86d39a", "#ee94b8", "#b9a2ee",
                                      "#6fd3d6", "#e6d463", "#f2917f", "#b3cf6c", "#cfac8e",
                                      "#9aa9e8", "#dd9be0", "#a4c6c0", "#c3c9d2"};

enum { COLOURS = sizeof colours / sizeof *colours };

struct zone_view {
    struct buffer *page;
    const struct build_profile *build;
    const struct zone_log *log;
    const char *colours[ZONE_NAMES];
};

/* The costliest zones get a colour each, and the rest are grey. A name has one colour in both
 * builds. */
static void choose_colours(struct zone_view *view, const struct zone_log *first)
{
    const struct zone_log *log = view->log;
    uint32_t next = first ? first->zone_count : 0;
    for (uint32_t name = 0; name < ZONE_NAMES; name++) view->colours[name] = colours[COLOURS - 1];
    for (uint32_t i = 0; i < log->zone_count; i++) {
        const char *name = log->names[log->zones[i].name];
        uint32_t rank = 0;
        while (first && rank < first->zone_count &&
               strcmp(first->names[first->zones[rank].name], name) != 0)
            rank++;
        if (!first || rank == first->zone_count) rank = next++;
        view->colours[log->zones[i].name] = colours[rank < COLOURS ? rank : COLOURS - 1];
    }
}

static void put_axis(struct buffer *page, double length_ns)
{
    double step_ns = fmax(1, html_round_step(length_ns, 8));
    html_put(page, "<span></span><div class=\"axis\">");
    for (int i = 0; i * step_ns <= 0.94 * length_ns; i++)
        html_put(page, "<span style=\"left:%.2f%%\">%s</span>", 100 * i * step_ns / length_ns,
                 i ? time_text(i * step_ns).text : "0");
    html_put(page, "</div></div>\n");
}

static void open_lane(const struct zone_view *view, uint32_t lane, uint32_t rows)
{
    html_put(view->page, "<span title=\"%s\">%s</span><div class=\"lane\" style=\"height:%upx\">",
             view->log->lanes[lane], view->log->lanes[lane], rows * ROW_HEIGHT - 1);
}

struct bar {
    uint16_t name;
    uint32_t row, calls;
    double left, right; /* shares of the lane */
    double ns;
};

static void put_bar(const struct zone_view *view, const struct bar *bar)
{
    const char *name = view->log->names[bar->name];
    char calls[32] = "";
    bool has_room = bar->right - bar->left > 0.02;
    if (bar->calls > 1) text_append(calls, sizeof calls, " ×%u", bar->calls);
    html_put(view->page,
             "<i style=\"left:%.3f%%;width:%.3f%%;top:%upx;background:%s\" title=\"%s%s: %s\">%s%s"
             "</i>\n",
             100 * bar->left, 100 * (bar->right - bar->left), bar->row * ROW_HEIGHT,
             view->colours[bar->name], name, calls, time_text(bar->ns).text, has_room ? name : "",
             has_room ? calls : "");
}

static bool has_worked(const struct zone_log *log, uint32_t lane)
{
    for (uint32_t i = 0; i < log->zone_count; i++)
        if (log->totals[lane][log->zones[i].name].calls > 0) return true;
    return false;
}

static uint32_t rows_of(const struct zone_moment *moment, uint32_t lane)
{
    uint32_t rows = 0;
    for (const struct zone_span *span = moment->spans; span < moment->spans + moment->count; span++)
        if (span->lane == lane && span->depth >= rows) rows = span->depth + 1u;
    return rows;
}

/* Jobs of one name, with no gap that would show, make one bar, which has room for the name. */
static void put_row(const struct zone_view *view, const struct zone_moment *moment, uint32_t lane,
                    uint32_t row, double length_ns)
{
    double start_ns = (double)moment->tick.start_ns;
    struct bar bar = {0};
    for (const struct zone_span *span = moment->spans; span < moment->spans + moment->count;
         span++) {
        if (span->lane != lane || span->depth != row) continue;
        double left = fmax(0, ((double)span->start_ns - start_ns) / length_ns);
        if (bar.calls == 0 || bar.name != span->name || left - bar.right > 0.002) {
            if (bar.calls > 0) put_bar(view, &bar);
            bar = (struct bar){.name = span->name, .row = row, .left = left};
        }
        bar.calls++;
        bar.right = fmin(1, ((double)span->end_ns - start_ns) / length_ns);
        bar.ns += (double)(span->end_ns - span->start_ns);
    }
    if (bar.calls > 0) put_bar(view, &bar);
}

/* Every timeline has the same lanes, so that a thread that sat a tick out is seen to. */
static void put_moment_lane(const struct zone_view *view, const struct zone_moment *moment,
                            uint32_t lane, double length_ns)
{
    uint32_t rows = rows_of(moment, lane);
    bool is_shown = false;
    for (int i = 0; i < MOMENTS; i++) is_shown |= rows_of(&view->log->moments[i], lane) > 0;
    if (!is_shown) return;
    open_lane(view, lane, rows ? rows : 1);
    for (uint32_t row = 0; row < rows; row++) put_row(view, moment, lane, row, length_ns);
    html_put(view->page, "</div>\n");
}

static void put_moment(const struct zone_view *view, uint32_t index)
{
    static const char *const titles[MOMENTS] = {"A typical tick", "The slowest",
                                                "The second slowest", "The third slowest"};
    const struct zone_moment *moment = &view->log->moments[index];
    double length_ns = fmax(1, (double)(moment->tick.end_ns - moment->tick.start_ns));
    if (!moment->tick.tick) return;
    html_put(view->page, "<p><b>%s</b> <span class=\"dim\">is tick %u: %s here", titles[index],
             moment->tick.tick, time_text(length_ns).text);
    if (index > 0)
        html_put(view->page, ", %s at its best",
                 time_text((double)view->build->slowest[index - 1].ns).text);
    if (moment->left_out > 0)
        html_put(view->page, "; %llu more zones are too small or too many to draw",
                 (unsigned long long)moment->left_out);
    html_put(view->page, "</span></p>\n<div class=\"chart\">");
    for (uint32_t lane = 0; lane < view->log->lane_count; lane++)
        put_moment_lane(view, moment, lane, length_ns);
    put_axis(view->page, length_ns);
}

static double busy_ns(const struct zone_log *log, uint32_t lane)
{
    double ns = 0;
    for (uint32_t i = 0; i < log->zone_count; i++)
        ns += (double)log->totals[lane][log->zones[i].name].self_ns;
    return ns;
}

static void put_threads(const struct zone_view *view)
{
    const struct zone_log *log = view->log;
    double length_ns = fmax(1, (double)log->ticks_ns);
    for (uint32_t lane = 0; lane < log->lane_count; lane++)
        length_ns = fmax(length_ns, busy_ns(log, lane));
    html_put(view->page,
             "<h3>What each thread spends on a tick</h3><p class=\"dim\">The mean over the whole "
             "match, in which a tick takes %s. Time counts for the innermost zone.</p>\n"
             "<div class=\"chart\">",
             time_text((double)log->ticks_ns / (double)log->ticks).text);
    for (uint32_t lane = 0; lane < log->lane_count; lane++) {
        double left = 0;
        if (!has_worked(log, lane)) continue;
        open_lane(view, lane, 1);
        for (const struct zone *zone = log->zones; zone < log->zones + log->zone_count; zone++) {
            double ns = (double)log->totals[lane][zone->name].self_ns;
            struct bar bar = {
                zone->name, 0, 1, left, left + ns / length_ns, ns / (double)log->ticks};
            if (ns > 0) put_bar(view, &bar);
            left = bar.right;
        }
        html_put(view->page, "</div>\n");
    }
    put_axis(view->page, length_ns / (double)log->ticks);
}

static void put_zone_threads(const struct zone_view *view, const struct zone *zone)
{
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < view->log->lane_count; lane++) {
        const struct zone_total *part = &view->log->totals[lane][zone->name];
        if (part->calls == 0 || count++ >= THREADS_NAMED) continue;
        html_put(view->page, "%s%s", count > 1 ? ", " : "", view->log->lanes[lane]);
        if (part->calls < zone->total.calls)
            html_put(view->page, " (%s)",
                     share_text((double)part->total_ns, (double)zone->total.total_ns).text);
    }
    if (count > THREADS_NAMED) html_put(view->page, " and %u more", count - THREADS_NAMED);
}

static void put_table(const struct zone_view *view)
{
    const struct zone_log *log = view->log;
    double ticks = (double)log->ticks;
    html_put(view->page, "<h3>Zones</h3><div class=\"wide\"><table class=\"zones\"><tr><th>zone"
                         "<th>a tick<th>self<th>longest<th>calls<th>threads\n");
    for (const struct zone *zone = log->zones; zone < log->zones + log->zone_count; zone++) {
        const struct zone_total *total = &zone->total;
        html_put(
            view->page,
            "<tr><td><span class=\"swatch\" style=\"background:%s\"></span>%s<td>%s<td>%s<td>%s"
            "<td>%llu<td>",
            view->colours[zone->name], log->names[zone->name],
            time_text((double)total->total_ns / ticks).text,
            time_text((double)total->self_ns / ticks).text,
            time_text((double)total->longest_ns).text, (unsigned long long)total->calls);
        put_zone_threads(view, zone);
        html_put(view->page, "\n");
    }
    html_put(view->page, "</table></div>\n");
}

static void put_legend(const struct zone_view *view)
{
    const struct zone_log *log = view->log;
    html_put(view->page, "<p class=\"legend\">");
    for (uint32_t i = 0; i < log->zone_count && i < COLOURS - 1; i++)
        html_put(view->page,
                 "<span><span class=\"swatch\" style=\"background:%s\"></span>%s</span>",
                 view->colours[log->zones[i].name], log->names[log->zones[i].name]);
    html_put(view->page, "</p>\n");
}

void profile_page_zones(struct buffer *page, const struct profile *profile, uint32_t build)
{
    struct zone_view view = {
        .page = page, .build = &profile->builds[build], .log = profile->builds[build].zones};
    choose_colours(&view, profile->builds[0].zones);
    html_put(page,
             "<h3>Which zone ran on which thread, and when</h3><p class=\"dim\">From one "
             "further run, with zones on. Each tick has its own scale. Point at a bar for its "
             "name and time.</p>\n");
    put_legend(&view);
    for (uint32_t i = 0; i < MOMENTS; i++) put_moment(&view, i);
    put_threads(&view);
    put_table(&view);
}
