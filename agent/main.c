/* The agent: the library that a game's recorder loads when simctl has started the game. */
#include <stdio.h>

#include "hunt/bisect/pass.h"
#include "hunt/check/trial.h"
#include "profile/lap.h"
#include "run/program/exchange.h"
#include "run/program/inside.h"

static void work(struct parcel *parcel, struct inside *inside)
{
    void *root = parcel_root(parcel);
    if (parcel->kind == ERRAND_TRIAL)
        trial_unpack_and_play(root, inside, &parcel->watch);
    else if (parcel->kind == ERRAND_TRACE)
        pass_unpack_and_run(root, inside, &parcel->watch);
    else if (parcel->kind == ERRAND_PROFILE)
        lap_run_inside(root, inside, &parcel->watch);
    else
        exchange_serve(root, inside, &parcel->watch);
}

driver_entry simctl_driver;

const struct driver *simctl_driver(uint32_t abi)
{
    /* The game's recorder keeps nothing from one match to the next. */
    static const struct driver *driver;
    if (driver) return driver;
    struct parcel *parcel = parcel_take();
    if (!parcel) fputs("simctl: this process was not started by this simctl\n", stderr);
    if (parcel && abi > DRIVER_ABI) {
        problem_set(&parcel->watch.result.problem, VERDICT_UNUSABLE,
                    "the game's recorder is newer than this simctl can drive; update simctl");
        parcel_finish(parcel);
    }
    return driver = parcel ? inside_open(parcel, work) : NULL;
}
