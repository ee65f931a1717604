/* The real windows, under Xvfb. */
#include <signal.h>
#include <stdlib.h>

#include "viewer/desk.h"
#include "viewer/pictures.h"

#define SMALL "--size 320x240 --scale 1"

TestSuite(viewer_window, .init = desk_enter, .fini = desk_leave, .timeout = 1800);

/* Of the last state, once the whole recording has replayed. */
static const char *replayed(const char *file, const char *sim, const char *path)
{
    struct outcome dumped = simctl("dump %s --sim %s", file, sim);
    assert_verdict(dumped, "pass");
    return member(dumped, format("state.%s", path));
}

static long number(const char *text)
{
    char *end = NULL;
    long value = strtol(text, &end, 10);
    cr_assert(end > text, "%s is no number", text);
    return value;
}

static struct outcome quit(struct program program)
{
    program_do(program, "key Escape");
    return program_finish(program);
}

Test(viewer_window, what_is_played_is_recorded)
{
    const char *game = easel("'-DIN_DRAW=game->total++'");
    struct program play = program_start("play --sim %s --players 2 -o match.simrec " SMALL, game);
    program_do(play, "keydown d");
    await_ticks(play, 12);
    program_do(
        play, "keyup d key --delay 0 space F2 mousemove --window $W 50 50 click 3 click 3 click 3");
    await_ticks(play, 30);
    struct outcome played = quit(play);
    assert_verdict(played, "pass");
    assert_member(played, "marks", "1");
    cr_assert_gt(number(member(played, "sounds")), 0);
    cr_assert_gt(number(replayed("match.simrec", game, "walkers.0.x")), 0);
    cr_assert_str_eq(replayed("match.simrec", game, "walkers.0.presses"), "[1,3,0]");
    cr_assert_str_eq(replayed("match.simrec", game, "walkers.1.y"), member(played, "ticks"),
                     "the bot has the other seat");
    assert_contains(shell("simctl convert match.simrec -o text.jsonl && cat text.jsonl").out,
                    "the bug happened here");
}

Test(viewer_window, a_crash_in_play_keeps_the_window_and_the_recording)
{
    const char *game = easel("-DDIES_ON_SWAP");
    struct program play = program_start("play --sim %s -o match.simrec " SMALL, game);
    program_do(play, "key q");
    await_title(play, "crashed");
    await_file("match.simrec");
    struct outcome played = quit(play);
    assert_verdict(played, "crashed");
    struct outcome again = simctl("replay match.simrec --sim %s", game);
    assert_verdict(again, "crashed");
    assert_member(again, "tick", member(played, "tick"));

    struct program view = program_start("view match.simrec --sim %s " SMALL, game);
    await_title(view, format("tick %ld - paused - crashed", number(member(played, "tick")) - 1));
    assert_verdict(quit(view), "crashed");
}

Test(viewer_window, a_recording_outlasts_the_display)
{
    struct program play = program_start("play --sim %s -o match.simrec " SMALL, easel(""));
    await_ticks(play, 5);
    desk_collapse();
    await_file("match.simrec");
    assert_verdict(simctl("replay match.simrec --sim %s", easel("")), "pass");
}

Test(viewer_window, two_gamepads_take_over_from_a_recording)
{
    const char *game = easel("");
    record_easel("", 500);
    setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1", 1);
    setenv("LD_PRELOAD", build_game("tests/games/virtual_pads.c", "-D_GNU_SOURCE"), 1);
    struct program play = program_start(
        "play --from match.simrec --tick 300 --local 2 --sim %s -o more.simrec " SMALL, game);
    unsetenv("LD_PRELOAD");
    await_ticks(play, 60);
    kill(play.pid, SIGINT);
    assert_verdict(program_finish(play), "pass");
    cr_assert_str_eq(replayed("more.simrec", game, "walkers.0.y"), "300");
    cr_assert_gt(number(replayed("more.simrec", game, "walkers.0.x")), 0);
    cr_assert_lt(number(replayed("more.simrec", game, "walkers.1.x")), 0);
    cr_assert_str_eq(replayed("more.simrec", game, "walkers.1.presses"), "[1,0,0]");
}

Test(viewer_window, a_gamepad_that_is_pulled_out_holds_nothing_down)
{
    const char *game = easel("");
    setenv("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1", 1);
    setenv("LD_PRELOAD", build_game("tests/games/virtual_pads.c", "-D_GNU_SOURCE -DUNPLUGS"), 1);
    struct program play = program_start("play --local 2 --sim %s -o match.simrec " SMALL, game);
    unsetenv("LD_PRELOAD");
    await_ticks(play, 30);
    write_text("unplug", "");
    await_file("unplugged");
    long tick = await_ticks(play, 30);
    await_ticks(play, 10);
    assert_verdict(quit(play), "pass");
    const char *x = replayed("match.simrec", game, "walkers.0.x");
    cr_assert_gt(number(x), 0);
    assert_member(simctl("dump match.simrec --sim %s --tick %ld", game, tick), "state.walkers.0.x",
                  x);
}

