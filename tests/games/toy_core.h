/* What each byte of toy_core.c's RAM holds. */
#ifndef GAMES_TOY_CORE_H
#define GAMES_TOY_CORE_H

enum {
    TOY_FRAMES,
    TOY_BUTTONS_LOW,
    TOY_BUTTONS_HIGH,
    TOY_SECOND_START,
    TOY_RIGHT_STICK_Y,
    TOY_SPEED,
    TOY_TURBO,
    TOY_CONTENT,
    TOY_BOOTS,
    TOY_SAVE_FILE_SIZE,
    TOY_OUTPUTS,
    TOY_ELAPSED_MS,
    TOY_NOISE,
    TOY_RAM_SIZE
};

#endif
