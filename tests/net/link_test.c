/* The link model does what its numbers say, and profiles are read as people write them. */
#include "netsim/lane.h"
#include "support/support.h"

SUITE(net_link);

enum { COUNT = 20000, SPACING_US = 10000 };

struct arrivals {
    uint32_t count, overtaken, damaged, gaps;
    double least_ms, most_ms, mean_ms;
    uint64_t last_us;
};

static struct arrivals pass(struct link_settings settings)
{
    struct link_lane lane = {.random = 1};
    struct parcel_queue queue;
    struct parcel parcel;
    struct arrivals got = {.least_ms = 1e9};
    uint8_t sent[97] = {0};
    uint32_t newest = 0;
    cr_assert(parcel_queue_open(&queue, 2 * COUNT, sizeof sent));
    for (uint32_t i = 1; i <= COUNT; i++)
        lane_send(&lane, &settings, (uint64_t)i * SPACING_US, &queue, i, sent, sizeof sent);
    for (const uint8_t *bytes; (bytes = parcel_queue_take(&queue, UINT64_MAX, &parcel)) != NULL;
         got.count++) {
        double delay_ms = (double)(parcel.due_us - (uint64_t)parcel.label * SPACING_US) / 1000;
        cr_assert(parcel.due_us >= got.last_us);
        got.last_us = parcel.due_us;
        got.mean_ms += (delay_ms - got.mean_ms) / (got.count + 1);
        if (delay_ms < got.least_ms) got.least_ms = delay_ms;
        if (delay_ms > got.most_ms) got.most_ms = delay_ms;
        got.damaged += parcel.size != sizeof sent || memcmp(bytes, sent, sizeof sent) != 0;
        got.overtaken += parcel.label < newest;
        got.gaps += parcel.label > newest + 1;
        if (parcel.label > newest) newest = parcel.label;
    }
    parcel_queue_close(&queue);
    return got;
}

Test(net_link, latency_and_jitter_delay_and_do_nothing_else)
{
    struct arrivals got =
        pass((struct link_settings){{[LINK_LATENCY_MS] = 50, [LINK_JITTER_MS] = 10}});
    cr_assert(got.count == COUNT && got.overtaken == 0 && got.damaged == 0);
    cr_assert_float_eq(got.least_ms, 40, 0.5);
    cr_assert_float_eq(got.most_ms, 60, 0.5);
    cr_assert_float_eq(got.mean_ms, 50, 1);
}

Test(net_link, loss_keeps_its_mean_in_bursts)
{
    for (int burst = 1; burst <= 5; burst += 4) {
        struct arrivals got =
            pass((struct link_settings){{[LINK_LOSS_PERCENT] = 10, [LINK_BURST_PACKETS] = burst}});
        cr_assert_float_eq(100.0 * (COUNT - got.count) / COUNT, 10, 1.5);
        cr_assert_float_eq((double)(COUNT - got.count) / got.gaps, burst, 0.6);
    }
}

Test(net_link, duplicates_reordering_and_damage_come_at_their_rates)
{
    cr_assert_float_eq(pass((struct link_settings){{[LINK_DUPLICATE_PERCENT] = 10}}).count,
                       1.1 * COUNT, 200);
    cr_assert_float_eq(pass((struct link_settings){{[LINK_REORDER_PERCENT] = 10}}).overtaken,
                       0.1 * COUNT, 200);
    cr_assert_float_eq(pass((struct link_settings){{[LINK_CORRUPT_PERCENT] = 10}}).damaged,
                       0.1 * COUNT, 200);
}

/* With their headers, the datagrams make 100 kbit/s. */
Test(net_link, a_narrow_link_queues_and_then_drops)
{
    struct arrivals got = pass((struct link_settings){{[LINK_BANDWIDTH_KBPS] = 50}});
    cr_assert_float_eq(got.count, 0.5 * COUNT, 20);
    cr_assert_float_eq(got.mean_ms, 265, 10);
    cr_assert_eq(pass((struct link_settings){{[LINK_BANDWIDTH_KBPS] = 101}}).count, COUNT);
}

Test(net_link, a_profile_changes_by_direction_and_time)
{
    static struct network network;
    struct problem problem;
    write_text("trip.json", "\xef\xbb\xbf{\"latency_ms\": 20, // as measured\r\n\"changes\": [\r\n"
                            "{\"from\": 1, \"to\": 0, \"latency_ms\": 90},\r\n"
                            "{\"from\": 2, \"both_ways\": true, \"start_s\": 5, \"length_s\": 1, "
                            "\"every_s\": 10, \"down\": true},]}");
    cr_assert(network_read(&network, "trip.json", &problem), "%s", problem.message);
    cr_assert_eq(network_at(&network, 1, 0, 0).values[LINK_LATENCY_MS], 90);
    cr_assert_eq(network_at(&network, 0, 1, 0).values[LINK_LATENCY_MS], 20);
    cr_assert_eq(network_at(&network, 0, 2, 15.5).values[LINK_LOSS_PERCENT], 100);
    cr_assert_eq(network_at(&network, 0, 2, 16.5).values[LINK_LOSS_PERCENT], 0);
    cr_assert_eq(network_at(&network, 0, 1, 15.5).values[LINK_LOSS_PERCENT], 0);

    write_text("trip.json", "{\"changes\": [\n{\"latancy_ms\": 90}]}");
    cr_assert_not(network_read(&network, "trip.json", &problem));
    assert_contains(problem.message, "line 2");
    assert_contains(problem.message, "latency_ms");
}

Test(net_link, the_named_profiles_are_the_files_in_scenarios)
{
    static const char *const names[][2] = {{"LAN", "lan"},
                                           {"Wi-Fi", "wifi"},
                                           {"mobile", "mobile"},
                                           {"transatlantic", "transatlantic"}};
    static struct network named;
    static struct network file;
    struct problem problem;
    for (size_t i = 0; i < 4; i++) {
        cr_assert(network_read(&named, names[i][0], &problem));
        cr_assert(network_read(&file, in_repo(format("scenarios/networks/%s.json", names[i][1])),
                               &problem));
        cr_assert_gt(named.base.values[LINK_LATENCY_MS], 0);
        cr_assert_arr_eq(named.base.values, file.base.values, sizeof file.base.values);
        cr_assert_eq(named.change_count, file.change_count);
    }
    cr_assert_not(network_read(&named, "dialup", &problem));
    assert_contains(problem.message, "lan, mobile, transatlantic, wifi");
}
