/* The flags that describe a network. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/json_out.h"
#include "cli/netsim.h"

const struct flag link_flags[] = {
    {"--network", "NAME", "lan, wifi, mobile, transatlantic, or a profile's file", false},
    {"--latency", "MS", "one way", false},
    {"--jitter", "MS", "to either side of the latency", false},
    {"--loss", "PERCENT", "of datagrams", false},
    {"--burst", "N", "how many are lost in a row, on average", false},
    {"--duplicate", "PERCENT", "arrive twice", false},
    {"--reorder", "PERCENT", "are overtaken by later ones", false},
    {"--corrupt", "PERCENT", "arrive damaged", false},
    {"--bandwidth", "KBPS", "kilobits a second, for each direction of each pair", false},
    {"--outage", "[P@]S+S", "nothing gets through, to or from peer P: when, and for how long",
     true},
    {0}};

bool argument_real(const struct arguments *arguments, const char *name, const char *unit,
                   double most, double *value, struct problem *problem)
{
    const char *text = argument(arguments, name);
    char *rest = NULL;
    if (!text) return true;
    *value = strtod(text, &rest);
    return (rest > text && *value >= 0 && *value <= most && (!*rest || strcmp(rest, unit) == 0)) ||
           FAIL_ASKING(problem, name, VERDICT_USAGE,
                       "%s takes a number from 0 to %.10g, not \"%s\"", name, most, text);
}

const char *text_after_seat(const char *text, uint32_t *seat)
{
    if (text[0] < '0' || text[0] >= '0' + PEERS || text[1] != '@') return NULL;
    *seat = (uint32_t)(text[0] - '0');
    return text + 2;
}

static bool read_outage(const char *text, struct network *network, struct problem *problem)
{
    struct link_change change = network_outage(0, 0);
    const char *times = text_after_seat(text, &change.from);
    char *rest = NULL;
    if (!times) times = text;
    change.both_ways = true;
    change.start_s = strtod(times, &rest);
    if (rest > times && *rest == '+') change.length_s = strtod(rest + 1, &rest);
    if (*rest ||
        !(change.start_s >= 0 && change.length_s > 0 && change.start_s + change.length_s < 1e7))
        return FAIL_ASKING(
            problem, "--outage", VERDICT_USAGE,
            "--outage takes seconds as START+LENGTH, such as 10+2 or 1@10+2, not \"%s\"", text);
    return network_add(network, change, problem);
}

bool options_network(const struct arguments *arguments, struct network *network, uint32_t *pinned,
                     struct problem *problem)
{
    static const char *const units[LINK_KEYS] = {"ms", "ms", "%", "", "%", "%", "%", "kbps"};
    const char *text = argument(arguments, "--network");
    if (text && !network_read(network, text, problem)) return false;
    if (text) *pinned |= PIN_NETWORK;
    for (int key = 0; key < LINK_KEYS; key++) {
        if (!argument_real(arguments, link_keys[key].flag, units[key], link_keys[key].most,
                           &network->base.values[key], problem))
            return false;
        if (argument(arguments, link_keys[key].flag)) *pinned |= 1u << key;
    }
    for (size_t i = 0; (text = argument_at(arguments, "--outage", i)) != NULL; i++)
        if (!read_outage(text, network, problem)) return false;
    return true;
}

struct network_text network_text(const struct network *network)
{
    static const char *const words[LINK_KEYS] = {" ms one way",    " ms of jitter", "% loss",
                                                 " lost in a row", "% duplicated",  "% reordered",
                                                 "% corrupted",    " kbit/s"};
    struct network_text result = {""};
    for (int key = 0; key < LINK_KEYS; key++)
        if (key == LINK_LATENCY_MS || network->base.values[key] > 0)
            text_append(result.text, sizeof result.text, "%s%g%s", key ? ", " : "",
                        network->base.values[key], words[key]);
    if (network->change_count > 0)
        text_append(result.text, sizeof result.text, ", and %u change%s to that",
                    network->change_count, network->change_count == 1 ? "" : "s");
    return result;
}

cJSON *json_of_lane_counts(const struct lane_counts *counts)
{
    cJSON *object = cJSON_CreateObject();
    json_put_number(object, "sent", counts->sent);
    json_put_number(object, "lost", counts->lost);
    json_put_number(object, "overflowed", counts->overflowed);
    json_put_number(object, "duplicated", counts->duplicated);
    json_put_number(object, "reordered", counts->reordered);
    json_put_number(object, "corrupted", counts->corrupted);
    return object;
}
