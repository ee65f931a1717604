#include "draw_scene.h"

#include "marines.h"

enum { ELLIPSE_CORNERS = 14, ARC_STEPS = 40 };

float wave(float turns)
{
    float part = turns - (float)(int64_t)turns;
    if (part < 0) part += 1;
    float half = part < 0.5f ? part : part - 0.5f;
    float hump = 16 * half * (0.5f - half);
    hump *= 0.775f + 0.225f * hump;
    return part < 0.5f ? hump : -hump;
}

simctl_point heading(float turns)
{
    return (simctl_point){wave(turns + 0.25f), wave(turns)};
}

float noise(uint32_t a, uint32_t b)
{
    uint32_t mixed = a * 0x9e3779b1u + b * 0x85ebca77u + 0x1234567u;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
    mixed = (mixed ^ mixed >> 12) * 0x297a2d39u;
    return (float)((mixed ^ mixed >> 15) & 0xffffu) / 0x10000;
}

static uint32_t scale_channel(uint32_t color, uint32_t shift, float factor)
{
    float value = (float)(color >> shift & 0xff) * factor;
    return (value <= 0 ? 0 : value >= 255 ? 255 : (uint32_t)value) << shift;
}

uint32_t fade(uint32_t color, float alpha)
{
    return (color & 0xffffff00u) | scale_channel(color, 0, alpha);
}

uint32_t shade(uint32_t color, float brightness)
{
    return scale_channel(color, 24, brightness) | scale_channel(color, 16, brightness) |
           scale_channel(color, 8, brightness) | (color & 0xff);
}

uint32_t seat_color(uint32_t seat)
{
    static const uint32_t colors[MAX_MARINES] = {0x3f9dffff, 0xffb02eff, 0x3ed6a4ff, 0xf56fd0ff,
                                                 0xa98bffff, 0xf2e94eff, 0x7fe3f5ff, 0xd9dee6ff};
    return colors[seat % MAX_MARINES];
}

uint32_t weapon_color(enum weapon weapon)
{
    static const uint32_t colors[] = {0xffd36bff, 0xff9347ff, 0x7fd4ffff, 0xb6ff7aff};
    return colors[weapon % 4];
}

int32_t ticks_since_shot(const struct scene *scene, const struct marine *marine)
{
    int32_t since = scene->game->round.tick - marine->next_shot_tick + marine_reload_ticks(marine);
    bool fires = (marine->held.buttons & (BUTTON_FIRE | BUTTON_USE)) == BUTTON_FIRE;
    return fires && marine->next_shot_tick > 0 && since >= 0 ? since : INT32_MAX;
}

void fill(const struct scene *scene, float x, float y, float width, float height, uint32_t color)
{
    scene->canvas->rect(scene->canvas, x, y, width, height, 0, color);
}

void disc(const struct scene *scene, simctl_point at, float radius, uint32_t color)
{
    scene->canvas->circle(scene->canvas, at.x, at.y, radius, 0, color);
}

void halo(const struct scene *scene, simctl_point at, float radius, uint32_t color)
{
    scene->canvas->glow(scene->canvas, at.x, at.y, radius, color);
}

void stroke(const struct scene *scene, simctl_point from, simctl_point to, float width,
            uint32_t color)
{
    scene->canvas->line(scene->canvas, from.x, from.y, to.x, to.y, width, color);
}

void arc(const struct scene *scene, simctl_point at, float radius, float width, float share,
         uint32_t color)
{
    int steps = (int)(share * ARC_STEPS) + 1;
    struct pose from = {at, heading(-0.25f), 1};
    for (int i = 1; share > 0 && i <= steps; i++) {
        struct pose to = {at, heading(share * (float)i / (float)steps - 0.25f), 1};
        const simctl_point corners[] = {
            pose_point(&from, radius - width / 2, 0), pose_point(&from, radius + width / 2, 0),
            pose_point(&to, radius + width / 2, 0), pose_point(&to, radius - width / 2, 0)};
        scene->canvas->polygon(scene->canvas, corners, 4, 0, color);
        from = to;
    }
}

void limb(const struct scene *scene, const struct pose *pose, simctl_point from, simctl_point to,
          float width, uint32_t color)
{
    stroke(scene, pose_point(pose, from.x, from.y), pose_point(pose, to.x, to.y),
           width * pose->size, color);
}

void ellipse(const struct scene *scene, const struct pose *pose, simctl_point middle,
             simctl_point radii, uint32_t color)
{
    simctl_point corners[ELLIPSE_CORNERS];
    for (int i = 0; i < ELLIPSE_CORNERS; i++) {
        simctl_point way = heading((float)i / ELLIPSE_CORNERS);
        corners[i] = pose_point(pose, middle.x + way.x * radii.x, middle.y + way.y * radii.y);
    }
    scene->canvas->polygon(scene->canvas, corners, ELLIPSE_CORNERS, 0, color);
}
