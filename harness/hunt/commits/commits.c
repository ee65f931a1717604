#include "hunt/commits.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { SHORTEST_RECORDED_COMMIT = 7, FIXED_ARGUMENTS = 4 };

struct hunt {
    const struct commits_def *def;
    struct commit_search *search;
    struct comparison *comparison; /* the latest */
    struct problem problem;
    struct tested reference;        /* what every other commit is held against */
    struct buffer good, untestable; /* of struct commit */
    bool reference_is_unproven;
    struct problem why_unproven;
};

static bool has_commit(const struct buffer *commits, const struct commit *commit)
{
    for (size_t i = 0; i < BUFFER_COUNT(*commits, struct commit); i++)
        if (strcmp(BUFFER_ITEMS(*commits, struct commit)[i].id, commit->id) == 0) return true;
    return false;
}

static bool add_commit(struct hunt *hunt, struct buffer *commits, const struct commit *commit)
{
    return buffer_append(commits, commit, sizeof *commit) || FAIL_MEMORY(&hunt->problem);
}

/* The recording may have come from anyone, so nothing but a commit's id is taken from it. */
static bool recorded_commit(struct hunt *hunt, struct commit *commit)
{
    struct recording recording = {0};
    if (!recording_reopen(&recording, hunt->def->run.file, &hunt->problem)) return false;
    const char *text = header_text(recording.header, TEXT_COMMIT);
    size_t length = strlen(text);
    bool is_id = length >= SHORTEST_RECORDED_COMMIT && length < COMMIT_SIZE &&
                 strspn(text, "0123456789abcdef") == length;
    bool found = is_id && git_resolve(text, commit) && strncmp(commit->id, text, length) == 0;
    if (!is_id)
        (void)FAIL_ASKING(&hunt->problem, "--good", VERDICT_USAGE,
                          "the recording names no commit; give one with --good REV");
    else if (!found)
        problem_set(&hunt->problem, VERDICT_USAGE,
                    "the recording's commit %s is not in this repository; fetch it, or give "
                    "--good REV",
                    text);
    recording_close(&recording);
    return found;
}

static bool resolve(struct hunt *hunt, const char *flag, const char *revision,
                    struct commit *commit)
{
    return git_resolve(revision, commit) ||
           FAIL(&hunt->problem, VERDICT_USAGE, "%s %.200s names no commit in this repository", flag,
                revision);
}

static void tell(const struct hunt *hunt, const struct tested *tested, enum standing standing,
                 const char *detail)
{
    if (hunt->def->tell) hunt->def->tell(hunt->def->context, &tested->commit, standing, detail);
}

static bool build(struct hunt *hunt, const struct commit *commit, bool insist,
                  struct tested *tested)
{
    tested->commit = *commit;
    snprintf(tested->name, sizeof tested->name, "%.*s", SHORT_COMMIT, commit->id);
    tell(hunt, tested, STANDING_BUILDING, "");
    return builder_get(&hunt->search->builder, commit, insist, &tested->build, &hunt->problem);
}

/* The search cannot do without its two ends, so a failure there is never taken from the cache. */
static bool build_end(struct hunt *hunt, const char *which, const struct commit *commit,
                      struct tested *tested)
{
    if (!build(hunt, commit, true, tested)) return false;
    return tested->build.is_built ||
           FAIL(&hunt->problem, VERDICT_UNUSABLE, "the %s commit %s does not build%s; see %.400s",
                which, tested->name,
                tested->build.lacks_submodule ? " (this repository lacks a submodule of it)" : "",
                tested->build.log);
}

static struct bisect_def pair_of(const struct hunt *hunt, const struct tested *good,
                                 const struct tested *other)
{
    struct bisect_def pair = hunt->def->run;
    pair.sims[0] = good ? good->build.module : NULL;
    pair.names[0] = good ? good->name : NULL;
    pair.sims[1] = other->build.module;
    pair.names[1] = other->name;
    pair.quiet = true;
    return pair;
}

static const struct problem *run_pair(struct hunt *hunt, const struct tested *good,
                                      const struct tested *other)
{
    struct bisect_def pair = pair_of(hunt, good, other);
    bisect_compare(&pair, hunt->comparison);
    return &hunt->comparison->run.result.problem;
}

static bool is_fault(enum verdict verdict)
{
    return verdict == VERDICT_DIVERGED || verdict == VERDICT_CRASHED || verdict == VERDICT_HUNG;
}

static bool prove_reference(struct hunt *hunt)
{
    const struct problem *outcome = run_pair(hunt, NULL, &hunt->reference);
    if (is_fault(outcome->verdict) || outcome->verdict == VERDICT_INVARIANT)
        return FAIL(
            &hunt->problem, VERDICT_UNUSABLE,
            "the commit %s is not good: %.400s; give a --good that replays the recording, or "
            "hash the inputs anew with `record --from`",
            hunt->reference.name, outcome->message);
    /* It may only lack a field that the recording has. Anything worse shows in the next step. */
    hunt->reference_is_unproven = outcome->verdict == VERDICT_UNUSABLE;
    hunt->why_unproven = *outcome;
    return add_commit(hunt, &hunt->good, &hunt->reference.commit);
}

