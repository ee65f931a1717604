/* The bot hunts the nearest enemy. As a person does, it holds its controls for a while. */
#include "bot.h"

enum { HOLD_TICKS = 8, CLOSE = 280, IN_RANGE = 750 };

static uint32_t nearest_enemy(const struct belt *game, uint32_t self)
{
    const struct scene *scene = &game->world->scene;
    const struct ships *ships = &game->ships;
    uint32_t best = NO_ROW;
    float nearest = 0;
    for (uint32_t row = 0; row < ships->body.table.count; row++) {
        if (fleet_of(scene, ships->pilot[row]) == fleet_of(scene, ships->pilot[self])) continue;
        float distance = vec_length(vec_sub(PLACE(&ships->body, row), PLACE(&ships->body, self)));
        if (best != NO_ROW && distance >= nearest) continue;
        nearest = distance;
        best = row;
    }
    return best;
}

static int8_t stick_axis(float value)
{
    return (int8_t)(real_clamp(value, -1, 1) * STICK_FULL);
}

struct belt_input bot_play(const struct belt *game, uint32_t seat, uint64_t random)
{
    const struct ships *ships = &game->ships;
    const struct bodies *body = &ships->body;
    uint32_t self = entity_row(&game->entities, game->pilots.ship[seat], KIND_SHIP);
    if (ships->is_human[self] && (game->tick + seat) % HOLD_TICKS != 0)
        return (struct belt_input){(int8_t)ships->move_x[self], (int8_t)ships->move_y[self],
                                   (int8_t)ships->aim_x[self], (int8_t)ships->aim_y[self],
                                   (uint8_t)ships->buttons[self]};
    struct dice dice = {random};
    struct vec move = vec_scale(dice_angle(&dice), 0.4f);
    struct vec aim = FACING(body, self);
    uint8_t buttons = BUTTON_FIRE;
    uint32_t enemy = nearest_enemy(game, self);
    if (enemy != NO_ROW) {
        float distance = vec_length(vec_sub(PLACE(body, enemy), PLACE(body, self)));
        aim = lead_target(PLACE(body, self), PLACE(body, enemy), VELOCITY(body, enemy));
        move = vec_add(move, distance < CLOSE ? vec_side(aim) : aim);
        if (distance > IN_RANGE) buttons = BUTTON_BOOST;
    }
    return (struct belt_input){stick_axis(move.x), stick_axis(move.y), stick_axis(aim.x),
                               stick_axis(aim.y), buttons};
}
