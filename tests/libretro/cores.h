/* The cores and games that the libretro tests run. */
#ifndef LIBRETRO_CORES_H
#define LIBRETRO_CORES_H

#include "support/support.h"

#define NES_GAME "/usr/share/nes/efp.nes"

/* Builds tests/games/toy_core.c, writes game.toy for it, and returns the core's path. */
const char *toy_core(const char *flags);

/* Each of these writes a tiny program that keeps changing its RAM. The Game Boy's adds the pad in.
 */
void write_game_boy_rom(const char *path);
void write_snes_rom(const char *path);

/* Skips the test unless the core is installed. */
void require_core(const char *name);

#endif
