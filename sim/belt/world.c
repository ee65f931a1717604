#include "world.h"

#include <stdio.h>
#include <string.h>

#include "engine/jobs.h"

static const char built_in_scene[] =
    "{\"name\": \"The Long Ring\", \"asteroids\": 2400, \"ships\": 60, \"shots\": 4000,"
    " \"planet\": {\"radius\": 850, \"gravity\": 900, \"color\": \"#d9925b\"},"
    " \"belt\": {\"inner\": 1400, \"outer\": 3300, \"smallest\": 8, \"largest\": 50,"
    "          \"toughness\": 2, \"shapes\": 800},"
    " \"hulls\": ["
    "  {\"name\": \"corvette\", \"radius\": 26, \"health\": 150, \"shield\": 40, \"speed\": 4.2,"
    "   \"outline\": [[1, 0], [0.3, 0.24], [0.05, 0.72], [-0.55, 0.8], [-0.35, 0.28], [-0.8, 0.2],"
    "     [-0.8, -0.2], [-0.35, -0.28], [-0.55, -0.8], [0.05, -0.72], [0.3, -0.24]],"
    "   \"turrets\": [[-0.2, 0.52], [-0.2, -0.52]]},"
    "  {\"name\": \"frigate\", \"radius\": 34, \"health\": 220, \"shield\": 60, \"speed\": 3.4,"
    "   \"outline\": [[1, 0], [0.7, 0.22], [0.1, 0.28], [-0.3, 0.62], [-0.76, 0.62], [-0.66, 0.24],"
    "     [-0.9, 0.16], [-0.9, -0.16], [-0.66, -0.24], [-0.76, -0.62], [-0.3, -0.62], [0.1, -0.28],"
    "     [0.7, -0.22]],"
    "   \"turrets\": [[0.42, 0], [-0.45, 0.42], [-0.45, -0.42]]},"
    "  {\"name\": \"cruiser\", \"radius\": 44, \"health\": 320, \"shield\": 80, \"speed\": 2.7,"
    "   \"outline\": [[0.99, 0.1], [0.62, 0.38], [0.2, 0.4], [0.05, 0.3], [-0.25, 0.56],"
    "     [-0.75, 0.5], [-0.92, 0.2], [-0.92, -0.2], [-0.75, -0.5], [-0.25, -0.56], [0.05, -0.3],"
    "     [0.2, -0.4], [0.62, -0.38], [0.99, -0.1]],"
    "   \"turrets\": [[0.45, 0.22], [0.45, -0.22], [-0.45, 0.34], [-0.45, -0.34]]}],"
    " \"fleets\": [{\"name\": \"Azure\", \"color\": \"#4cc2ff\", \"base\": [0, 2350]},"
    "            {\"name\": \"Ember\", \"color\": \"#ff6a4d\", \"base\": [-2035, -1175]},"
    "            {\"name\": \"Jade\", \"color\": \"#7be582\", \"base\": [2035, -1175]}]}";

/* clang-format off */
#define MEMBER(key, json_kind, type, member, least, most) \
    {.name = (key), .kind = (json_kind), .offset = offsetof(type, member), .low = (least), .high = (most)}
#define OBJECT(key, start, members) \
    {.name = (key), .kind = JSON_OBJECT, .offset = (start), .inner = (members)}
#define LIST(key, type, member, count, item, least, most) \
    {(key), JSON_LIST, offsetof(type, member), (least), (most), &(item), offsetof(type, count), \
     sizeof *((type *)0)->member}
/* clang-format on */

enum { FAR = 20000 };

static const struct json_member unit_point = {.kind = JSON_POINT, .low = -1, .high = 1};

static const struct json_member hull_members[] = {
    MEMBER("name", JSON_TEXT, struct hull, name, 0, 0),
    MEMBER("radius", JSON_REAL, struct hull, radius, 8, 80),
    MEMBER("health", JSON_REAL, struct hull, health, 1, 100000),
    MEMBER("shield", JSON_REAL, struct hull, shield, 0, 100000),
    MEMBER("speed", JSON_REAL, struct hull, speed, 1, 6),
    LIST("outline", struct hull, outline, corner_count, unit_point, 3, MAX_CORNERS),
    LIST("turrets", struct hull, mounts, mount_count, unit_point, 0, MAX_MOUNTS),
    {0}};

static const struct json_member fleet_members[] = {
    MEMBER("name", JSON_TEXT, struct fleet, name, 0, 0),
    MEMBER("color", JSON_COLOR, struct fleet, color, 1, 0),
    MEMBER("base", JSON_POINT, struct fleet, base, -FAR, FAR),
    {0}};

static const struct json_member placed_members[] = {
    MEMBER("place", JSON_POINT, struct placed_asteroid, place, -FAR, FAR),
    MEMBER("velocity", JSON_POINT, struct placed_asteroid, velocity, -6, 6),
    MEMBER("radius", JSON_REAL, struct placed_asteroid, radius, 6, 200),
    {0}};

