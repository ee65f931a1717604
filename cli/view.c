#include "cli/commands.h"
#include "cli/options.h"
#include "cli/window_commands.h"

const struct flag window_flags[] = {
    {"--size", "WxH", "of the window or the screenshot (default 1280x720)", false},
    {"--scale", "N", "pixels to a screen unit, from 1 to 4 (default: the display's)", false},
    {"--mute", NULL, "play no sounds", false},
    {0}};

static const struct flag flags[] = {
    {"--tick", "N", "open at this tick, paused", false},
    {"--seat", "N", "whose view to show, or `none` for an onlooker's (default 0)", false},
    {"--field", "PATH", "show this field in the inspector, and plot it", false},
    {"--search", "TEXT", "list only the fields whose paths hold this", false},
    {"--screenshot", "OUT.png", "write the picture to a file, and open no window", false},
    {"--bare", NULL, "show the game alone, with no timeline or inspector", false},
    {0}};

const struct command view_command = {
    .name = "view",
    .summary = "watch a recording, seek in it, and inspect its state",
    .usage = "FILE [FLAGS]\n"
             "FILE --sim A --sim B [FLAGS]\n"
             "FILE FILE [FLAGS]",
    .details =
        "Plays a recording in a window; press ? there for the keys. Meanwhile it is replayed\n"
        "from its first tick, which gives the verdict. Two builds or two recordings play side\n"
        "by side, and open at the first tick at which they differ.",
    .examples = "simctl view match.simrec\n"
                "simctl view match.simrec --sim old.so --sim new.so\n"
                "simctl view match.simrec --tick 600 --screenshot tick600.png",
    .operand = "a recording",
    .least_operands = 1,
    .most_operands = 2,
    .flags = {flags, window_flags, builds_flags},
    .run = run_view,
};
