/* What the mirror game takes, and what it writes down of each seat at each tick. */
#ifndef GAMES_MIRROR_H
#define GAMES_MIRROR_H

#include <stdbool.h>
#include <stdint.h>

enum mirror_key { KEY_FIRE = 1, KEY_USE = 2, KEY_JUMP = 4, KEY_DUCK = 16 };
enum mirror_gear { GEAR_REVERSE = -3, GEAR_LOW = 5, GEAR_HIGH = 9 };
enum mirror_tool { TOOL_SPADE, TOOL_AXE, TOOL_COUNT };

struct mirror_input {
    int8_t move_x; /* padding follows */
    uint16_t buttons;
    enum mirror_key keys;
    enum mirror_gear gear;
    enum mirror_tool tool;
    struct {
        float x, y;
    } aim;
    uint64_t token;
    uint8_t slots[3];
    bool crouch;
    unsigned mode : 3;
    signed lean : 4;
    char name[6];
    union {
        uint16_t both;
        uint8_t halves[2];
    };
};

struct mirror_sighting {
    struct mirror_input input; /* zeros past its size */
    uint32_t size;
    bool absent;
};

enum { MIRROR_BOT_MOVE = 77, MIRROR_BOT_BUTTONS = 5 };

#endif
