#include "hunt/commits/git.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "os/job.h"

enum { MOST_NESTED_SUBMODULES = 8 };

static int ask_in(const char *folder, const char *const *arguments, struct buffer *output)
{
    size_t count = 0;
    while (arguments[count]) count++;
    const char **words = calloc(count + 2, sizeof *words);
    output->size = 0;
    if (!words) return PROCESS_NOT_STARTED;
    words[0] = "git";
    memcpy(words + 1, arguments, count * sizeof *words);
    struct process_def def = {.arguments = words, .folder = folder, .forgets_git = folder != NULL};
    int status = process_run(&def, output);
    free(words);
    return status;
}

bool git_ask(const char *const *arguments, struct buffer *output)
{
    return ask_in(NULL, arguments, output) == 0;
}

/* git's answer of one line. Returns its exit status. */
static int ask_line(const char *folder, const char *const *arguments, char *line, size_t capacity)
{
    struct buffer output = {0};
    int status = ask_in(folder, arguments, &output);
    if (output.size > 0 && output.data[output.size - 1] == '\n')
        output.data[output.size - 1] = '\0';
    text_copy(line, capacity, status == 0 ? (const char *)output.data : "");
    buffer_free(&output);
    return status;
}

/* `folder` is NULL for the working folder. */
static bool find_store(const char *folder, char store[PATH_MAX])
{
    char said[PATH_MAX];
    char path[2 * PATH_MAX];
    if (ask_line(folder, (const char *[]){"rev-parse", "--git-common-dir", NULL}, said, PATH_MAX))
        return false;
    snprintf(path, sizeof path, "%s/%s", *said == '/' ? "" : folder ? folder : ".", said);
    return realpath(path, store) != NULL;
}

bool repository_find(struct repository *repository, struct problem *problem)
{
    int status = ask_line(NULL, (const char *[]){"rev-parse", "--show-toplevel", NULL},
                          repository->top, PATH_MAX);
    if (status == PROCESS_NOT_STARTED)
        return FAIL_FOR(problem, REASON_NOT_INSTALLED, VERDICT_ERROR,
                        "searching commits needs git, which is not on the PATH");
    if (status == 0 && find_store(NULL, repository->store) &&
        ask_line(NULL, (const char *[]){"rev-parse", "--show-prefix", NULL}, repository->prefix,
                 PATH_MAX) == 0)
        return true;
    return FAIL(problem, VERDICT_USAGE,
                "git finds no work tree here; run this in the game's repository");
}

bool git_list(const char *const *arguments, struct buffer *commits)
{
    struct buffer output = {0};
    bool ok = git_ask(arguments, &output);
    for (const char *line = (const char *)output.data; ok && *line; line += strspn(line, "\n")) {
        struct commit commit = {""};
        size_t length = strspn(line, "0123456789abcdef");
        if (length > 0 && length < COMMIT_SIZE) {
            memcpy(commit.id, line, length);
            ok = buffer_append(commits, &commit, sizeof commit);
        }
        line += strcspn(line, "\n");
    }
    buffer_free(&output);
    return ok;
}

bool git_resolve(const char *revision, struct commit *commit)
{
    /* In two steps, since a suffix would become part of a search such as ":/text". */
    char object[COMMIT_SIZE + 16];
    if (*revision == '-' || *revision == '^' ||
        ask_line(NULL, (const char *[]){"rev-parse", "--verify", "-q", revision, NULL}, object,
                 COMMIT_SIZE))
        return false;
    text_append(object, sizeof object, "^{commit}");
    return ask_line(NULL, (const char *[]){"rev-parse", "--verify", "-q", object, NULL}, commit->id,
                    COMMIT_SIZE) == 0;
}

/* A repository to check out from. `top` is where its work tree is, or would be. */
struct source {
    const char *top, *store;
};

