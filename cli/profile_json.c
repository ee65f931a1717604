/* A profile's members of the JSON result. */
#include <math.h>

#include "cli/json_out.h"
#include "cli/profile.h"

static cJSON *add_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static void put_ratio(cJSON *object, const char *name, double ratio)
{
    cJSON_AddNumberToObject(object, name, round(ratio * 1e6) / 1e6);
}

static void put_costs(cJSON *object, const struct build_profile *build)
{
    for (int index = 0; index < COST_ROWS; index++) {
        struct cost_row row = cost_row(build, index);
        if (row.spread->count == 0) continue;
        cJSON *cost = cJSON_AddObjectToObject(object, row.member);
        json_put_number(cost, "count", row.spread->count);
        json_put_number(cost, "mean_ns", spread_mean(row.spread));
        for (int i = 0; i < PERCENTILES; i++)
            json_put_number(cost, percentiles[i].member,
                            spread_at(row.spread, percentiles[i].permille));
    }
}

static void put_frame(cJSON *object, const struct profile *profile,
                      const struct build_profile *build)
{
    double budget_ns = (double)profile->budget_ns;
    cJSON *share = cJSON_AddObjectToObject(object, "budget_share");
    put_ratio(share, "p50", (double)spread_at(&build->tick, 500) / budget_ns);
    put_ratio(share, "p99", (double)spread_at(&build->tick, 990) / budget_ns);
    put_ratio(share, "max", (double)build->tick.most_ns / budget_ns);
    json_put_number(object, "over_budget", build->over_budget);
    json_put_number(object, "over_budget_as_run", build->over_budget_as_run);
    if (build->save.count > 0) json_put_number(object, "snapshot_bytes", build->snapshot_bytes);
    if (build->load.count == 0) return;
    cJSON *depth = cJSON_AddObjectToObject(object, "rollback_depth");
    json_put_number(depth, "p50", rollback_depth(profile, build, 500));
    json_put_number(depth, "p99", rollback_depth(profile, build, 990));
}

static void put_total(cJSON *object, const char *name, const struct zone_total *total)
{
    json_put_text(object, "name", name);
    json_put_number(object, "calls", total->calls);
    json_put_number(object, "total_ns", total->total_ns);
    json_put_number(object, "self_ns", total->self_ns);
    json_put_number(object, "longest_ns", total->longest_ns);
}

static void put_zones(cJSON *list, const struct zone_log *log)
{
    for (const struct zone *zone = log->zones; zone < log->zones + log->zone_count; zone++) {
        cJSON *object = add_object(list);
        put_total(object, log->names[zone->name], &zone->total);
        cJSON *threads = cJSON_AddArrayToObject(object, "threads");
        for (uint32_t lane = 0; lane < log->lane_count; lane++)
            if (log->totals[lane][zone->name].calls > 0)
                put_total(add_object(threads), log->lanes[lane], &log->totals[lane][zone->name]);
    }
}

static void put_build(cJSON *object, const struct profile *profile, uint32_t index)
{
    const struct build_profile *build = &profile->builds[index];
    json_put_text(object, "sim", build_name(profile, index));
    json_put_text(object, "build", build->game.build);
    put_costs(object, build);
    put_frame(object, profile, build);
    cJSON *slowest = cJSON_AddArrayToObject(object, "slowest");
    for (uint32_t i = 0; i < build->slowest_count; i++) {
        cJSON *tick = add_object(slowest);
        json_put_number(tick, "tick", build->slowest[i].tick);
        json_put_number(tick, "time_ns", build->slowest[i].ns);
    }
    cJSON *means = cJSON_AddArrayToObject(object, "run_means_ns");
    for (uint32_t round = 0; round < profile->rounds; round++)
        cJSON_AddItemToArray(means, cJSON_CreateNumber(rint(build->run_means_ns[round])));
    cJSON *zones = cJSON_AddArrayToObject(object, "zones");
    if (build->zones) put_zones(zones, build->zones);
}

static void put_comparison(cJSON *object, const struct profile *profile)
{
    static const char *const outcomes[] = {[TOO_FEW_ROUNDS] = "too-few-runs",
                                           [WITHIN_NOISE] = "within-noise",
                                           [SECOND_SLOWER] = "slower",
                                           [SECOND_FASTER] = "faster"};
    const struct comparison *comparison = &profile->comparison;
    char sentence[2 * MESSAGE_SIZE];
    describe_comparison(profile, sentence, sizeof sentence);
    json_put_text(object, "outcome", outcomes[comparison->outcome]);
    json_put_text(object, "message", sentence);
    put_ratio(object, "ratio", comparison->ratio);
    if (comparison->outcome == TOO_FEW_ROUNDS) return;
    put_ratio(object, "low", comparison->low);
    put_ratio(object, "high", comparison->high);
    put_ratio(object, "confidence", CONFIDENCE_PERCENT / 100.0);
}

void profile_put_json(const struct profile *profile, cJSON *object)
{
    json_put_number(object, "runs", profile->rounds);
    json_put_number(object, "first_measured_tick", profile->first_tick);
    json_put_number(object, "measured_ticks", profile->ticks);
    json_put_number(object, "budget_ns", profile->budget_ns);
    cJSON *builds = cJSON_AddArrayToObject(object, "builds");
    for (uint32_t i = 0; i < profile->def.build_count; i++)
        put_build(add_object(builds), profile, i);
    if (profile->def.build_count > 1)
        put_comparison(cJSON_AddObjectToObject(object, "comparison"), profile);
}
