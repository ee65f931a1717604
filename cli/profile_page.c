/* The page of `profile --html`: the headline figures, the course of the match, and the costs. */
#include <math.h>

#include "base/text.h"
#include "cli/html.h"
#include "cli/profile.h"

enum { PLOT_HEIGHT = 150, TOP = 22, SLOWEST_MARKED = 3 };

static const char own_style[] =
    "h1,h2,h3{overflow-wrap:anywhere}h3{font-size:1rem;margin:1.8rem 0 .1rem}"
    "h2{font-size:1.25rem;border-bottom:1px solid var(--line);padding-bottom:.2rem}"
    ".cards{display:flex;flex-wrap:wrap;gap:.6rem;margin:.8rem 0}"
    ".cards div{flex:1 1 9rem;background:var(--panel);border-radius:8px;padding:.6rem .8rem;"
    "color:var(--dim);font-size:.85rem}"
    ".cards b{display:block;font-size:1.5rem;font-weight:600;color:var(--ink)}"
    ".cards b.bad{color:var(--bad)}"
    ".pair{display:flex;flex-wrap:wrap;gap:0 2.5rem}.wide{overflow-x:auto;max-width:100%}"
    "td{white-space:nowrap}.even{stroke:var(--ink)}"
    ".most{fill:var(--accent);opacity:.28}.mean{fill:var(--accent)}.peak{fill:var(--warn)}"
    ".budget{stroke:var(--bad);stroke-dasharray:5 4}";

static unsigned long long wide(uint64_t number)
{
    return number;
}

static void put_cards(struct buffer *page, const struct profile *profile,
                      const struct build_profile *build)
{
    static const struct {
        const char *label;
        uint32_t permille;
    } cards[] = {{"A typical tick", 500}, {"99% are within", 990}, {"The slowest", 1000}};
    double budget_ns = (double)profile->budget_ns;
    html_put(page, "<div class=\"cards\">");
    for (size_t i = 0; i < sizeof cards / sizeof *cards; i++) {
        double ns = (double)spread_at(&build->tick, cards[i].permille);
        html_put(page, "<div>%s<b class=\"%s\">%s</b>%s of the frame</div>\n", cards[i].label,
                 ns > budget_ns ? "bad" : "", time_text(ns).text, share_text(ns, budget_ns).text);
    }
    html_put(page, "<div>Ticks over the budget<b class=\"%s\">%llu</b>which is %s</div>\n",
             build->over_budget ? "bad" : "", wide(build->over_budget), time_text(budget_ns).text);
    if (build->load.count > 0)
        html_put(page, "<div>Rollback depth that fits<b>%llu</b>ticks; %llu at p99</div>\n",
                 wide(rollback_depth(profile, build, 500)),
                 wide(rollback_depth(profile, build, 990)));
    html_put(page, "</div>\n");
}

static double y_of(double ns, double top_ns)
{
    return TOP + PLOT_HEIGHT * (1 - ns / top_ns);
}

static double x_of(const struct profile *profile, double tick)
{
    return PLOT_LEFT + PLOT_WIDTH * (tick - (double)profile->first_tick) / (double)profile->ticks;
}

/* Returns the time at the top, which is the same for both builds. */
static double put_course_axes(struct buffer *page, const struct profile *profile)
{
    double most_ns = fmax(
        4, fmax((double)profile->builds[0].tick.most_ns, (double)profile->builds[1].tick.most_ns));
    double step_ns = html_round_step(most_ns, 5);
    int levels = (int)ceil(most_ns / step_ns);
    for (int i = 0; i <= levels; i++) {
        html_put_level(page, "grid", y_of(i, levels), i ? time_text(i * step_ns).text : "0");
    }
    uint64_t step = (uint64_t)fmax(1, html_round_step((double)profile->ticks, 10));
    for (uint64_t tick = (profile->first_tick + step - 1) / step * step;
         tick < profile->first_tick + profile->ticks; tick += step) {
        double x = x_of(profile, (double)tick + 0.5);
        html_put(page, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%llu</text>\n", x,
                 TOP + PLOT_HEIGHT + 17, x > CHART_WIDTH - 40 ? "end" : "middle", wide(tick));
    }
    return levels * step_ns;
}

