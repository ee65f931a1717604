/* The ways in which `simctl profile` shows its figures. */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "cli/report.h"
#include "profile/profile.h"

/* Three digits and a unit that is two columns wide: "16.7 ms". */
struct time_text {
    char text[32];
};

struct time_text time_text(double ns);

/* "0.042%", "61%". */
struct time_text share_text(double part, double whole);

/* A row of a build's table of costs. */
struct cost_row {
    const char *label, *member;
    const struct spread *spread; /* empty where it was not measured */
};

enum { COST_ROWS = 5, PERCENTILES = 5 };

struct cost_row cost_row(const struct build_profile *build, int index);

extern const struct percentile {
    const char *label, *member;
    uint32_t permille;
} percentiles[PERCENTILES];

/* As --sim named it. */
const char *build_name(const struct profile *profile, uint32_t build);

/* What the comparison of two builds shows, as a sentence. */
void describe_comparison(const struct profile *profile, char *text, size_t capacity);

void profile_print(const struct profile *profile, struct report *report);
void profile_put_json(const struct profile *profile, cJSON *object);

/* In the Chrome trace format. Each build has a zone log. */
bool profile_write_trace(const struct profile *profile, struct sink sink, struct problem *problem);

void profile_page(struct buffer *page, const struct profile *profile, const struct report *report);

/* The page's parts that need zones, and their CSS. */
extern const char profile_zones_style[];
void profile_page_zones(struct buffer *page, const struct profile *profile, uint32_t build);

#endif
