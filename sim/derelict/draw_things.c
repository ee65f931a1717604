/* What stands in the ship: fittings, which only reflect light, and devices, which give their own.
 */
#include "draw_scene.h"
#include "objectives.h"

/* Slanted warning stripes along the pose's y, from -reach to reach. */
static void draw_stripes(const struct scene *scene, const struct pose *pose, float x, float reach)
{
    limb(scene, pose, (simctl_point){x, -reach}, (simctl_point){x, reach}, 0.22f, 0x22242aff);
    for (int i = 0; (float)i * 0.4f + 0.3f < 2 * reach; i++) {
        float y = (float)i * 0.4f - reach;
        const simctl_point corners[] = {
            pose_point(pose, x - 0.11f, y), pose_point(pose, x - 0.11f, y + 0.2f),
            pose_point(pose, x + 0.11f, y + 0.38f), pose_point(pose, x + 0.11f, y + 0.18f)};
        scene->canvas->polygon(scene->canvas, corners, 4, 0, 0xf0c030ff);
    }
}

static void draw_capsule(const struct scene *scene, simctl_point at, simctl_point half,
                         float radius, uint32_t color)
{
    simctl_point from = {at.x - half.x, at.y - half.y};
    simctl_point to = {at.x + half.x, at.y + half.y};
    disc(scene, from, radius, color);
    disc(scene, to, radius, color);
    stroke(scene, from, to, 2 * radius, color);
}

static void draw_tank(const struct scene *scene, const struct body *body)
{
    simctl_point at = point_of(body->position);
    simctl_point half = point_of(body->shape.half);
    struct pose pose = {at, {2 * half.x, 2 * half.y}, 1};
    halo(scene, (simctl_point){at.x + 0.1f, at.y + 0.2f}, 1.5f, 0x000000c0);
    draw_capsule(scene, at, half, 0.46f, 0x1d3338ff);
    draw_capsule(scene, at, half, 0.41f, 0x4f9c9cff);
    draw_capsule(scene, (simctl_point){at.x - 0.06f, at.y - 0.08f}, half, 0.24f, 0x7cc8c2ff);
    for (int band = -1; band <= 1; band += 2) {
        float x = 0.42f * (float)band;
        limb(scene, &pose, (simctl_point){x, -0.45f}, (simctl_point){x, 0.45f}, 0.1f, 0x27444aff);
    }
    disc(scene, at, 0.13f, 0xe05038ff);
}

static void draw_crate(const struct scene *scene, simctl_point at)
{
    const struct pose pose = {at, {1, 0}, 0.3f};
    halo(scene, (simctl_point){at.x + 0.08f, at.y + 0.15f}, 1, 0x000000d0);
    fill(scene, at.x - 0.42f, at.y - 0.42f, 0.84f, 0.84f, 0x4a3016ff);
    fill(scene, at.x - 0.38f, at.y - 0.38f, 0.76f, 0.76f, 0xe8a850ff);
    fill(scene, at.x - 0.28f, at.y - 0.28f, 0.56f, 0.56f, 0xa87030ff);
    limb(scene, &pose, (simctl_point){-1, -1}, (simctl_point){1, 1}, 0.3f, 0xe8a850ff);
    limb(scene, &pose, (simctl_point){-1, 1}, (simctl_point){1, -1}, 0.3f, 0xe8a850ff);
}

static void draw_airlock_pad(const struct scene *scene, simctl_point at)
{
    fill(scene, at.x - 2, at.y - 2, 4, 4, 0x3c4652ff);
    for (int side = 0; side < 4; side++)
        draw_stripes(scene, &(struct pose){at, heading((float)side / 4), 1}, 2, 2);
    disc(scene, at, 1.55f, 0x252c36ff);
    disc(scene, at, 1.4f, 0x8793a3ff);
    for (int blade = 0; blade < 8; blade++) {
        const struct pose pose = {at, heading((float)blade / 8), 1};
        limb(scene, &pose, (simctl_point){0.25f, 0}, (simctl_point){0.9f, 1.08f}, 0.05f,
             0x39424fff);
    }
    disc(scene, at, 0.3f, 0x39424fff);
}

void draw_fittings(const struct scene *scene)
{
    const struct ship *ship = &scene->world->ship;
    for (uint32_t i = 0; scene->is_close && i < ship->corridor_count; i++) {
        struct pose pose = {point_of(ship->corridors[i].gate), point_of(ship->corridors[i].axis),
                            1};
        if (!in_view(scene, pose.at, 2)) continue;
        draw_stripes(scene, &pose, -0.5f, 1);
        draw_stripes(scene, &pose, 0.5f, 1);
    }
    draw_airlock_pad(scene, point_of(ship->rooms[ship->airlock_room].hub));
    for (uint32_t slot = 0; slot < MAX_BODIES; slot++) {
        const struct body *body = &scene->game->bodies.all[slot];
        if (!in_view(scene, point_of(body->position), 2)) continue;
        if (body->layer == LAYER_CRATE) draw_crate(scene, point_of(body->position));
        if (body->layer == LAYER_FURNITURE && body->shape.kind == SHAPE_CAPSULE)
            draw_tank(scene, body);
    }
}