static struct program join(struct program host, const char *game, const char *flags)
{
    const char *address = strstr(program_errors(host), "127.0.0.1:");
    cr_assert(address);
    return program_start("play --join=%.*s --sim %s %s " SMALL, (int)strcspn(address, "\n"),
                         address, game, flags);
}

Test(viewer_window, a_guest_with_another_game_is_turned_away)
{
    struct program host =
        program_start("play --host --listen 127.0.0.1:0 --sim %s " SMALL, easel(""));
    await_title(host, "waiting");
    const char *address = strstr(program_errors(host), "127.0.0.1:");
    cr_assert(address);
    address = format("%.*s", (int)strcspn(address, "\n"), address);
    struct outcome guest = simctl("play --sim derelict --join %s -o guest.simrec", address);
    quit(host);
    assert_unusable(guest, "could not join");
    assert_member(guest, "next", format("simctl play --sim derelict --host --listen %s", address));
    cr_assert_neq(shell("ls guest.simrec").status, 0);
}

Test(viewer_window, two_windows_play_each_other_over_a_bad_link)
{
    const char *game = easel("");
    struct program host = program_start("play --host --listen 127.0.0.1:0 --sim %s --players 3 "
                                        "--seed 9 --latency 40 --loss 5 -o host.simrec " SMALL,
                                        game);
    await_title(host, "waiting");
    struct program guest = join(host, game, "--latency 40 -o guest.simrec");
    await_title(guest, "playing");
    program_do(host, "key e");
    program_do(guest, "key space q");
    await_ticks(guest, 60);
    struct outcome left = quit(guest);
    await_ticks(host, 20);
    struct outcome stayed = quit(host);
    assert_verdict(left, "pass");
    assert_verdict(stayed, "pass");
    assert_member(left, "seed", "9");
    cr_assert_gt(number(member(left, "hashes_compared")), 0);
    for (int i = 0; i < 2; i++) {
        const char *file = i ? "guest.simrec" : "host.simrec";
        cr_assert_str_eq(replayed(file, game, "walkers.0.presses"), "[0,1,0]");
        cr_assert_str_eq(replayed(file, game, "walkers.1.presses"), "[1,0,1]");
        cr_assert_gt(number(replayed(file, game, "walkers.2.y")), 0, "a bot has the free seat");
    }
    assert_verdict(simctl("compare host.simrec guest.simrec --sim %s", game), "pass");
}

Test(viewer_window, peers_that_drift_apart_say_so)
{
    struct program host = program_start(
        "play --host --listen 127.0.0.1:0 --protocol lockstep --sim %s -o host.simrec " SMALL,
        easel(""));
    struct program guest = join(host, easel("-DDRIFTS_AT=10"), "-o guest.simrec");
    await_title(guest, "diverged");
    assert_verdict(quit(guest), "diverged");
    quit(host);
    struct outcome compared = simctl("compare host.simrec guest.simrec --sim %s", easel(""));
    assert_member(compared, "tick", "10");
}

/* The host is slow to hear, and so confirms several ticks at a time. */
Test(viewer_window, a_host_that_stops_at_its_last_tick_is_no_desync)
{
    const char *game = easel("");
    struct program host = program_start(
        "play --host --listen 127.0.0.1:0 --ticks 90 --sim %s -o host.simrec " SMALL, game);
    struct program guest = join(host, game, "--latency 150 --jitter 150 --loss 50 -o guest.simrec");
    assert_member(program_finish(host), "ticks", "90");
    await_ticks(guest, 30);
    assert_verdict(quit(guest), "pass");
}

static void go(struct program view, const char *words, long tick)
{
    program_do(view, "%s", words);
    await_title(view, format("tick %ld - paused", tick));
}

static const char *save(struct program view, const char *path)
{
    program_do(view, "key s");
    await_file(path);
    return path;
}

Test(viewer_window, the_picture_is_the_same_by_playing_seeking_and_stepping_back)
{
    assert_verdict(simctl("record --sim derelict --players 4 --ticks 900 -o match.simrec"), "pass");
    struct program view = program_start("view match.simrec --tick 0 --bare " SMALL);
    go(view, "key Up Up Up Up Up Up space", 900);
    const char *played = save(view, "tick-900.png");
    go(view, "key Left Left Left", 897);
    const char *stepped = save(view, "tick-897.png");
    go(view, "key Home", 0);
    go(view, "key End", 900);
    cr_assert(same_files(played, save(view, "tick-900-2.png")));
    go(view, "key Home g 8 9 7 Return b", 897);
    cr_assert(same_files(stepped, save(view, "tick-897-2.png")));
    cr_assert_not(same_files(played, stepped));
    assert_verdict(quit(view), "pass");
}

