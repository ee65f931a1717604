/* One game for each kind of fault, and its twin without it. */
#include <inttypes.h>

#include "check/checking.h"

SUITE(check_zoo);

struct specimen {
    const char *source, *flags;
    const char *kind, *subject;
    const char *tick;   /* NULL where it depends on the seed or the pass */
    const char *marker; /* of the line that is named; NULL for no claim */
};

static void expect_found(const struct specimen *specimen, const char *compiler, const char *flags,
                         uint64_t seed, uint64_t ticks)
{
    const char *game =
        build_game_with(compiler, specimen->source, format("%s %s", specimen->flags, flags));
    struct outcome outcome =
        simctl("check --sim %s --seed %" PRIu64 " --ticks %" PRIu64, game, seed, ticks);
    assert_verdict(outcome, "findings");
    assert_member(outcome, "findings.0.kind", specimen->kind);
    assert_contains(member(outcome, "findings.0.subject"), specimen->subject);
    assert_member(outcome, "findings.1", "(none)");
    assert_member(outcome, "tick", member(outcome, "findings.0.tick"));
    cr_assert_gt(strlen(member(outcome, "findings.0.fix")), 20);
    if (specimen->tick) assert_member(outcome, "findings.0.tick", specimen->tick);
    if (specimen->marker) assert_placed(outcome, 0, specimen->source, specimen->marker);
}

static void expect_passes(const char *game, uint64_t ticks)
{
    for (uint64_t seed = 1; seed <= soak_count(1, 20); seed++) {
        struct outcome outcome =
            simctl("check --sim %s --seed %" PRIu64 " --ticks %" PRIu64, game, seed, ticks);
        assert_findings(outcome, "");
        assert_member(outcome, "ticks", format("%" PRIu64, ticks));
        cr_assert_geq(cJSON_GetArraySize(cJSON_GetObjectItem(outcome.json, "passes")), 15);
    }
}

static void expect_kind(struct specimen specimen)
{
    uint64_t ticks = soak_count(130, 1000);
    for (uint64_t seed = 1; seed <= soak_count(1, 20); seed++)
        expect_found(&specimen, "gcc", "", seed, ticks);
    if (soak_count(0, 1)) {
        expect_found(&specimen, "gcc", "-O0", 1, ticks);
        expect_found(&specimen, "clang", "-O0", 1, ticks);
        /* At -O2 clang may give an unset value whatever it likes. */
        if (strcmp(specimen.kind, "uninitialised") != 0)
            expect_found(&specimen, "clang", "", 1, ticks);
    }
    if (!*specimen.flags) expect_passes(build_game(specimen.source, "-DFIXED"), ticks);
}

#define ZOO(name, ...)                                                            \
    Test(check_zoo, name)                                                         \
    {                                                                             \
        expect_kind((struct specimen){"tests/zoo/" #name ".c", "", __VA_ARGS__}); \
    }

#define OWN(test, name, ...)                                                   \
    Test(check_zoo, test)                                                      \
    {                                                                          \
        expect_kind((struct specimen){"tests/games/" name ".c", __VA_ARGS__}); \
    }

/* clang-format off */
ZOO(static_cooldown, "hidden-state", "cooldown", NULL, "FAULT")
ZOO(stale_cache, "incomplete-snapshot", "travelled", NULL, "saved.travelled +=")
ZOO(uninit_spawn, "uninitialised", "units[5].morale", "120", "FAULT")
ZOO(address_order, "address", "gold", NULL, "first->gold++")
ZOO(libc_rand, "impure-call", "rand", "50", "FAULT")
ZOO(wall_clock, "impure-call", "time", "120", "FAULT")
ZOO(local_seat, "seat", "rng", "30", "FAULT")
ZOO(draw_rng, "presentation", "rng", "90", "FAULT")
ZOO(world_write, "world-write", "rubble", "10", "FAULT")

OWN(rounding_mode, "fp_mode", "", "fp-mode", "fesetround", "40", "FAULT")
OWN(denormal_mode, "fp_mode", "-DFLUSH", "fp-mode", "change_mode", "40", "/* FLUSH")
OWN(save_mutates, "save_mutates", "", "save-mutates", "armour", "30", "FAULT")
OWN(saved_bytes_mutate, "save_mutates", "-DSAVED", "save-mutates", "saved", "31", NULL)
OWN(race, "race", "", "race", "pressure", NULL, "FAULT")
OWN(core_count, "race", "-DCORES", "race", "pressure", "25", "/* CORES")
OWN(decimal_comma, "locale", "", "locale", "speed", "60", "FAULT")
OWN(unexplained, "unexplained", "", "unexplained", "luck", "70", "FAULT")
/* clang-format on */

Test(check_zoo, innocent_passes)
{
    expect_passes(build_game("tests/zoo/innocent.c", ""), soak_count(130, 1000));
}

Test(check_zoo, derelict_passes)
{
    expect_passes("derelict", soak_count(40, 1000));
}

Test(check_zoo, the_nes_game_passes)
{
    expect_passes("libretro:nestopia --content /usr/share/nes/efp.nes", soak_count(12, 300));
}
