#include "cli/commands.h"
#include "cli/netsim.h"
#include "cli/window_commands.h"

static const struct flag flags[] = {
    {"--output", "FILE", "where the recording goes (default: GAME-DATE-TIME.simrec)", false},
    {"--seat", "N", "the seat to play in, or the first of them (default 0)", false},
    {"--local", "N", "how many play here, on a split screen with a gamepad each", false},
    {"--from", "FILE", "take over from this recording", false},
    {"--tick", "N", "with --from: after this tick (default: its last)", false},
    {"--ticks", "N", "end the match after so many (default: when the window is closed)", false},
    {"--host", NULL, "let others join over the network", false},
    {"--listen", "ADDR", "with --host: where, as HOST:PORT (default 0.0.0.0:7470)", false},
    {"--peers", "N", "with --host: start once so many are in, the host included (default 2)",
     false},
    {"--protocol", "P", "with --host: rollback (the default) or lockstep", false},
    {"--join", "[ADDR]", "join the host at ADDR, or the first one found on the local network",
     false},
    {"--port", "N", "the port, where no address gives one (default 7470)", false},
    {0}};

const struct command play_command = {
    .name = "play",
    .summary = "play a game in a window, and record it",
    .usage = "[SCENARIO] [FLAGS]\n"
             "--from FILE [--tick N] [FLAGS]\n"
             "--host [SCENARIO] [FLAGS]\n"
             "--join [ADDR] --sim S [FLAGS]",
    .details =
        "Play with keyboard, mouse or gamepad, with bots in the other seats. The match lasts "
        "until\n"
        "the window is closed, or for --ticks. F1 lists the controls, which come from the names\n"
        "of the input's fields and from \"bindings\" in simctl.json. F2 marks a bug.",
    .examples = "simctl play --sim derelict\n"
                "simctl play --sim derelict --local 2 -o couch.simrec\n"
                "simctl play --from match.simrec --tick 3400\n"
                "simctl play --sim derelict --host --latency 60 --loss 2\n"
                "simctl play --sim derelict --join",
    .operand = "a scenario",
    .most_operands = 1,
    .flags = {flags, window_flags, match_flags, game_flags, link_flags},
    .run = run_play,
};