Test(viewer_window, the_mouse_seeks_pans_and_zooms_in_a_window_that_is_resized)
{
    record_easel("", 600);
    struct program view =
        program_start("view match.simrec --sim %s --tick 0 " SMALL, easel("-DDRIFTS_AT=444"));
    await_title(view, "diverged");
    go(view, "windowmove $W 0 0 windowsize --sync $W 632 400 key d", 444);
    go(view, "mousemove 116 336 click 1", 100);
    go(view, "mousemove 116 336 mousedown 1 mousemove 416 200", 400);
    go(view, "mouseup 1 key b", 400);

    /* The yellow square is 63 wide, and a little below the view. */
    go(view, "mousemove 316 350 mousedown 1 mousemove 316 100 mouseup 1 key Right", 401);
    struct image panned = read_png(save(view, "tick-401.png"));
    cr_assert(panned.width == 632 && panned.height == 400);
    cr_assert_eq(color_at(panned, 20, 20), 401);
    uint32_t area = count_color(panned, 0xffff00, 0, 0, 632, 400);
    cr_assert_eq(color_at(panned, 316, 170), 0xffff00);
    go(view, "mousemove 316 170 click 4 key Right", 402);
    cr_assert_gt(count_color(read_png(save(view, "tick-402.png")), 0xffff00, 0, 0, 632, 400), area);

    go(view, "key question Right", 403);
    cr_assert_neq(color_at(read_png(save(view, "tick-403.png")), 20, 20), 403, "the keys cover it");
    program_do(view, "key q");
    struct outcome seen = program_finish(view);
    assert_verdict(seen, "diverged");
    assert_member(seen, "sounds", "0");
}

Test(viewer_window, the_desktops_scale_enlarges_it_as_far_as_the_display_goes)
{
    record_easel("", 600);
    shell("xprop -root -f RESOURCE_MANAGER 8s -set RESOURCE_MANAGER 'Xft.dpi: 192'");
    struct program view = program_start("view match.simrec --sim %s --tick 5", easel(""));
    /* The timeline is 418 units long, from 16 on, and 64 above the bottom. */
    go(view, "mousemove 450 472 click 1 key b", 300);
    struct image picture = read_png(save(view, "tick-300.png"));
    cr_assert(picture.width == 900 && picture.height == 600);
    cr_assert_eq(count_color(picture, 300, 0, 0, 100, 100), 80 * 80);
    assert_verdict(quit(view), "pass");
}

/* Of what SDL's disk driver has written: how many frames are not silent, and how many follow. */
static size_t count_sound(size_t *silence_after)
{
    struct buffer file = read_file("sound.raw");
    size_t loud = 0;
    *silence_after = 0;
    for (size_t at = 0; at + 2 * sizeof(float) <= file.size; at += 2 * sizeof(float)) {
        float left = 0;
        memcpy(&left, file.data + at, sizeof left);
        loud += left != 0;
        *silence_after = left != 0 ? 0 : *silence_after + 1;
    }
    return loud;
}

/* Its only beep is at tick 10, and lasts 4,800 frames. */
Test(viewer_window, a_sound_reaches_the_device_once_however_often_its_tick_is_passed)
{
    size_t silence = 0;
    record_easel("", 15);
    setenv("SDL_AUDIODRIVER", "disk", 1);
    setenv("SDL_DISKAUDIOFILE", "sound.raw", 1);
    struct program view = program_start("view match.simrec --sim %s --tick 0 " SMALL, easel(""));
    for (int pass = 0; pass < 3; pass++) {
        go(view, "key space", 15);
        go(view, "key Left Left Left Left Left Left Right Right", 11);
        go(view, "key Home", 0);
    }
    for (; silence < 10000; count_sound(&silence)) await_title(view, "paused");
    assert_member(quit(view), "sounds", "1");
    cr_assert_float_eq((double)count_sound(&silence), 4800, 50);
}

Test(viewer_window, a_recording_is_named_after_the_game_and_not_its_module)
{
    shell("cp %s game.so", easel(""));
    struct outcome played = simctl("play --sim game.so --ticks 5 " SMALL);
    assert_verdict(played, "pass");
    assert_contains(member(played, "file"), format("%s-", member(played, "game")));
    assert_verdict(simctl("replay %s --sim game.so", member(played, "file")), "pass");
}
