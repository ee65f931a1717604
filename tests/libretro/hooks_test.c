/* The adapter through the hooks of sim.h, in orders that record and replay do not use. */
#include <dlfcn.h>
#include <libretro.h>
#include <stdlib.h>

#include "base/hash.h"
#include "games/toy_core.h"
#include "libretro/adapter.h"
#include "libretro/cores.h"

SUITE(libretro_hooks);

struct player {
    simctl_match match; /* first, so that the fail hook can find the rest */
    const simctl_sim_def *def;
    const char *failure;
    struct libretro_pad pads[2];
    uint8_t state[64];
};

struct ram {
    simctl_visitor visitor;
    uint8_t first_bytes[TOY_RAM_SIZE];
    size_t size, regions;
    uint64_t hash;
};

static void note_failure(const simctl_match *match, const char *message)
{
    ((struct player *)match)->failure = format("%s", message);
}

static void enter_region(simctl_visitor *visitor, const char *name, int64_t id)
{
    ((struct ram *)visitor)->regions++;
}

static void leave_region(simctl_visitor *visitor)
{
}

static void take_bytes(simctl_visitor *visitor, const char *name, uint32_t type, const void *values,
                       size_t count)
{
    struct ram *ram = (struct ram *)visitor;
    if (ram->size + count <= TOY_RAM_SIZE) memcpy(ram->first_bytes + ram->size, values, count);
    ram->size += count;
    ram->hash = hash_bytes_seeded(values, count, ram->hash);
}

static struct ram read_ram(struct player *player)
{
    struct ram ram = {.visitor = {enter_region, NULL, leave_region, take_bytes}};
    player->def->describe(&player->match, player->state, &ram.visitor);
    return ram;
}

static unsigned toy_byte(struct player *player, int index)
{
    struct ram ram = read_ram(player);
    return ram.first_bytes[index];
}

/* The content comes without a path, as when a recording embeds it. */
static void start(struct player *player, const char *core, const char *content)
{
    char error[MESSAGE_SIZE];
    struct buffer bytes = read_file(content);
    *player = (struct player){.def = libretro_sim(core, error, sizeof error)};
    cr_assert(player->def, "%s", error);
    player->match = (simctl_match){.players = 2,
                                   .params = "{}",
                                   .content = bytes.data,
                                   .content_size = bytes.size,
                                   .fail = note_failure};
    player->def->open(&player->match);
    cr_assert_null(player->failure, "%s", player->failure);
    player->def->init(&player->match, player->state);
}

static void finish(struct player *player)
{
    player->def->release(&player->match, player->state);
    player->def->close(&player->match);
}

static void step(struct player *player)
{
    const simctl_input inputs[] = {{&player->pads[0], sizeof *player->pads},
                                   {&player->pads[1], sizeof *player->pads}};
    player->def->tick(&player->match, player->state, inputs);
}

/* Returns a hash of every state on the way, the first included. */
static uint64_t play(struct player *player, int ticks)
{
    uint64_t hash = read_ram(player).hash;
    for (int tick = 0; tick < ticks; tick++) {
        player->pads[0] = (struct libretro_pad){.start = tick % 20 < 4, .a = tick % 7 < 3};
        step(player);
        hash = hash * 31 + read_ram(player).hash;
    }
    return hash;
}

static void restart(struct player *player)
{
    player->def->release(&player->match, player->state);
    player->def->init(&player->match, player->state);
    cr_assert_null(player->failure, "%s", player->failure);
}

/* Real cores do not free all that they allocate. The toy core's tests cover the adapter's memory.
 */
static void ignore_leaks(void)
{
    void (*disable)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "__lsan_disable");
    if (disable) disable();
}