int run_in_checkout(int log, const char *folder, const char *const *arguments)
{
    struct words words = {0};
    struct job job;
    while (*arguments) words_add(&words, "%s", *arguments++);
    job_run(
        &(struct job_def){.arguments = &words, .folder = folder, .forgets_git = true, .log = log},
        &job);
    job_free(&job);
    words_free(&words);
    return job.signal ? FIRST_SIGNAL_STATUS + job.signal : job.status;
}

/* Of a shallow repository, git clones only what the branches reach, and shares nothing. */
static bool share_objects(const char *store, const char *folder)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/.git/objects/info/alternates", folder);
    FILE *file = fopen(path, "we");
    if (!file) return false;
    fprintf(file, "%s/objects\n", store);
    return fclose(file) == 0;
}

static bool clone_at(const char *store, const char *id, const char *folder, int log)
{
    const char *const clone[] = {"git",           "-c",          "core.hooksPath=/dev/null",
                                 "clone",         "-q",          "--shared",
                                 "--no-checkout", "--template=", "--",
                                 store,           folder,        NULL};
    const char *const check_out[] = {
        "git", "-c", "core.hooksPath=/dev/null", "checkout", "-q", "-f", "--detach", id, NULL};
    return run_in_checkout(log, "/", clone) == 0 && share_objects(store, folder) &&
           run_in_checkout(log, folder, check_out) == 0;
}

/* Where git keeps a submodule that is not checked out at `path` today: under its name. */
static void store_by_name(const char *store, const char *folder, const char *path,
                          char found[PATH_MAX])
{
    static const char before[] = "submodule.";
    static const char after[] = ".path";
    struct buffer output = {0};
    *found = '\0';
    ask_in(folder,
           (const char *[]){"config", "-z", "-f", ".gitmodules", "--get-regexp",
                            "^submodule\\..*\\.path$", NULL},
           &output);
    for (size_t at = 0; at < output.size; at += strlen((char *)output.data + at) + 1) {
        const char *key = (const char *)output.data + at;
        const char *value = strchr(key, '\n');
        if (!value || strcmp(value + 1, path) != 0 || strstr(key, "../")) continue;
        int length = (int)(value - key) - (int)(strlen(before) + strlen(after));
        text_append(found, PATH_MAX, "%s/modules/%.*s", store, length, key + strlen(before));
        break;
    }
    buffer_free(&output);
}

static void add_submodules(struct source source, const char *folder, int log, unsigned depth,
                           bool *whole)
{
    struct buffer output = {0};
    char top[PATH_MAX] = "";
    text_append(top, sizeof top, "%s/.gitmodules", folder);
    if (access(top, F_OK) != 0 || depth > MOST_NESTED_SUBMODULES) return;
    ask_in(folder, (const char *[]){"ls-files", "-z", "--stage", NULL}, &output);
    /* An entry is "mode id stage<tab>path". */
    for (size_t at = 0, size = 0; at < output.size; at += size) {
        char *entry = (char *)output.data + at;
        const char *path = strchr(entry, '\t');
        size = strlen(entry) + 1;
        if (strncmp(entry, "160000 ", 7) != 0 || !path++) continue;
        char *id = entry + 7;
        id[strcspn(id, " ")] = '\0';
        char store[PATH_MAX] = "";
        char inner[PATH_MAX] = "";
        *top = '\0';
        text_append(top, sizeof top, "%s/%s", source.top, path);
        text_append(inner, sizeof inner, "%s/%s", folder, path);
        text_append(store, sizeof store, "%s/.git", top);
        if (access(store, F_OK) != 0 || !find_store(top, store))
            store_by_name(source.store, folder, path, store);
        if (access(store, F_OK) == 0 && clone_at(store, id, inner, log)) {
            add_submodules((struct source){top, store}, inner, log, depth + 1, whole);
        } else {
            *whole = false;
        }
    }
    buffer_free(&output);
}

bool git_check_out(const struct repository *repository, const struct commit *commit,
                   const char *folder, int log, bool *whole)
{
    if (!clone_at(repository->store, commit->id, folder, log)) return false;
    add_submodules((struct source){repository->top, repository->store}, folder, log, 0, whole);
    return true;
}
