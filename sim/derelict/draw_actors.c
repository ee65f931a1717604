/* Marines, scientists and creatures, and the bars and words over their heads. */
#include "draw_scene.h"

#define POINT(x, y) ((simctl_point){x, y})

/* From -1 to 1 as it walks, and 0 as it stands. */
static float stride_of(const struct scene *scene, const struct body *body, float steps_a_second)
{
    if (vec_is_zero(body->velocity)) return 0;
    return wave(scene->time_s * steps_a_second + noise(body->owner, body->layer));
}

static struct pose walking_pose(const struct body *body, float size)
{
    simctl_point ahead = vec_is_zero(body->velocity)
                             ? heading(noise(body->owner, 5))
                             : point_of(vec_resize(body->velocity, FIXED_ONE));
    return (struct pose){point_of(body->position), ahead, size};
}

static void draw_shadow(const struct scene *scene, simctl_point at, float radius)
{
    halo(scene, POINT(at.x + 0.05f, at.y + 0.12f), radius, 0x000000d8);
}

static void draw_gun(const struct scene *scene, const struct pose *pose,
                     const struct marine *marine)
{
    static const float lengths[] = {0.72f, 0.6f, 0.88f};
    static const float widths[] = {0.09f, 0.16f, 0.11f};
    float kick = ticks_since_shot(scene, marine) < 3 ? 0.07f : 0;
    float tip = lengths[marine->weapon % 3] - kick;
    float width = widths[marine->weapon % 3];
    limb(scene, pose, POINT(0.1f, 0.1f), POINT(tip + 0.02f, 0.1f), width + 0.06f, INK);
    limb(scene, pose, POINT(0.1f, 0.1f), POINT(tip, 0.1f), width, 0xaab4c4ff);
    limb(scene, pose, POINT(tip - 0.2f, 0.1f), POINT(tip - 0.06f, 0.1f), width,
         weapon_color(marine->weapon));
}

static void draw_marine(const struct scene *scene, const struct marine *marine, uint32_t seat)
{
    const struct body *body = body_at(scene, marine->body);
    const struct pose pose = {point_of(body->position), point_of(marine->facing), 1.15f};
    bool is_down = marine->status == MARINE_DOWN;
    uint32_t color = shade(seat_color(seat), is_down ? 0.6f : 1);
    float stride = 0.17f * stride_of(scene, body, 2.6f);
    if (!in_view(scene, pose.at, 2)) return;
    draw_shadow(scene, pose.at, 0.85f);
    if (is_down) halo(scene, pose_point(&pose, -0.2f, 0), 1, 0x900808e0);
    if (!is_down) halo(scene, pose.at, 0.95f, fade(color, 0.3f));
    for (int i = -1; i <= 1; i += 2) {
        float side = (float)i;
        if (is_down)
            limb(scene, &pose, POINT(-0.1f, 0.1f * side), POINT(-0.72f, 0.2f * side), 0.18f,
                 0x39445aff);
        ellipse(scene, &pose, POINT(stride * side, 0.13f * side), POINT(0.18f, 0.09f), 0x1c222eff);
    }
    limb(scene, &pose, POINT(-0.38f, 0), POINT(-0.1f, 0), 0.44f, INK);
    limb(scene, &pose, POINT(-0.35f, 0), POINT(-0.1f, 0), 0.38f, 0x5a6780ff);
    if (!is_down) draw_gun(scene, &pose, marine);
    limb(scene, &pose, POINT(0.02f, -0.27f), POINT(0.42f, 0.06f), 0.12f, shade(color, 0.7f));
    limb(scene, &pose, POINT(0.02f, 0.28f), POINT(0.26f, 0.13f), 0.12f, shade(color, 0.7f));
    ellipse(scene, &pose, POINT(-0.02f, 0), POINT(0.23f, 0.41f), INK);
    ellipse(scene, &pose, POINT(-0.02f, 0), POINT(0.19f, 0.37f), shade(color, 0.72f));
    ellipse(scene, &pose, POINT(-0.01f, -0.26f), POINT(0.15f, 0.11f), color);
    ellipse(scene, &pose, POINT(-0.01f, 0.26f), POINT(0.15f, 0.11f), color);
    ellipse(scene, &pose, POINT(0.02f, 0), POINT(0.2f, 0.19f), INK);
    ellipse(scene, &pose, POINT(0.02f, 0), POINT(0.17f, 0.16f), shade(color, 1.25f));
    ellipse(scene, &pose, POINT(0.12f, 0), POINT(0.07f, 0.12f), is_down ? INK : 0xeaffffff);
}

