/* Searches a game's inputs for bugs, and leaves a small recording of each in a folder. */
#ifndef EXPLORE_EXPLORE_H
#define EXPLORE_EXPLORE_H

#include <limits.h>

#include "run/child.h"
#include "run/stage.h"

enum { MOST_BUGS = 64, MOST_JOBS = 256, DEFAULT_SEATS = 8 };

enum bug_kind { BUG_CRASH, BUG_HANG, BUG_INVARIANT, BUG_DESYNC, BUG_KIND_COUNT };

/* The command that shows a bug. */
enum witness { WITNESS_REPLAY, WITNESS_CHECK, WITNESS_COMPARE };

const char *bug_kind_name(enum bug_kind kind);
const char *witness_name(enum witness witness);

struct bug {
    enum bug_kind kind;
    enum witness witness;
    uint32_t side; /* the build that shows it, for `replay` and `check` */
    uint64_t tick;
    char subject[PATH_SIZE]; /* a source line, a rule, a field or a variable */
    char message[MESSAGE_SIZE];
    char file[PATH_MAX];
    bool is_old;             /* an earlier run left it in the folder, and it still fails */
    uint64_t found_at_tick;  /* of the match, before it was shrunk */
    uint64_t ticks_explored; /* when it was found */

    uint64_t key;                     /* equal for duplicates */
    uint64_t functions[DEATH_FRAMES]; /* of a hang's stack, hashed, innermost first */
};

enum ending_of_search {
    ENDED_BY_TICKS,
    ENDED_BY_TIME,
    ENDED_BY_FIRST,
    ENDED_BY_USER,
    ENDED_BY_DEATHS
};

/* It holds no pointers. It is too large for a small stack. */
struct exploration {
    struct run run; /* the verdict, notes and skips; `result.ticks` were explored by this run */
    uint64_t match_seed;
    uint32_t players, jobs;
    uint64_t earlier_ticks, ticks_rolled_back, ticks_compared;
    uint64_t states, coverage;
    uint64_t repeats;   /* deaths that were duplicates */
    uint64_t thinnings; /* the times that memory was full */
    bool resumed;
    enum ending_of_search ending;
    uint32_t bug_count;
    struct bug bugs[MOST_BUGS];
};

struct explore_def {
    const char *sims[2]; /* as --sim takes them; the second may be NULL */
    /* The match. Where it does not say, the folder's earlier search does, then the first of the
     * corpus, and then it has `seed`, and as many seats as the game takes, up to DEFAULT_SEATS. */
    const char *content, *params;
    uint32_t players;
    uint64_t seed;
    const char *const *corpus; /* recordings, or folders of them; it ends with NULL */
    const char *folder;

    uint64_t ticks; /* 0 for no limit */
    double time_s;  /* 0 for no limit */
    double timeout_s;
    uint32_t jobs; /* 0 for one a core */
    size_t memory_size;
    bool stops_at_first;

    /* Called a few times a second, with the figures so far and what else is going on, or "". It
     * returns false to end the search. */
    bool (*show)(void *context, const struct exploration *exploration, const char *doing);
    void *context;
};

void explore(const struct explore_def *given, struct exploration *exploration);

#endif