static const struct json_member planet_members[] = {
    MEMBER("radius", JSON_REAL, struct scene, planet.radius, 50, FAR),
    MEMBER("gravity", JSON_REAL, struct scene, planet.gravity, 0, 5000),
    MEMBER("color", JSON_COLOR, struct scene, planet.color, 0, 0),
    {0}};

static const struct json_member belt_members[] = {
    MEMBER("inner", JSON_REAL, struct scene, belt.inner, 50, FAR),
    MEMBER("outer", JSON_REAL, struct scene, belt.outer, 50, FAR),
    MEMBER("smallest", JSON_REAL, struct scene, belt.smallest, 6, 200),
    MEMBER("largest", JSON_REAL, struct scene, belt.largest, 6, 200),
    MEMBER("toughness", JSON_REAL, struct scene, belt.toughness, 0, 1000),
    MEMBER("shapes", JSON_WHOLE, struct scene, belt.shapes, 1, MAX_SHAPES),
    {0}};

static const struct json_member hull_item = OBJECT(NULL, 0, hull_members);
static const struct json_member fleet_item = OBJECT(NULL, 0, fleet_members);
static const struct json_member placed_item = OBJECT(NULL, 0, placed_members);

static const struct json_member scene_members[] = {
    MEMBER("name", JSON_TEXT, struct scene, name, 0, 0),
    MEMBER("asteroids", JSON_WHOLE, struct scene, asteroids, 0, MAX_ASTEROIDS),
    MEMBER("ships", JSON_WHOLE, struct scene, ships, 1, MAX_SHIPS),
    MEMBER("shots", JSON_WHOLE, struct scene, shots, 0, MAX_SHOTS),
    OBJECT("planet", 0, planet_members),
    OBJECT("belt", 0, belt_members),
    LIST("hulls", struct scene, hulls, hull_count, hull_item, 1, MAX_HULLS),
    LIST("fleets", struct scene, fleets, fleet_count, fleet_item, 1, MAX_FLEETS),
    LIST("placed", struct scene, placed, placed_count, placed_item, 0, MAX_PLACED),
    {0}};

static const struct json_member params[] = {
    MEMBER("threads", JSON_WHOLE, struct world, tuning.threads, 1, MAX_THREADS),
    MEMBER("compact_words", JSON_WHOLE, struct world, tuning.compact_words, 0, 100000),
    MEMBER("load_delay_us", JSON_WHOLE, struct world, tuning.load_delay_us, 0, 100000),
    MEMBER("asteroids", JSON_WHOLE, struct world, scene.asteroids, 0, MAX_ASTEROIDS),
    MEMBER("ships", JSON_WHOLE, struct world, scene.ships, 1, MAX_SHIPS),
    MEMBER("shots", JSON_WHOLE, struct world, scene.shots, 0, MAX_SHOTS),
    {0}};

static bool read_part(const char *what, const char *text, size_t size,
                      const struct json_member *members, void *out, char *error)
{
    char reason[JSON_ERROR_SIZE];
    if (size == 0 || json_read(text, size, members, out, reason)) return true;
    snprintf(error, WORLD_ERROR_SIZE, "belt's %s: %s", what, reason);
    return false;
}

static bool is_in_space(const struct scene *scene, struct vec place)
{
    return vec_length(place) > scene->planet.radius && vec_length(place) < scene_edge(scene);
}

static const char *contradiction(const struct scene *scene, uint32_t players)
{
    if (scene->belt.inner < scene->planet.radius + 200)
        return "the belt's \"inner\" must be at least 200 more than the planet's \"radius\"";
    if (scene->belt.outer < scene->belt.inner + 200)
        return "the belt's \"outer\" must be at least 200 more than its \"inner\"";
    if (scene->belt.largest < scene->belt.smallest)
        return "the belt's \"largest\" must be at least its \"smallest\"";
    if (scene->ships < players) return "there must be at least as many \"ships\" as players";
    for (uint32_t i = 0; i < scene->fleet_count; i++)
        if (!is_in_space(scene, scene->fleets[i].base))
            return "each fleet needs a \"base\" between the planet and 400 beyond the belt";
    for (uint32_t i = 0; i < scene->placed_count; i++)
        if (!is_in_space(scene, scene->placed[i].place))
            return "each placed asteroid needs a \"place\" between the planet and 400 beyond the "
                   "belt";
    return NULL;
}

bool world_read(struct world *world, const simctl_match *match, char error[WORLD_ERROR_SIZE])
{
    *world = (struct world){.tuning = {.threads = 2, .compact_words = 64}, .seed = match->seed};
    struct scene *scene = &world->scene;
    if (!read_part("scene", built_in_scene, strlen(built_in_scene), scene_members, scene, error) ||
        !read_part("scene", match->content, match->content_size, scene_members, scene, error) ||
        !read_part("params", match->params, strlen(match->params), params, world, error))
        return false;
    const char *reason = contradiction(scene, match->players);
    if (reason) snprintf(error, WORLD_ERROR_SIZE, "belt's scene: %s", reason);
    return !reason;
}