static void draw_door(const struct scene *scene, const struct door *door,
                      const struct corridor *corridor)
{
    const struct pose pose = {point_of(corridor->gate), point_of(corridor->axis), 1};
    if (door->status == DOOR_NONE || !in_view(scene, pose.at, 2)) return;
    bool is_broken = door->status == DOOR_BROKEN;
    float gap = is_broken ? 0.72f : 0.88f * share_of(door->slide, DOOR_SLIDE_TICKS);
    float health = share_of(door->health, scene->world->rules.door_health);
    uint32_t lamp = is_broken ? 0x40302aff : door->slide > 0 ? EXIT_COLOR : 0xffa030ff;
    for (int leaf = -1; leaf <= 1; leaf += 2) {
        float side = (float)leaf;
        simctl_point tip = {is_broken ? 0.3f * side : 0, gap * side};
        simctl_point root = {0, side};
        limb(scene, &pose, tip, root, 0.5f, INK);
        limb(scene, &pose, tip, root, 0.42f, shade(0x8695adff, 0.5f + 0.5f * health));
        limb(scene, &pose, tip, root, 0.16f, 0x46526aff);
        if (!is_broken)
            limb(scene, &pose, (simctl_point){0, (gap + 0.02f) * side},
                 (simctl_point){0, (gap + 0.12f) * side}, 0.42f, lamp);
        limb(scene, &pose, root, (simctl_point){0, 1.3f * side}, 0.8f, 0x55627cff);
        halo(scene, pose_point(&pose, 0, 1.15f * side), 0.5f, fade(lamp, 0.5f));
        disc(scene, pose_point(&pose, 0, 1.15f * side), 0.08f, lamp);
    }
}

static void draw_fence(const struct scene *scene, const struct fence *fence)
{
    const struct body *body = body_at(scene, fence->body);
    simctl_point across = point_of(body->shape.half);
    const struct pose pose = {point_of(body->position), {across.y, -across.x}, 1};
    if (!in_view(scene, pose.at, 2)) return;
    bool is_lit = scene->game->round.tick >= fence->next_zap_tick;
    for (int beam = -1; is_lit && beam <= 1; beam++) {
        float x = 0.15f * (float)beam;
        float strength = 0.8f + 0.2f * wave(scene->time_s * 5 + x * 2);
        halo(scene, pose_point(&pose, 0, 0.6f * (float)beam), 1, 0xff30a040);
        limb(scene, &pose, (simctl_point){x, -1}, (simctl_point){x, 1}, 0.1f, 0xff309070);
        limb(scene, &pose, (simctl_point){x, -1}, (simctl_point){x, 1}, 0.035f,
             fade(0xffd0f0ff, strength));
    }
    limb(scene, &pose, (simctl_point){0, -1.2f}, (simctl_point){0, -0.92f}, 0.6f, 0x6b7894ff);
    limb(scene, &pose, (simctl_point){0, 1.2f}, (simctl_point){0, 0.92f}, 0.6f, 0x6b7894ff);
}

static void draw_sentry(const struct scene *scene, const struct sentry *sentry)
{
    const struct pose pose = {spot_of(scene, sentry->body), point_of(sentry->facing), 1};
    if (!in_view(scene, pose.at, 1)) return;
    disc(scene, pose.at, 0.44f, INK);
    disc(scene, pose.at, 0.39f, 0x3c4658ff);
    arc(scene, pose.at, 0.35f, 0.06f, share_of(sentry->ammo, scene->world->rules.sentry_ammo),
        weapon_color(WEAPON_SENTRY));
    limb(scene, &pose, (simctl_point){0, -0.08f}, (simctl_point){0.66f, -0.08f}, 0.08f, 0xb8c2d0ff);
    limb(scene, &pose, (simctl_point){0, 0.08f}, (simctl_point){0.66f, 0.08f}, 0.08f, 0xb8c2d0ff);
    limb(scene, &pose, (simctl_point){-0.22f, 0}, (simctl_point){0.22f, 0}, 0.36f, 0x7f8ca3ff);
    disc(scene, pose.at, 0.07f, sentry->ammo > 0 ? weapon_color(WEAPON_SENTRY) : 0xff3030ff);
}