static void draw_scientist(const struct scene *scene, const struct scientist *scientist)
{
    const struct body *body = body_at(scene, scientist->body);
    const struct pose pose = walking_pose(body, 1.1f);
    float stride = 0.15f * stride_of(scene, body, 3);
    if (!in_view(scene, pose.at, 2)) return;
    draw_shadow(scene, pose.at, 0.7f);
    ellipse(scene, &pose, POINT(0.08f + stride, -0.27f), POINT(0.09f, 0.07f), 0xe0b08cff);
    ellipse(scene, &pose, POINT(0.08f - stride, 0.27f), POINT(0.09f, 0.07f), 0xe0b08cff);
    ellipse(scene, &pose, POINT(-0.04f, 0), POINT(0.22f, 0.34f), INK);
    ellipse(scene, &pose, POINT(-0.04f, 0), POINT(0.19f, 0.31f), SCIENTIST_COLOR);
    ellipse(scene, &pose, POINT(0.04f, 0), POINT(0.15f, 0.13f), 0xe0b08cff);
    ellipse(scene, &pose, POINT(-0.01f, 0), POINT(0.14f, 0.14f), 0x6a4028ff);
}

static void draw_legs(const struct scene *scene, const struct pose *pose, float stride,
                      uint32_t color)
{
    for (int leg = 0; leg < 6; leg++) {
        int pair = leg / 2;
        float side = leg % 2 ? 1 : -1;
        float x = 0.2f - 0.2f * (float)pair;
        float swing = 0.13f * stride * side * (pair == 1 ? -1.0f : 1.0f);
        simctl_point knee = {1.5f * x + swing, 0.44f * side};
        limb(scene, pose, POINT(x, 0), knee, 0.1f, color);
        limb(scene, pose, knee, POINT(2.4f * x + 0.08f + 1.6f * swing, 0.62f * side), 0.055f,
             shade(color, 1.5f));
    }
}

static void draw_beast(const struct scene *scene, const struct creature *beast,
                       const struct body *body)
{
    const struct pose pose = walking_pose(body, 1.08f);
    float stride = stride_of(scene, body, 3.2f);
    float jaw = beast->next_bite_tick - scene->game->round.tick > 22 ? 0.02f : 0.15f;
    draw_shadow(scene, pose.at, 1.1f);
    limb(scene, &pose, POINT(-0.4f, 0), POINT(-0.76f, 0.1f * stride), 0.13f, 0x7c1a2aff);
    limb(scene, &pose, POINT(-0.74f, 0.1f * stride), POINT(-1, -0.06f * stride), 0.06f, 0xe8c8a8ff);
    draw_legs(scene, &pose, stride, 0x7c1a2aff);
    ellipse(scene, &pose, POINT(-0.08f, 0), POINT(0.48f, 0.34f), INK);
    for (int plate = 0; plate < 3; plate++) {
        float x = -0.3f + 0.19f * (float)plate;
        float girth = 0.22f + 0.04f * (float)plate;
        ellipse(scene, &pose, POINT(x - 0.03f, 0), POINT(0.21f, girth + 0.01f), 0x4a0c1aff);
        ellipse(scene, &pose, POINT(x, 0), POINT(0.19f, girth), 0xc22f3cff);
        ellipse(scene, &pose, POINT(x - 0.04f, 0), POINT(0.1f, 0.05f), 0xff8f78ff);
    }
    ellipse(scene, &pose, POINT(0.34f, 0), POINT(0.2f, 0.2f), 0x621020ff);
    for (int i = -1; i <= 1; i += 2) {
        float side = (float)i;
        const simctl_point fang[] = {pose_point(&pose, 0.4f, 0.2f * side),
                                     pose_point(&pose, 0.76f, jaw * side),
                                     pose_point(&pose, 0.48f, 0.07f * side)};
        scene->canvas->polygon(scene->canvas, fang, 3, 0, 0xf4e4c8ff);
        disc(scene, pose_point(&pose, 0.38f, 0.09f * side), 0.05f, 0xffee58ff);
    }
}