static bool judge(struct hunt *hunt, const struct tested *tested, enum standing *standing)
{
    char detail[MESSAGE_SIZE] = "";
    *standing = STANDING_UNTESTABLE;
    if (tested->build.is_built) {
        const struct problem *outcome = run_pair(hunt, &hunt->reference, tested);
        enum verdict verdict = outcome->verdict;
        bool reference_died = hunt->comparison->kind == DIFFER_DEATH && !hunt->comparison->sides[0];
        if (verdict == VERDICT_ERROR || verdict == VERDICT_USAGE)
            return FAIL(&hunt->problem, verdict, "%s", outcome->message);
        if (reference_died)
            return FAIL(&hunt->problem, VERDICT_UNUSABLE, "the commit %s is not good: %.600s",
                        hunt->reference.name, outcome->message);
        if (verdict == VERDICT_PASS || verdict == VERDICT_TRUNCATED) *standing = STANDING_GOOD;
        if (is_fault(verdict)) *standing = STANDING_BAD;
        if (*standing != STANDING_GOOD) text_copy(detail, sizeof detail, outcome->message);
    } else {
        text_append(detail, sizeof detail, "it does not build; see %s", tested->build.log);
    }
    tell(hunt, tested, *standing, detail);
    return true;
}

/* Builds and judges a commit between the ends, and narrows the search. */
static bool try_commit(struct hunt *hunt, const struct commit *commit, enum standing *standing)
{
    struct tested tested;
    if (!build(hunt, commit, false, &tested) || !judge(hunt, &tested, standing)) return false;
    if (*standing == STANDING_UNTESTABLE) return add_commit(hunt, &hunt->untestable, commit);
    *(*standing == STANDING_BAD ? &hunt->search->bad : &hunt->search->good) = tested;
    return *standing == STANDING_BAD || add_commit(hunt, &hunt->good, commit);
}

/* A good commit on another branch vouches for the history that they share only if that is good. */
static bool check_merge_bases(struct hunt *hunt, const struct buffer *bases)
{
    for (size_t i = 0; i < BUFFER_COUNT(*bases, struct commit); i++) {
        const struct commit *base = BUFFER_ITEMS(*bases, struct commit) + i;
        enum standing standing = STANDING_GOOD;
        if (!has_commit(&hunt->good, base) && !try_commit(hunt, base, &standing)) return false;
        if (standing != STANDING_GOOD)
            return FAIL(&hunt->problem, VERDICT_UNUSABLE,
                        "the good and the bad commit part at %.*s, which %s; give a --good that "
                        "comes before it",
                        SHORT_COMMIT, base->id,
                        standing == STANDING_BAD ? "is bad already" : "cannot be tested");
    }
    return true;
}

/* The commits that may be the first bad one, those that halve the rest best coming first. */
static bool list_suspects(struct hunt *hunt, struct buffer *suspects)
{
    const char *fixed[FIXED_ARGUMENTS] = {"rev-list", "--bisect-all", hunt->search->bad.commit.id,
                                          "--not"};
    struct buffer arguments = {0};
    buffer_append(&arguments, fixed, sizeof fixed);
    for (size_t i = 0; i < BUFFER_COUNT(hunt->good, struct commit); i++) {
        const char *id = BUFFER_ITEMS(hunt->good, struct commit)[i].id;
        buffer_append(&arguments, &id, sizeof id);
    }
    buffer_append(&arguments, (const char *[]){"--", NULL}, 2 * sizeof(char *));
    suspects->size = 0;
    bool ok = !arguments.failed && git_list(BUFFER_ITEMS(arguments, const char *), suspects);
    buffer_free(&arguments);
    return ok || FAIL(&hunt->problem, VERDICT_ERROR, "git cannot list the commits to search");
}

/* Splits the suspects into those still to try, which it keeps, and those that cannot be tested. */
static bool sift_suspects(struct hunt *hunt, struct buffer *suspects)
{
    struct commit_search *search = hunt->search;
    struct commit *commits = BUFFER_ITEMS(*suspects, struct commit);
    size_t kept = 0;
    search->untested.size = 0;
    for (size_t i = 0; i < BUFFER_COUNT(*suspects, struct commit); i++) {
        if (strcmp(commits[i].id, search->bad.commit.id) == 0) continue;
        if (!has_commit(&hunt->untestable, &commits[i]))
            commits[kept++] = commits[i];
        else if (!add_commit(hunt, &search->untested, &commits[i]))
            return false;
    }
    suspects->size = kept * sizeof *commits;
    return true;
}

static bool narrow(struct hunt *hunt)
{
    struct buffer suspects = {0};
    /* Broken commits come in runs, so after each the next try is further from the middle. */
    size_t detour = 0;
    bool ok = true;
    while ((ok = ok && list_suspects(hunt, &suspects) && sift_suspects(hunt, &suspects)) &&
           suspects.size > 0) {
        size_t count = BUFFER_COUNT(suspects, struct commit);
        enum standing standing = STANDING_GOOD;
        if (detour > count / 2) detour = count / 2;
        ok = try_commit(hunt, BUFFER_ITEMS(suspects, struct commit) + detour, &standing);
        detour = standing == STANDING_UNTESTABLE ? 2 * detour + 3 : 0;
    }
    buffer_free(&suspects);
    return ok;
}