static void expect_repeatable(const char *core, const char *content)
{
    struct player player;
    start(&player, core, content);
    uint64_t first_state = read_ram(&player).hash;
    uint64_t opening = play(&player, 40);
    cr_assert_neq(read_ram(&player).hash, first_state);
    uint64_t ending = play(&player, 40);

    restart(&player);
    cr_assert_eq(play(&player, 40), opening, "the second match differs");
    size_t size = player.def->save(&player.match, player.state, NULL, 0);
    cr_assert_gt(size, 0);
    void *snapshot = malloc(size);
    cr_assert_eq(player.def->save(&player.match, player.state, snapshot, size), size);
    cr_assert_eq(play(&player, 40), ending, "saving changed the state");
    player.def->load(&player.match, player.state, snapshot, size);
    cr_assert_eq(play(&player, 40), ending, "a rollback differs");
    restart(&player);
    player.def->load(&player.match, player.state, snapshot, size);
    cr_assert_eq(play(&player, 40), ending, "a late joiner differs");
    free(snapshot);
    finish(&player);
}

Test(libretro_hooks, the_toy_core_repeats_itself)
{
    expect_repeatable(toy_core(""), "game.toy");
}

Test(libretro_hooks, so_does_a_core_that_cannot_be_unloaded)
{
    expect_repeatable(toy_core("-Wl,-z,nodelete"), "game.toy");
}

Test(libretro_hooks, nestopia_repeats_itself)
{
    ignore_leaks();
    expect_repeatable("nestopia", NES_GAME);
}

Test(libretro_hooks, gambatte_repeats_itself)
{
    ignore_leaks();
    require_core("gambatte");
    write_game_boy_rom("game.gb");
    expect_repeatable("gambatte", "game.gb");
}

Test(libretro_hooks, mgba_repeats_itself)
{
    ignore_leaks();
    require_core("mgba");
    write_game_boy_rom("game.gb");
    expect_repeatable("mgba", "game.gb");
}

/* Saving moves this core on to a point where it can stop, so its rollbacks are not exact. */
Test(libretro_hooks, bsnes_repeats_a_match)
{
    ignore_leaks();
    require_core("bsnes-mercury");
    write_snes_rom("game.sfc");
    struct player player;
    start(&player, "bsnes-mercury", "game.sfc");
    uint64_t first_match = play(&player, 20);
    cr_assert_neq(play(&player, 20), first_match);
    restart(&player);
    cr_assert_eq(play(&player, 20), first_match);
    finish(&player);
}

Test(libretro_hooks, each_control_reaches_the_core)
{
    static const struct libretro_pad pads[] = {
        [RETRO_DEVICE_ID_JOYPAD_B] = {.b = true},
        [RETRO_DEVICE_ID_JOYPAD_Y] = {.y = true},
        [RETRO_DEVICE_ID_JOYPAD_SELECT] = {.select = true},
        [RETRO_DEVICE_ID_JOYPAD_START] = {.start = true},
        [RETRO_DEVICE_ID_JOYPAD_UP] = {.up = true},
        [RETRO_DEVICE_ID_JOYPAD_DOWN] = {.down = true},
        [RETRO_DEVICE_ID_JOYPAD_LEFT] = {.left = true},
        [RETRO_DEVICE_ID_JOYPAD_RIGHT] = {.right = true},
        [RETRO_DEVICE_ID_JOYPAD_A] = {.a = true},
        [RETRO_DEVICE_ID_JOYPAD_X] = {.x = true},
        [RETRO_DEVICE_ID_JOYPAD_L] = {.l = true},
        [RETRO_DEVICE_ID_JOYPAD_R] = {.r = true},
        [RETRO_DEVICE_ID_JOYPAD_L2] = {.l2 = true},
        [RETRO_DEVICE_ID_JOYPAD_R2] = {.r2 = true},
        [RETRO_DEVICE_ID_JOYPAD_L3] = {.l3 = true},
        [RETRO_DEVICE_ID_JOYPAD_R3] = {.r3 = true},
    };
    struct player player;
    start(&player, toy_core(""), "game.toy");
    for (unsigned id = 0; id < sizeof pads / sizeof *pads; id++) {
        player.pads[0] = pads[id];
        player.pads[0].right_stick.y = (int16_t)(id + 1);
        player.pads[1].start = id % 2;
        step(&player);
        cr_assert_eq(toy_byte(&player, TOY_BUTTONS_LOW) | toy_byte(&player, TOY_BUTTONS_HIGH) << 8,
                     1U << id);
        cr_assert_eq(toy_byte(&player, TOY_RIGHT_STICK_Y), id + 1);
        cr_assert_eq(toy_byte(&player, TOY_SECOND_START), id % 2);
    }
    finish(&player);
}

