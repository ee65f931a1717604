/* A profile as text, and the wording that the page shares. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "cli/profile.h"

enum { SLOWEST_SHOWN = 5, ZONES_SHOWN = 20 };

const struct percentile percentiles[PERCENTILES] = {{"p50", "p50_ns", 500},
                                                    {"p90", "p90_ns", 900},
                                                    {"p99", "p99_ns", 990},
                                                    {"p99.9", "p99_9_ns", 999},
                                                    {"max", "max_ns", 1000}};

struct cost_row cost_row(const struct build_profile *build, int index)
{
    const struct cost_row rows[COST_ROWS] = {{"tick", "tick", &build->tick},
                                             {"tick, as run", "tick_as_run", &build->as_run},
                                             {"hash", "hash", &build->hash},
                                             {"save", "save", &build->save},
                                             {"load", "load", &build->load}};
    return rows[index];
}

struct time_text time_text(double ns)
{
    static const char *const units[] = {"ns", "µs", "ms"};
    struct time_text time = {""};
    size_t unit = 0;
    for (; ns >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++) ns /= 1000;
    int decimals = unit == 0 || ns >= 99.95 ? 0 : ns >= 9.995 ? 1 : 2;
    text_append(time.text, sizeof time.text, "%.*f %s", decimals, ns, units[unit]);
    return time;
}

struct time_text share_text(double part, double whole)
{
    struct time_text share = {""};
    double percent = whole > 0 ? 100 * part / whole : 0;
    int decimals = percent == 0 ? 0 : (int)fmax(0, fmin(4, 1 - floor(log10(percent))));
    text_append(share.text, sizeof share.text, "%.*f%%", decimals, percent);
    return share;
}

const char *build_name(const struct profile *profile, uint32_t build)
{
    return profile->def.stages[build].sim.name;
}

static double percent_more(double ratio)
{
    return 100 * (ratio - 1);
}

void describe_comparison(const struct profile *profile, char *text, size_t capacity)
{
    const struct comparison *comparison = &profile->comparison;
    double more = percent_more(comparison->ratio);
    *text = '\0';
    if (comparison->outcome == TOO_FEW_ROUNDS) {
        text_append(text, capacity,
                    "too few runs to tell a difference from noise: it takes --runs %d",
                    ROUNDS_TO_JUDGE);
        return;
    }
    if (comparison->outcome == WITHIN_NOISE)
        text_append(text, capacity, "no difference shows through the noise: %.300s against %.300s",
                    build_name(profile, 1), build_name(profile, 0));
    else
        text_append(text, capacity, "%.300s is %s: a tick takes %.1f%% %s time than in %.300s",
                    build_name(profile, 1), more > 0 ? "slower" : "faster", fabs(more),
                    more > 0 ? "more" : "less", build_name(profile, 0));
    text_append(text, capacity,
                comparison->outcome == WITHIN_NOISE
                    ? " is anywhere from %+.1f%% to %+.1f%% (%d%% confidence)"
                    : " (from %+.1f%% to %+.1f%%, with %d%% confidence)",
                percent_more(comparison->low), percent_more(comparison->high), CONFIDENCE_PERCENT);
}

/* printf counts bytes, and the µ has two. */
static void put_time(char *line, size_t capacity, double ns)
{
    struct time_text time = time_text(ns);
    bool is_micro = ns >= 999.5 && ns < 999500;
    text_append(line, capacity, " %*s", 9 + is_micro, time.text);
}

static void print_costs(const struct build_profile *build, struct report *report)
{
    char line[256] = "";
    text_append(line, sizeof line, "  %-12s %9s", "", "mean");
    for (int i = 0; i < PERCENTILES; i++)
        text_append(line, sizeof line, " %9s", percentiles[i].label);
    report_line(report, STYLE_DIM, "%s", line);
    for (int index = 0; index < COST_ROWS; index++) {
        struct cost_row row = cost_row(build, index);
        if (row.spread->count == 0) continue;
        snprintf(line, sizeof line, "  %-12s", row.label);
        put_time(line, sizeof line, (double)spread_mean(row.spread));
        for (int i = 0; i < PERCENTILES; i++)
            put_time(line, sizeof line, (double)spread_at(row.spread, percentiles[i].permille));
        report_line(report, STYLE_PLAIN, "%s", line);
    }
}

static void print_frame(const struct profile *profile, const struct build_profile *build,
                        struct report *report)
{
    double budget_ns = (double)profile->budget_ns;
    char line[256] = "";
    report_line(
        report, build->over_budget ? STYLE_WARNING : STYLE_PLAIN,
        "  frame:    a tick takes %s of %s at p50, %s at p99 and %s at most; %" PRIu64 " over it",
        share_text((double)spread_at(&build->tick, 500), budget_ns).text, time_text(budget_ns).text,
        share_text((double)spread_at(&build->tick, 990), budget_ns).text,
        share_text((double)build->tick.most_ns, budget_ns).text, build->over_budget);
    for (uint32_t i = 0; i < build->slowest_count && i < SLOWEST_SHOWN; i++)
        text_append(line, sizeof line, "%s%" PRIu64 " (%s)", i ? ", " : "tick ",
                    build->slowest[i].tick, time_text((double)build->slowest[i].ns).text);
    report_line(report, STYLE_PLAIN, "  slowest:  %s", line);
    if (build->load.count > 0)
        report_line(report, STYLE_PLAIN,
                    "  rollback: a frame fits a depth of %" PRIu64 " at p50 and %" PRIu64
                    " at p99, with snapshots of %" PRIu64 " bytes",
                    rollback_depth(profile, build, 500), rollback_depth(profile, build, 990),
                    build->snapshot_bytes);
}

static void print_zones(const struct zone_log *log, struct report *report)
{
    double ticks = (double)log->ticks;
    report_line(report, STYLE_DIM, "  %9s %9s %9s %9s  %s", "a tick", "self", "longest", "calls",
                "zone");
    for (uint32_t i = 0; i < log->zone_count && i < ZONES_SHOWN; i++) {
        const struct zone_total *total = &log->zones[i].total;
        char line[256] = " ";
        put_time(line, sizeof line, (double)total->total_ns / ticks);
        put_time(line, sizeof line, (double)total->self_ns / ticks);
        put_time(line, sizeof line, (double)total->longest_ns);
        report_line(report, STYLE_PLAIN, "%s %9" PRIu64 "  %s", line, total->calls,
                    log->names[log->zones[i].name]);
    }
    if (log->zone_count > ZONES_SHOWN)
        report_line(report, STYLE_DIM, "  and %" PRIu32 " more, which --json and --html list",
                    log->zone_count - ZONES_SHOWN);
}

void profile_print(const struct profile *profile, struct report *report)
{
    char sentence[2 * MESSAGE_SIZE];
    for (uint32_t i = 0; i < profile->def.build_count; i++) {
        const struct build_profile *build = &profile->builds[i];
        report_line(report, STYLE_BOLD, "%s, ticks %" PRIu64 " to %" PRIu64, build_name(profile, i),
                    profile->first_tick, profile->first_tick + profile->ticks - 1);
        print_costs(build, report);
        print_frame(profile, build, report);
        if (build->zones && build->zones->zone_count > 0) print_zones(build->zones, report);
    }
    if (profile->def.build_count == 1) return;
    describe_comparison(profile, sentence, sizeof sentence);
    report_line(report, STYLE_BOLD, "%s", sentence);
}
