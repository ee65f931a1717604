#include "libretro/cores.h"

#include "libretro/installed.h"

enum { ROM_SIZE = 32768 };

const char *toy_core(const char *flags)
{
    write_text("game.toy", "Toy");
    return build_game("tests/games/toy_core.c",
                      format("-isystem /usr/include/libretro-common %s", flags));
}

void write_game_boy_rom(const char *path)
{
    /* A jump to the program, then as much of the header as emulators look for. */
    static const uint8_t entry[] = {0x00, 0xc3, 0x50, 0x01, 0xce, 0xed, 0x66, 0x66};
    static const uint8_t program[] = {
        0x3e, 0x10,       /* ld a, 0x10 */
        0xe0, 0x00,       /* ldh (joypad), a */
        0xf0, 0x00,       /* ldh a, (joypad) */
        0x21, 0x00, 0xc0, /* ld hl, 0xc000 */
        0x86,             /* add a, (hl) */
        0x77,             /* ld (hl), a */
        0x23,             /* inc hl */
        0x34,             /* inc (hl) */
        0xc3, 0x50, 0x01, /* jp 0x150 */
    };
    uint8_t rom[ROM_SIZE] = {0};
    memcpy(rom + 0x100, entry, sizeof entry);
    memcpy(rom + 0x150, program, sizeof program);
    write_file(path, rom, sizeof rom);
}

void write_snes_rom(const char *path)
{
    static const uint8_t program[] = {
        0xee, 0x00, 0x00, /* inc 0 */
        0xd0, 0xfb,       /* bne back to the start */
        0xee, 0x01, 0x00, /* inc 1 */
        0x80, 0xf6,       /* bra back to the start */
    };
    uint8_t rom[ROM_SIZE] = {0};
    memcpy(rom, program, sizeof program);
    rom[0x7fd5] = 0x20; /* LoROM */
    rom[0x7fd7] = 5;    /* 32 KiB */
    rom[0x7ffd] = 0x80; /* start at 0x8000 */
    write_file(path, rom, sizeof rom);
}

void require_core(const char *name)
{
    char path[PATH_MAX];
    struct retro_error error;
    if (!installed_core_find(name, path, &error)) cr_skip_test("%s", error.text);
}
