#include "profile/stopwatch.h"

#include <stdio.h>
#include <stdlib.h>

static const char source[] = "tests/games/stopwatch.c";

const char *stopwatch(int percent)
{
    return build_game(source, format("-pthread -DPERCENT=%d", percent));
}

void record_stopwatch(int ticks)
{
    assert_verdict(simctl("record --sim %s --ticks %d -o a.simrec", stopwatch(100), ticks), "pass");
}

struct outcome profile_stopwatch(const char *quirk, const char *flags)
{
    return profile_build(stopwatch(100), quirk, flags);
}

struct outcome profile_build(const char *game, const char *quirk, const char *flags)
{
    const char *options = getenv("ASAN_OPTIONS");
    remove("runs");
    setenv("LD_PRELOAD", build_game(source, "-DCLOCK"), 1);
    setenv("ASAN_OPTIONS", format("%s:verify_asan_link_order=0", options ? options : ""), 1);
    setenv("QUIRK", quirk, 1);
    struct outcome outcome = simctl("profile a.simrec --sim %s %s", game, flags);
    unsetenv("LD_PRELOAD");
    unsetenv("QUIRK");
    return outcome;
}