static void draw_core(const struct scene *scene, const struct task *core)
{
    simctl_point at = spot_of(scene, core->body);
    if (!in_view(scene, at, 2)) return;
    uint32_t color = core->work_left ? CORE_COLOR : 0x4fae86ff;
    float done = 1 - share_of(core->work_left, scene->world->rules.download_ticks);
    arc(scene, at, 1.5f, 0.05f, 1, fade(color, 0.35f));
    if (core->work_left) arc(scene, at, 1.5f, 0.13f, done, color);
    disc(scene, at, 0.58f, INK);
    disc(scene, at, 0.52f, 0x252e40ff);
    for (int vane = 0; vane < 6; vane++) {
        float spin = core->work_left ? scene->time_s * 0.15f : 0;
        const struct pose pose = {at, heading((float)vane / 6 + spin), 1};
        limb(scene, &pose, (simctl_point){0.36f, 0}, (simctl_point){0.5f, 0}, 0.16f, color);
    }
    disc(scene, at, 0.3f, color);
    if (!core->work_left) return;
    halo(scene, at, 1.2f + 0.1f * wave(scene->time_s), fade(CORE_COLOR, 0.55f));
    disc(scene, at, 0.17f, 0xf0fcffff);
}

static void draw_patch(const struct scene *scene, simctl_point at)
{
    const struct pose pose = {at, heading(0.03f), 1};
    halo(scene, at, 1.5f, 0x000000e0);
    limb(scene, &pose, (simctl_point){-0.66f, 0}, (simctl_point){0.66f, 0}, 1.32f, 0x5c4c34ff);
    limb(scene, &pose, (simctl_point){-0.6f, 0}, (simctl_point){0.6f, 0}, 1.2f, 0x39424fff);
    for (int strap = -1; strap <= 1; strap += 2) {
        float y = 0.32f * (float)strap;
        limb(scene, &pose, (simctl_point){-0.78f, y}, (simctl_point){0.78f, y}, 0.2f, 0x566176ff);
        disc(scene, pose_point(&pose, -0.68f, y), 0.045f, INK);
        disc(scene, pose_point(&pose, 0.68f, y), 0.045f, INK);
    }
}

static void draw_breach(const struct scene *scene, const struct task *breach, uint32_t index)
{
    enum { TEETH = 11 };
    simctl_point at = spot_of(scene, breach->body);
    if (!in_view(scene, at, 2)) return;
    if (!breach->work_left) {
        draw_patch(scene, at);
        return;
    }
    halo(scene, at, 1.6f, fade(BREACH_COLOR, 0.7f));
    simctl_point rim[TEETH];
    for (uint32_t i = 0; i < TEETH; i++) {
        const struct pose pose = {at, heading((float)i / TEETH), 1};
        rim[i] = pose_point(&pose, (i % 2 ? 0.42f : 0.66f) + 0.2f * noise(index, i), 0);
    }
    for (uint32_t i = 0; i < TEETH; i++) {
        const simctl_point next = rim[(i + 1) % TEETH];
        const simctl_vertex wedge[] = {{at.x, at.y, 0x000000ff},
                                       {rim[i].x, rim[i].y, 0x3a0a04ff},
                                       {next.x, next.y, 0x3a0a04ff}};
        scene->canvas->triangles(scene->canvas, wedge, 3);
    }
    scene->canvas->polygon(scene->canvas, rim, TEETH, 0.06f, 0xff9a48ff);
    arc(scene, at, 1.1f, 0.1f, 1 - share_of(breach->work_left, scene->world->rules.seal_ticks),
        0xffe0a0ff);
}

void draw_devices(const struct scene *scene)
{
    const struct derelict *game = scene->game;
    const struct rules *rules = &scene->world->rules;
    const struct ship *ship = &scene->world->ship;
    bool is_way_out = objectives_complete(game, scene->world);
    arc(scene, point_of(ship->rooms[ship->airlock_room].hub), 1.48f, 0.08f, 1,
        fade(EXIT_COLOR, is_way_out ? 0.75f + 0.25f * wave(scene->time_s * 2) : 0.4f));
    for (uint32_t i = 0; i < ship->corridor_count; i++)
        draw_door(scene, &game->doors[i], &ship->corridors[i]);
    for (int32_t i = 0; i < MAX_FENCES; i++)
        if (!handle_is_null(game->fences[i].body)) draw_fence(scene, &game->fences[i]);
    for (int32_t i = 0; i < rules->sentries; i++) draw_sentry(scene, &game->sentries[i]);
    for (int32_t i = 0; i < rules->cores; i++) draw_core(scene, &game->cores[i]);
    for (int32_t i = 0; i < rules->breaches; i++)
        draw_breach(scene, &game->breaches[i], (uint32_t)i);
}
