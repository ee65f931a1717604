/* Shots, flashes and sounds. */
#include "draw_scene.h"

#define EARSHOT 18.0f /* tiles */

enum { FLASH_TICKS = 3, BURST_RAYS = 7 };

static void draw_shot(const struct scene *scene, const struct shot *shot)
{
    const struct shot_properties *gun = &scene->game->shots.profiles[shot->profile.slot].properties;
    const struct pose pose = {point_of(shot->position), point_of(shot->direction), 1};
    uint32_t color = weapon_color(gun->weapon);
    float flown = (float)(gun->range - shot->range_left) / FIXED_ONE - 0.6f;
    float length = gun->weapon == WEAPON_RAILGUN      ? 6
                   : gun->weapon == WEAPON_SCATTERGUN ? 0.9f
                                                      : 1.8f;
    if (length > flown) length = flown;
    if (length <= 0 || !in_view(scene, pose.at, length)) return;
    simctl_point tail = pose_point(&pose, -length, 0);
    simctl_point left = pose_point(&pose, 0, -0.07f);
    simctl_point right = pose_point(&pose, 0, 0.07f);
    const simctl_vertex trail[] = {
        {tail.x, tail.y, fade(color, 0.1f)}, {left.x, left.y, color}, {right.x, right.y, color}};
    scene->canvas->triangles(scene->canvas, trail, 3);
    halo(scene, pose.at, 0.45f, fade(color, 0.6f));
    limb(scene, &pose, (simctl_point){-length / 4, 0}, (simctl_point){0.06f, 0}, 0.05f, 0xffffffff);
}

static void draw_muzzle_flash(const struct scene *scene, const struct marine *marine)
{
    int32_t age = ticks_since_shot(scene, marine);
    if (marine->status != MARINE_ACTIVE || age >= FLASH_TICKS) return;
    struct pose pose = {spot_of(scene, marine->body), point_of(marine->facing), 1};
    pose.at = pose_point(&pose, 0.82f, 0.115f);
    pose.size = 1 - 0.22f * (float)age;
    const simctl_point flame[] = {pose.at, pose_point(&pose, 0.2f, -0.17f),
                                  pose_point(&pose, 0.75f, 0), pose_point(&pose, 0.2f, 0.17f)};
    halo(scene, pose.at, 1.1f * pose.size, fade(weapon_color(marine->weapon), 0.8f));
    scene->canvas->polygon(scene->canvas, flame, 4, 0, 0xfff0c0ff);
}

/* How each event looks and sounds. A size or a duration of zero leaves that out. */
static const struct effect {
    uint32_t color;
    float size;
    uint32_t wave;
    float start_hz, end_hz, duration_s, volume;
} effects[] = {
    [FX_MUZZLE_FLASH] = {0, 0, SIMCTL_WAVE_NOISE, 5200, 700, 0.09f, 0.3f},
    [FX_SPARKS] = {0xffd890ff, 0.5f, SIMCTL_WAVE_TRIANGLE, 2400, 1500, 0.03f, 0.06f},
    [FX_BLOOD] = {0xff4a30ff, 0.65f, SIMCTL_WAVE_NOISE, 900, 300, 0.05f, 0.15f},
    [FX_BITE] = {0xff2020ff, 0.7f, SIMCTL_WAVE_SAW, 190, 70, 0.12f, 0.3f},
    [FX_CREATURE_EMERGES] = {BREACH_COLOR, 0.8f, SIMCTL_WAVE_SAW, 60, 110, 0.3f, 0.1f},
    [FX_CREATURE_DIES] = {0xc8ff50ff, 1.1f, SIMCTL_WAVE_SQUARE, 320, 50, 0.2f, 0.14f},
    [FX_CREW_FALLS] = {0xff3030ff, 1.5f, SIMCTL_WAVE_SAW, 440, 90, 0.7f, 0.4f},
    [FX_MARINE_REVIVED] = {EXIT_COLOR, 1.5f, SIMCTL_WAVE_SINE, 400, 900, 0.4f, 0.4f},
    [FX_DOOR_SLIDES] = {0, 0, SIMCTL_WAVE_NOISE, 1200, 3000, 0.18f, 0.08f},
    [FX_DOOR_STRUCK] = {0xffc070ff, 0.8f, SIMCTL_WAVE_SQUARE, 95, 60, 0.12f, 0.2f},
    [FX_DOOR_BREAKS] = {0xffa040ff, 2, SIMCTL_WAVE_NOISE, 1400, 120, 0.6f, 0.5f},
    [FX_FENCE_ZAP] = {0xff70d0ff, 1.2f, SIMCTL_WAVE_SAW, 1500, 300, 0.14f, 0.18f},
    [FX_BREACH_SEALED] = {0xffe0a0ff, 1.8f, SIMCTL_WAVE_TRIANGLE, 260, 520, 0.35f, 0.45f},
    [FX_CORE_DOWNLOADED] = {CORE_COLOR, 2.4f, SIMCTL_WAVE_SINE, 520, 1560, 0.6f, 0.45f},
    [FX_CREW_ESCAPES] = {EXIT_COLOR, 1.8f, SIMCTL_WAVE_SINE, 660, 1320, 0.4f, 0.4f},
    [FX_ROUND_WON] = {0, 0, SIMCTL_WAVE_TRIANGLE, 330, 990, 1.4f, 0.6f},
    [FX_ROUND_LOST] = {0, 0, SIMCTL_WAVE_SAW, 220, 40, 1.6f, 0.5f},
};

