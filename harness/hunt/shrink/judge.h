/* Runs inputs, and says whether they fail the way that the original did. */
#ifndef HUNT_SHRINK_JUDGE_H
#define HUNT_SHRINK_JUDGE_H

#include "hunt/shrink/failure.h"
#include "hunt/shrink/worker.h"

struct judge;

struct contestant {
    struct judge *judge;
    struct stage stage;
    struct worker worker;
};

/* It must not move. Zeroed, it may be freed. */
struct judge {
    const struct shrink_def *def;
    size_t count; /* of builds */
    struct contestant builds[2];
    struct worker asker;
    bool accepts_any;
    struct palette palette;
    struct failure wanted;
    struct comparison latest; /* its `run` is the latest run's, with one build too */
    struct problem trouble;   /* simctl's own, which ends the search */

    const struct tape *tape; /* on trial */
    size_t resume;
};

/* Finds the builds, reads the tape, and runs the recording to see what its failure is. One that
 * does not fail is VERDICT_UNUSABLE. */
bool judge_open(struct judge *judge, const struct shrink_def *def, struct tape *tape,
                struct problem *problem);
void judge_free(struct judge *judge);

/* Each returns whether the failure is the wanted one. */

/* From the first tick, in fresh processes, as `replay` or `compare` would run it. */
bool judge_afresh(struct judge *judge, const struct tape *tape);

/* From a snapshot, as in worker_try. */
bool judge_resumed(struct judge *judge, const struct tape *tape, size_t resume);

/* The rows of a tape that the latest failure needed. */
size_t judge_rows_used(const struct judge *judge);

/* Drops the snapshots, when the tape has changed in a way that they did not see. */
void judge_forget(struct judge *judge);

/* Could a player send this, in a match of so many? */
bool judge_accepts(struct judge *judge, uint32_t players, uint32_t cell);

/* Records a tape, or else a scenario, with one build, into a scratch file that is the caller's to
 * release. Returns whether that recording, and the run that made it, fail the wanted way. */
bool judge_record(struct judge *judge, uint32_t side, const struct tape *tape,
                  const struct scenario *scenario, struct kept_recording *made);

#endif