static void put_outline(struct buffer *page, const struct profile *profile,
                        const struct build_profile *build, double top_ns, bool of_most)
{
    uint64_t tick = profile->first_tick;
    html_put(page, "<path class=\"%s\" d=\"M%d %d", of_most ? "most" : "mean", PLOT_LEFT,
             TOP + PLOT_HEIGHT);
    for (const struct course_slice *slice = build->course; slice < build->course + COURSE_SLICES;
         slice++) {
        if (slice->count == 0) continue;
        double ns =
            of_most ? (double)slice->most_ns : (double)slice->total_ns / (double)slice->count;
        tick += slice->count;
        html_put(page, "V%.1fH%.1f", y_of(ns, top_ns), x_of(profile, (double)tick));
    }
    html_put(page, "V%dZ\"/>\n", TOP + PLOT_HEIGHT);
}

static void put_peaks(struct buffer *page, const struct profile *profile,
                      const struct build_profile *build, double top_ns)
{
    double xs[SLOWEST_MARKED];
    for (uint32_t i = 0; i < build->slowest_count && i < SLOWEST_MARKED; i++) {
        const struct slow_tick *slow = &build->slowest[i];
        double x = xs[i] = x_of(profile, (double)slow->tick + 0.5);
        double y = y_of((double)slow->ns, top_ns);
        bool has_room = true;
        for (uint32_t earlier = 0; earlier < i; earlier++) has_room &= fabs(xs[earlier] - x) > 110;
        html_put(page,
                 "<circle class=\"peak\" cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>tick %llu: %s"
                 "</title></circle>\n",
                 x, y, wide(slow->tick), time_text((double)slow->ns).text);
        if (has_room)
            html_put(page, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">tick %llu</text>\n", x,
                     y - 8,
                     x > CHART_WIDTH - 60 ? "end"
                     : x < PLOT_LEFT + 40 ? "start"
                                          : "middle",
                     wide(slow->tick));
    }
}

static void put_course(struct buffer *page, const struct profile *profile,
                       const struct build_profile *build)
{
    html_put(page,
             "<h3>Tick time through the match</h3><p class=\"dim\">Each tick at its best over the "
             "runs.%s</p>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Tick time\">\n",
             profile->ticks > COURSE_SLICES
                 ? " Solid is the mean of each stretch, and faint is its slowest tick."
                 : "",
             CHART_WIDTH, TOP + PLOT_HEIGHT + 24);
    double top_ns = put_course_axes(page, profile);
    put_outline(page, profile, build, top_ns, true);
    put_outline(page, profile, build, top_ns, false);
    if ((double)profile->budget_ns <= top_ns) {
        double y = y_of((double)profile->budget_ns, top_ns);
        html_put_level(page, "budget", y, NULL);
        html_put(page,
                 "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\" style=\"fill:var(--bad)\">budget"
                 "</text>\n",
                 PLOT_LEFT + PLOT_WIDTH, y - 4);
    }
    put_peaks(page, profile, build, top_ns);
    html_put(page, "</svg>\n");
}

static void put_costs(struct buffer *page, const struct build_profile *build)
{
    html_put(page, "<div class=\"wide\"><h3>Costs</h3><table><tr><th><th>mean");
    for (int i = 0; i < PERCENTILES; i++) html_put(page, "<th>%s", percentiles[i].label);
    for (int index = 0; index < COST_ROWS; index++) {
        struct cost_row row = cost_row(build, index);
        if (row.spread->count == 0) continue;
        html_put(page, "\n<tr><td>%s<td>%s", row.label,
                 time_text((double)spread_mean(row.spread)).text);
        for (int i = 0; i < PERCENTILES; i++)
            html_put(page, "<td>%s",
                     time_text((double)spread_at(row.spread, percentiles[i].permille)).text);
    }
    html_put(page, "</table>\n<p class=\"dim\">&ldquo;As run&rdquo; has every tick of every run, "
                   "with the machine's noise.</p>\n");
    if (build->save.count > 0)
        html_put(page, "<p class=\"dim\">The largest snapshot has %llu bytes.</p>\n",
                 wide(build->snapshot_bytes));
    html_put(page, "</div>\n");
}

static void put_slowest(struct buffer *page, const struct profile *profile,
                        const struct build_profile *build)
{
    html_put(page, "<div><h3>Slowest ticks</h3><table><tr><th>tick<th>time<th>of the frame\n");
    for (uint32_t i = 0; i < build->slowest_count; i++) {
        double ns = (double)build->slowest[i].ns;
        html_put(page, "<tr><td>%llu<td>%s<td>%s\n", wide(build->slowest[i].tick),
                 time_text(ns).text, share_text(ns, (double)profile->budget_ns).text);
    }
    html_put(page, "</table></div>\n");
}