static void draw_creep(const struct scene *scene, const struct body *body)
{
    const struct pose pose = walking_pose(body, 0.52f);
    halo(scene, pose.at, 0.6f, 0x90ff3038);
    draw_legs(scene, &pose, stride_of(scene, body, 6), 0x4c7420ff);
    ellipse(scene, &pose, POINT(-0.1f, 0), POINT(0.44f, 0.36f), INK);
    ellipse(scene, &pose, POINT(-0.1f, 0), POINT(0.37f, 0.29f), 0x86c82eff);
    ellipse(scene, &pose, POINT(-0.16f, 0), POINT(0.18f, 0.13f), 0xe2ff8aff);
    ellipse(scene, &pose, POINT(0.32f, 0), POINT(0.17f, 0.17f), 0x3c5c18ff);
}

static bool is_walking(const struct scientist *scientist)
{
    return scientist->status == SCIENTIST_HIDING || scientist->status == SCIENTIST_FOLLOWING;
}

void draw_actors(const struct scene *scene)
{
    const struct derelict *game = scene->game;
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++)
        if (game->marines[seat].status == MARINE_DOWN)
            draw_marine(scene, &game->marines[seat], seat);
    for (uint32_t i = 0; i < POOL_SLOTS; i++) {
        const struct creature *creature = &game->creatures.all[i];
        const struct body *body = body_at(scene, creature->body);
        if (!in_view(scene, point_of(body->position), 2)) continue;
        if (creature->kind == CREATURE_BEAST) draw_beast(scene, creature, body);
        if (creature->kind == CREATURE_CREEP) draw_creep(scene, body);
    }
    for (uint32_t i = 0; i < MAX_SCIENTISTS; i++)
        if (is_walking(&game->scientists[i])) draw_scientist(scene, &game->scientists[i]);
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++)
        if (game->marines[seat].status == MARINE_ACTIVE)
            draw_marine(scene, &game->marines[seat], seat);
}

static void draw_bar(const struct scene *scene, simctl_point at, float share, uint32_t color)
{
    if (share >= 1) return;
    fill(scene, at.x - 0.43f, at.y - 0.78f, 0.86f, 0.14f, 0x000000c0);
    fill(scene, at.x - 0.4f, at.y - 0.75f, 0.8f * share, 0.08f, color);
}

static void draw_word(const struct scene *scene, simctl_point at, uint32_t color, const char *word)
{
    simctl_canvas *canvas = scene->canvas;
    canvas->text(canvas, at.x + 0.03f, at.y - 1.17f, 0.38f, SIMCTL_ALIGN_CENTER, INK, word);
    canvas->text(canvas, at.x, at.y - 1.2f, 0.38f, SIMCTL_ALIGN_CENTER, color, word);
}

void draw_labels(const struct scene *scene)
{
    const struct derelict *game = scene->game;
    const struct rules *rules = &scene->world->rules;
    if (!scene->is_close) return;
    for (uint32_t i = 0; i < POOL_SLOTS; i++) {
        const struct creature *creature = &game->creatures.all[i];
        if (creature->kind == CREATURE_BEAST)
            draw_bar(scene, spot_of(scene, creature->body),
                     share_of(creature->health, rules->beast_health), 0xff5050ff);
    }
    for (uint32_t i = 0; i < MAX_SCIENTISTS; i++) {
        const struct scientist *scientist = &game->scientists[i];
        if (!is_walking(scientist)) continue;
        simctl_point at = spot_of(scene, scientist->body);
        draw_bar(scene, at, share_of(scientist->health, rules->scientist_health), SCIENTIST_COLOR);
        if (scientist->status == SCIENTIST_HIDING) draw_word(scene, at, SCIENTIST_COLOR, "HELP!");
    }
    for (uint32_t seat = 0; seat < MAX_MARINES; seat++) {
        const struct marine *marine = &game->marines[seat];
        simctl_point at = spot_of(scene, marine->body);
        if (marine->status == MARINE_ACTIVE) {
            draw_bar(scene, at, share_of(marine->health, rules->marine_health), seat_color(seat));
        } else if (marine->status == MARINE_DOWN) {
            draw_word(scene, at, 0xff8080ff, "REVIVE");
            arc(scene, at, 0.75f, 0.09f, share_of(marine->revive_progress, rules->revive_ticks),
                EXIT_COLOR);
        }
    }
}
