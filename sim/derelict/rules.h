/* The rules of a match, read from the scenario's params. */
#ifndef DERELICT_RULES_H
#define DERELICT_RULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most that the rules may ask for. The state's arrays are this long. */
enum {
    MAX_MARINES = 8,
    MAX_CORES = 8,
    MAX_SCIENTISTS = 8,
    MAX_BREACHES = 12,
    MAX_SENTRIES = 8,
    MAX_FENCES = 8,
    MAX_CRATES = 16,
    MAX_BEASTS = 40,
    MAX_CREEPS = 56
};

struct rules {
    int32_t cores, scientists, breaches, sentries, fences, crates;
    int32_t max_beasts, creeps;
    int32_t marine_health, scientist_health, beast_health, creep_health, door_health;
    int32_t beast_damage, creep_damage, fence_damage;
    int32_t sentry_ammo;
    int32_t beast_spawn_ticks, download_ticks, seal_ticks, revive_ticks, heal_ticks, round_ticks;
    int32_t friendly_fire; /* 0 or 1 */
};

enum { RULES_ERROR_SIZE = 512 };

/* Reads a flat JSON object over the defaults. On failure, `error` holds one sentence. */
bool rules_read(struct rules *rules, const char *json, char error[RULES_ERROR_SIZE]);

#endif