static double round_percent(const struct profile *profile, uint32_t round)
{
    return 100 * fmax(1, profile->builds[1].run_means_ns[round]) /
               fmax(1, profile->builds[0].run_means_ns[round]) -
           100;
}

static void put_comparison(struct buffer *page, const struct profile *profile)
{
    const struct comparison *comparison = &profile->comparison;
    char sentence[2 * MESSAGE_SIZE];
    double least = -5;
    double most = 5;
    describe_comparison(profile, sentence, sizeof sentence);
    for (uint32_t round = 0; round < profile->rounds; round++) {
        least = fmin(least, round_percent(profile, round));
        most = fmax(most, round_percent(profile, round));
    }
    double step = html_round_step(most - least, 10);
    int first = (int)floor(least / step);
    int last = (int)ceil(most / step);
    double scale = (CHART_WIDTH - 2.0 * PLOT_LEFT) / ((last - first) * step);
    double zero = PLOT_LEFT - first * step * scale;
    html_put(
        page,
        "<h2>Comparison</h2><p><b>%s</b></p><p class=\"dim\">Each dot is one run of the second "
        "build against the run of the first next to it, by the mean time of a tick. A "
        "difference counts only if the whole band is more than %d%% from zero.</p>\n"
        "<svg viewBox=\"0 0 %d 96\" role=\"img\" aria-label=\"Each pair of runs\">\n",
        sentence, LEAST_DIFFERENCE_PERCENT, CHART_WIDTH);
    for (int i = first; i <= last; i++) {
        double x = zero + i * step * scale;
        html_put(page,
                 "<line class=\"%s\" x1=\"%.1f\" x2=\"%.1f\" y1=\"6\" y2=\"74\"/>"
                 "<text x=\"%.1f\" y=\"90\" text-anchor=\"middle\">%s%g%%</text>\n",
                 i ? "grid" : "even", x, x, x, i > 0 ? "+" : "", i * step);
    }
    if (comparison->outcome != TOO_FEW_ROUNDS)
        html_put(page, "<rect class=\"most\" x=\"%.1f\" y=\"6\" width=\"%.1f\" height=\"68\"/>\n",
                 zero + 100 * (comparison->low - 1) * scale,
                 fmax(2, 100 * (comparison->high - comparison->low) * scale));
    for (uint32_t round = 0; round < profile->rounds; round++)
        html_put(page,
                 "<circle class=\"mean\" cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>run %u: %+.1f%%"
                 "</title></circle>\n",
                 zero + round_percent(profile, round) * scale,
                 12 + 56 * (round + 0.5) / profile->rounds, round + 1,
                 round_percent(profile, round));
    html_put(page, "</svg>\n");
}

static void put_build(struct buffer *page, const struct profile *profile, uint32_t index)
{
    const struct build_profile *build = &profile->builds[index];
    if (profile->def.build_count > 1) html_put(page, "<h2>%s</h2>\n", build_name(profile, index));
    put_cards(page, profile, build);
    put_course(page, profile, build);
    if (build->zones && build->zones->zone_count > 0)
        profile_page_zones(page, profile, index);
    else
        html_put(page, "<p class=\"dim\">This build marks no zones. With &lt;simctl/zones.h&gt;, "
                       "this page shows which part of a tick ran on which thread, and when.</p>\n");
    html_put(page, "<div class=\"pair\">");
    put_costs(page, build);
    put_slowest(page, profile, build);
    html_put(page, "</div>\n");
}

void profile_page(struct buffer *page, const struct profile *profile, const struct report *report)
{
    const struct game_facts *game = &profile->builds[0].game;
    char title[256] = "";
    char style[4096] = "";
    text_append(title, sizeof title, "Profile of %s", game->name);
    text_append(style, sizeof style, "%s%s", own_style, profile_zones_style);
    html_begin(page, title, style);
    html_put(page, "<p class=\"dim\">%s, ticks %llu to %llu, on %s with %u cores</p>\n",
             kept_recording_name(profile->def.recording), wide(profile->first_tick),
             wide(profile->first_tick + profile->ticks - 1), game->platform, core_count());
    html_put_verdict(page, &report->run.result);
    if (profile->def.build_count > 1) put_comparison(page, profile);
    for (uint32_t i = 0; i < profile->def.build_count; i++) put_build(page, profile, i);
    html_end(page);
}