/* Compares the bad commit with its parent, so that the two differ by that commit alone. */
static bool compare_with_parent(struct hunt *hunt)
{
    struct commit_search *search = hunt->search;
    char revision[COMMIT_SIZE + 1] = "";
    struct commit parent;
    text_append(revision, sizeof revision, "%s^", search->bad.commit.id);
    if (git_resolve(revision, &parent) && !has_commit(&hunt->untestable, &parent) &&
        strcmp(parent.id, search->good.commit.id) != 0) {
        struct tested tested = hunt->reference;
        enum standing standing = STANDING_GOOD;
        if (strcmp(parent.id, tested.commit.id) != 0 && !build(hunt, &parent, false, &tested))
            return false;
        if (!has_commit(&hunt->good, &parent) && !judge(hunt, &tested, &standing)) return false;
        if (standing == STANDING_GOOD) search->good = tested;
    }
    /* The field that differs may be one that the nearer commit lacks. */
    if (!is_fault(run_pair(hunt, &search->good, &search->bad)->verdict)) {
        search->good = hunt->reference;
        if (!is_fault(run_pair(hunt, &search->good, &search->bad)->verdict))
            return FAIL(
                &hunt->problem, VERDICT_UNUSABLE,
                "the commit %s was bad in one run and not in the next; `simctl check` looks "
                "for the cause",
                search->bad.name);
    }
    search->pair = pair_of(hunt, &search->good, &search->bad);
    return search->found = true;
}

static bool find_ends(struct hunt *hunt, struct commit *good, struct commit *bad,
                      struct buffer *bases)
{
    const struct commits_def *def = hunt->def;
    if (!(def->good ? resolve(hunt, "--good", def->good, good) : recorded_commit(hunt, good)) ||
        !resolve(hunt, "--bad", def->bad ? def->bad : "HEAD", bad))
        return false;
    if (strcmp(good->id, bad->id) == 0)
        return FAIL(&hunt->problem, VERDICT_USAGE,
                    "the good and the bad commit are both %.*s; changes that are not committed are "
                    "not searched, but two builds can be given with --sim A --sim B",
                    SHORT_COMMIT, good->id);
    if (!git_list((const char *[]){"merge-base", "--all", good->id, bad->id, NULL}, bases))
        return FAIL(&hunt->problem, VERDICT_USAGE,
                    "the good and the bad commit share no history in this repository");
    return !has_commit(bases, bad) ||
           FAIL(&hunt->problem, VERDICT_USAGE,
                "the bad commit %.*s comes before the good one; are they swapped?", SHORT_COMMIT,
                bad->id);
}

static bool hunt_down(struct hunt *hunt, struct buffer *bases)
{
    const struct commits_def *def = hunt->def;
    struct commit_search *search = hunt->search;
    struct recording recording = {0};
    struct commit good;
    struct commit bad;
    enum standing standing = STANDING_BAD;
    bool readable = recording_reopen(&recording, def->run.file, &hunt->problem);
    recording_close(&recording);
    if (!readable || !builder_open(&search->builder, def->command, def->module, &hunt->problem) ||
        !find_ends(hunt, &good, &bad, bases) || !build_end(hunt, "good", &good, &hunt->reference) ||
        !prove_reference(hunt))
        return false;
    tell(hunt, &hunt->reference, STANDING_GOOD, "");
    search->good = hunt->reference;
    if (!build_end(hunt, "bad", &bad, &search->bad) || !judge(hunt, &search->bad, &standing))
        return false;
    /* With no bad commit to find, this comparison is the outcome. */
    if (standing != STANDING_BAD) return true;
    return check_merge_bases(hunt, bases) && narrow(hunt) && compare_with_parent(hunt);
}

void commits_search(const struct commits_def *def, struct commit_search *search,
                    struct comparison *comparison)
{
    struct hunt hunt = {.def = def, .search = search, .comparison = comparison};
    struct result *result = &comparison->run.result;
    struct buffer bases = {0};
    memset(search, 0, sizeof *search);
    if (!hunt_down(&hunt, &bases)) {
        memset(comparison, 0, sizeof *comparison);
        result->problem = hunt.problem;
    } else if (hunt.reference_is_unproven) {
        result_skip(result, "the good commit against the recording's hashes",
                    hunt.why_unproven.message);
    }
    buffer_free(&bases);
    buffer_free(&hunt.good);
    buffer_free(&hunt.untestable);
}

void commit_search_free(struct commit_search *search)
{
    buffer_free(&search->untested);
}

void commit_subject(const struct commit *commit, char *subject, size_t capacity)
{
    struct buffer output = {0};
    bool known = git_ask(
        (const char *[]){"log", "-1", "--no-show-signature", "--format=%s", commit->id, "--", NULL},
        &output);
    text_copy(subject, capacity, known ? (const char *)output.data : "");
    subject[strcspn(subject, "\n")] = '\0';
    buffer_free(&output);
}
