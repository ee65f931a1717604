#include "hunt/commits/build.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "os/cache.h"
#include "os/files.h"
#include "run/pool.h"

enum { OPEN_FOLDERS = 16, MOST_LOG = 1 << 20 };

/* An entry counts only once it holds one of these, which is made last. */
static const char built_mark[] = "built";
static const char failed_mark[] = "failed";

static const char *join(char out[PATH_MAX], const char *folder, const char *name)
{
    *out = '\0';
    text_append(out, PATH_MAX, "%s/%s", folder, name);
    return out;
}

/* Takes "." and ".." out of a relative path. Returns false if it leads out of its folder. */
static bool tidy_path(const char *path, char tidy[PATH_MAX])
{
    *tidy = '\0';
    for (size_t length = 0; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            if (!*tidy) return false;
            char *slash = strrchr(tidy, '/');
            *(slash ? slash : tidy) = '\0';
        } else if (length != 1 || *path != '.') {
            text_append(tidy, PATH_MAX, "%s%.*s", *tidy ? "/" : "", (int)length, path);
        }
    }
    return *tidy != '\0';
}

bool builder_open(struct builder *builder, const char *command, const char *module,
                  struct problem *problem)
{
    const struct repository *repository = &builder->repository;
    *builder = (struct builder){.command = command};
    if (!repository_find(&builder->repository, problem)) return false;
    char path[PATH_MAX];
    size_t top = strlen(repository->top);
    bool is_below = strncmp(module, repository->top, top) == 0 && module[top] == '/';
    join(path, is_below ? "" : repository->prefix, is_below ? module + top : module);
    if ((*module == '/' && !is_below) || !tidy_path(path, builder->module))
        return FAIL(problem, VERDICT_USAGE,
                    "--sim must be the module that --build makes inside the repository, not %s",
                    module);
    return cache_folder("bisect", builder->cache, problem);
}

static void name_entry(const struct builder *builder, const struct commit *commit,
                       char entry[PATH_MAX])
{
    const char *const parts[] = {builder->command, builder->repository.prefix, builder->module};
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        key = hash_bytes_seeded(parts[i], strlen(parts[i]) + 1, key);
    *entry = '\0';
    text_append(entry, PATH_MAX, "%s/%.20s-%016" PRIx64, builder->cache, commit->id, key);
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static int remove_object_file(const char *path, const struct stat *status, int kind,
                              struct FTW *where)
{
    (void)status, (void)where;
    const char *dot = strrchr(path, '.');
    if (kind == FTW_F && dot && (strcmp(dot, ".o") == 0 || strcmp(dot, ".a") == 0)) unlink(path);
    return 0;
}

static bool cannot_check_out(const struct commit *commit, const char *log, struct problem *problem)
{
    struct buffer said = {0};
    const char *text = file_read(log, MOST_LOG, &said, problem) ? (const char *)said.data : "";
    problem_set(problem, VERDICT_ERROR, "git cannot check out %.*s: %.*s", SHORT_COMMIT, commit->id,
                (int)strcspn(text, "\n"), text);
    buffer_free(&said);
    return false;
}

static bool make_entry(const struct builder *builder, const struct commit *commit,
                       const char *entry, struct build *build, struct problem *problem)
{
    char path[PATH_MAX];
    cache_remove(entry);
    int log = -1;
    if (mkdir(entry, 0700) == 0)
        log = open(build->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0)
        return FAIL(problem, VERDICT_ERROR, "cannot write in %.400s: %s", builder->cache,
                    strerror(errno));
    bool whole = true;
    if (!git_check_out(&builder->repository, commit, build->tree, log, &whole)) {
        close(log);
        return cannot_check_out(commit, build->log, problem);
    }
    const char *const arguments[] = {"sh", "-c", builder->command, NULL};
    int status =
        run_in_checkout(log, join(path, build->tree, builder->repository.prefix), arguments);
    build->lacks_submodule = !whole;
    build->is_built = status == 0 && is_file(build->module);
    if (status == 0 && !build->is_built)
        dprintf(log, "The command succeeded, but made no %s.\n", builder->module);
    close(log);
    if (interruption_is_pending()) return FAIL(problem, VERDICT_ERROR, "interrupted");

    if (build->is_built)
        nftw(build->tree, remove_object_file, OPEN_FOLDERS, FTW_PHYS);
    else
        cache_remove(build->tree);
    /* A build that was killed, or lacked a submodule, may work another day. */
    if (build->is_built || (whole && status < FIRST_SIGNAL_STATUS)) {
        int mark = creat(join(path, entry, build->is_built ? built_mark : failed_mark), 0600);
        if (mark >= 0) close(mark);
    }
    return true;
}

struct order {
    const struct builder *builder;
    const struct commit *commit;
    const char *entry;
    struct build *build;
};

static void fill_order(void *context, const struct pool_task *task, struct watch *watch)
{
    const struct order *order = context;
    (void)task;
    if (!make_entry(order->builder, order->commit, order->entry, order->build,
                    &watch->result.problem))
        cache_remove(order->entry);
}

/* In a process that ends the build and removes its half of an entry, even if simctl is killed. */
static bool make_entry_apart(struct order order, struct problem *problem)
{
    struct build *build = order.build;
    if (!(order.build = shared_memory(sizeof *build))) return FAIL_MEMORY(problem);
    *order.build = *build;
    sigset_t before;
    interruption_defer(&before);
    bool is_made = pool_run(
        &(struct pool_def){.count = 1, .tidies = true, .context = &order, .work = fill_order},
        problem);
    interruption_allow(&before);
    *build = *order.build;
    shared_memory_free(order.build, sizeof *build);
    return is_made;
}

bool builder_get(struct builder *builder, const struct commit *commit, bool insist,
                 struct build *build, struct problem *problem)
{
    char entry[PATH_MAX];
    char path[PATH_MAX];
    memset(build, 0, sizeof *build);
    name_entry(builder, commit, entry);
    join(build->tree, entry, "tree");
    join(build->module, build->tree, builder->module);
    join(build->log, entry, "log");
    /* Another search may be building this entry. */
    int lock = file_lock(path_format("%s.lock", entry).text, problem);
    if (lock < 0) return false;
    build->is_built = is_file(join(path, entry, built_mark)) && is_file(build->module);
    build->was_cached = build->is_built || (!insist && is_file(join(path, entry, failed_mark)));
    bool ok = true;
    if (build->was_cached) {
        builder->cached++;
    } else {
        ok = make_entry_apart((struct order){builder, commit, entry, build}, problem);
        builder->made += ok;
    }
    close(lock);
    return ok;
}
