/* All that stays the same during a match: the scene, and how the engine is to run it. */
#ifndef BELT_WORLD_H
#define BELT_WORLD_H

#include "engine/real.h"

#include <simctl/sim.h>

#include "engine/json.h"

enum {
    TICKS_PER_SECOND = 60,
    MAX_PLAYERS = 8,
    MAX_ASTEROIDS = 4000,
    MAX_SHIPS = 64,
    MAX_SHOTS = 6000,
    MAX_FLEETS = 6,
    MAX_HULLS = 8,
    MAX_CORNERS = 16,
    MAX_MOUNTS = 5,
    MAX_PLACED = 64,
    MAX_SHAPES = 1000
};

/* A kind of ship. Its outline and mounts are in units of its radius, with the nose toward +x. */
struct hull {
    char name[JSON_TEXT_SIZE];
    float radius, health, shield, speed;
    uint32_t corner_count, mount_count;
    struct vec outline[MAX_CORNERS];
    struct vec mounts[MAX_MOUNTS]; /* of its turrets */
};

struct fleet {
    char name[JSON_TEXT_SIZE];
    uint32_t color;
    struct vec base;
};

struct placed_asteroid {
    struct vec place, velocity;
    float radius;
};

/* The planet is at (0, 0). Speeds are in units a tick. */
struct scene {
    char name[JSON_TEXT_SIZE];
    uint32_t asteroids, ships, shots;
    struct {
        float radius, gravity;
        uint32_t color;
    } planet;
    struct {
        float inner, outer;
        float smallest, largest; /* radii of asteroids */
        float toughness;         /* their health, for each unit of radius */
        uint32_t shapes;
    } belt;
    uint32_t hull_count, fleet_count, placed_count;
    struct hull hulls[MAX_HULLS];
    struct fleet fleets[MAX_FLEETS];
    struct placed_asteroid placed[MAX_PLACED];
};

/* None of these changes a hash. */
struct tuning {
    uint32_t threads, compact_words, load_delay_us;
};

struct world {
    struct scene scene;
    struct tuning tuning;
    uint64_t seed;
};

enum { WORLD_ERROR_SIZE = JSON_ERROR_SIZE + 32 };

/* Reads the built-in scene, then the match's content over that, and then its params. */
bool world_read(struct world *world, const simctl_match *match, char error[WORLD_ERROR_SIZE]);

/* Nothing gets further from the planet than this. */
static inline float scene_edge(const struct scene *scene)
{
    return scene->belt.outer + 400;
}

#endif