Test(libretro_hooks, the_core_sets_the_pace_and_makes_no_sound)
{
    struct player player;
    start(&player, toy_core(""), "game.toy");
    play(&player, 3);
    cr_assert_eq(player.match.tick_rate, 50);
    cr_assert_str_eq(player.match.identity, "Toy Core (Test) 1.5");
    cr_assert_eq(toy_byte(&player, TOY_ELAPSED_MS), 60);
    cr_assert_eq(toy_byte(&player, TOY_OUTPUTS), 1, "video is wanted, and audio is not");
    finish(&player);
}

Test(libretro_hooks, opposite_directions_are_not_accepted)
{
    char error[MESSAGE_SIZE];
    const simctl_sim_def *def = libretro_sim(toy_core(""), error, sizeof error);
    const struct libretro_pad pads[] = {
        {.up = true, .left = true}, {.up = true, .down = true}, {.left = true, .right = true}};
    cr_assert(def->accepts(NULL, &pads[0], sizeof *pads));
    cr_assert_not(def->accepts(NULL, &pads[1], sizeof *pads));
    cr_assert_not(def->accepts(NULL, &pads[2], sizeof *pads));
}

Test(libretro_hooks, content_with_no_path_is_written_out_and_removed)
{
    cr_assert_eq(shell("mkdir temporary").status, 0);
    const char *core = toy_core("-DNEEDS_PATH");
    setenv("TMPDIR", "temporary", 1);
    struct player player;
    start(&player, core, "game.toy");
    cr_assert_eq(toy_byte(&player, TOY_CONTENT), 'T');
    cr_assert_eq(toy_byte(&player, TOY_SAVE_FILE_SIZE), 1);
    assert_contains(shell("ls temporary/*").out, "toy.sav");
    finish(&player);
    cr_assert_str_empty(shell("ls temporary").out);
}

Test(libretro_hooks, a_memory_map_gives_its_ram_once_and_not_its_rom)
{
    struct player player;
    start(&player, toy_core("-DMAPPED_RAM"), "game.toy");
    struct ram ram = read_ram(&player);
    cr_assert_eq(ram.regions, 2);
    cr_assert_eq(ram.size, TOY_RAM_SIZE);
    cr_assert_eq(ram.first_bytes[TOY_CONTENT], 'T');
    finish(&player);
}

Test(libretro_hooks, a_partial_save_state_is_no_snapshot)
{
    struct player player;
    start(&player, toy_core("-DPARTIAL_SAVE_STATES"), "game.toy");
    cr_assert_eq(player.def->save(&player.match, player.state, NULL, 0), 0);
    finish(&player);
}

Test(libretro_hooks, a_save_state_that_the_core_refuses_is_a_failure)
{
    struct player player;
    start(&player, toy_core(""), "game.toy");
    player.def->load(&player.match, player.state, "x", 1);
    cr_assert_str_eq(player.failure, "the core refused a save state");
    finish(&player);
}

Test(libretro_hooks, an_installed_name_is_never_a_path)
{
    char error[MESSAGE_SIZE];
    const char *core = toy_core("");
    cr_assert_eq(shell("cp '%s' local.so", core).status, 0);
    const char *const names[] = {core, "local.so", "./local.so", "../libretro/nestopia", "*", ""};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        cr_assert_null(libretro_installed_sim(names[i], error, sizeof error), "%s", names[i]);
        assert_contains(error, "no libretro core named");
    }
    cr_assert_str_eq(libretro_sim("local.so", error, sizeof error)->name, "libretro:toy-core-test");
}