/* No hash vouches for the events, so they are not trusted. */
static const struct effect *effect_of(const struct fx *fx, uint32_t index)
{
    if (index >= fx->count || index >= MAX_FX) return NULL;
    uint32_t kind = fx->events[index].kind;
    return &effects[kind <= FX_ROUND_LOST ? kind : FX_NONE];
}

static void draw_burst(const struct scene *scene, simctl_point at, const struct effect *effect,
                       uint32_t index)
{
    uint32_t seed = (uint32_t)scene->game->round.tick * MAX_FX + index;
    halo(scene, at, effect->size, fade(effect->color, 0.7f));
    for (uint32_t i = 0; i < BURST_RAYS; i++) {
        const struct pose pose = {at, heading(noise(seed, i)), effect->size};
        float reach = 0.5f + 0.5f * noise(i, seed);
        stroke(scene, pose_point(&pose, reach / 2, 0), pose_point(&pose, reach, 0), 0.045f,
               effect->color);
    }
}

void draw_effects(const struct scene *scene)
{
    const struct derelict *game = scene->game;
    const struct effect *effect = NULL;
    scene->canvas->blend(scene->canvas, SIMCTL_BLEND_ADD);
    for (struct slots live = game->shots.pool.live; slots_any(live);)
        draw_shot(scene, &game->shots.all[slots_pop(&live)]);
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++)
        draw_muzzle_flash(scene, &game->marines[seat]);
    for (uint32_t i = 0; (effect = effect_of(&game->fx, i)) != NULL; i++)
        if (effect->size > 0) draw_burst(scene, point_of(game->fx.events[i].position), effect, i);
    scene->canvas->blend(scene->canvas, SIMCTL_BLEND_NORMAL);
}

void draw_sounds(const struct scene *scene)
{
    const struct fx *fx = &scene->game->fx;
    const struct effect *effect = NULL;
    for (uint32_t i = 0; (effect = effect_of(fx, i)) != NULL; i++) {
        simctl_point at = point_of(fx->events[i].position);
        float x = (at.x - scene->eye.x) / EARSHOT;
        float y = (at.y - scene->eye.y) / EARSHOT;
        bool is_everywhere = fx->events[i].kind >= FX_ROUND_WON;
        float nearness = is_everywhere ? 1 : 1 - x * x - y * y;
        const simctl_sound sound = {.tick = scene->canvas->tick,
                                    .id = i,
                                    .volume = effect->volume * nearness * nearness,
                                    .pan = is_everywhere ? 0 : x,
                                    .wave = effect->wave,
                                    .start_hz = effect->start_hz,
                                    .end_hz = effect->end_hz,
                                    .duration_s = effect->duration_s};
        if (nearness > 0.1f) scene->canvas->sound(scene->canvas, &sound);
    }
}
