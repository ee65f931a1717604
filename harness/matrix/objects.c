#include "matrix/objects.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "matrix/embedded.h"
#include "matrix/stamp.h"
#include "os/cache.h"
#include "os/job.h"

struct key {
    char text[2 * 16 + 1];
};

bool run_build_step(const struct workshop *shop, const struct words *arguments,
                    const struct words *environment, struct problem *problem)
{
    struct job job;
    struct job_def def = {.arguments = arguments,
                          .environment = environment,
                          .folder = shop->recipe->folder,
                          .is_nested = shop->within_build != NULL};
    bool succeeded = job_run(&def, &job);
    if (!succeeded) {
        char reason[MESSAGE_SIZE];
        job_explain(&job, reason, sizeof reason);
        bool is_ours =
            job.signal || job.status == PROCESS_NOT_STARTED || strstr(reason, "No space left");
        problem_set(problem, is_ours ? VERDICT_ERROR : VERDICT_UNUSABLE, "the build failed: %s",
                    reason);
    }
    job_free(&job);
    return succeeded;
}

static bool compile(const struct workshop *shop, const struct words *compiler, const char *source,
                    const char *object, struct problem *problem)
{
    struct words arguments = {0};
    words_add_all(&arguments, compiler);
    words_add(&arguments, "-c");
    words_add(&arguments, "%s", source);
    words_add(&arguments, "-o");
    words_add(&arguments, "%s", object);
    bool compiled = run_build_step(shop, &arguments, NULL, problem);
    words_free(&arguments);
    return compiled;
}

static double take_text(void *text, const uint8_t *data, size_t size)
{
    buffer_append(text, data, size);
    return 0;
}

/* Takes a word out of a text: everywhere, or only from the preprocessor's line marks. */
static void strike(struct buffer *text, const char *word, bool only_marks)
{
    size_t length = strlen(word);
    size_t kept = 0;
    bool may_strike = true;
    for (size_t at = 0; at < text->size;) {
        if (only_marks && (at == 0 || text->data[at - 1] == '\n'))
            may_strike = text->data[at] == '#';
        if (may_strike && text->data[at] == (uint8_t)*word && text->size - at >= length &&
            memcmp(text->data + at, word, length) == 0)
            at += length;
        else
            text->data[kept++] = text->data[at++];
    }
    text->size = kept;
}

static uint64_t hash_view(const struct buffer *text, const struct buffer *details, uint64_t seed)
{
    return hash_bytes_seeded(text->data, text->size,
                             hash_bytes_seeded(details->data, details->size, seed));
}

/* Returns false where no key can vouch for the object: the assembler may read files of its own. */
static bool make_key(const struct workshop *shop, const char *folder, const struct words *compiler,
                     const char *source, struct key *key)
{
    struct words arguments = {0};
    struct buffer text = {0};
    struct job job;
    words_add_all(&arguments, compiler);
    words_split(&arguments, "-v -E");
    words_add(&arguments, "%s", source);
    struct job_def def = {.arguments = &arguments,
                          .folder = folder,
                          .context = &text,
                          .take = take_text,
                          .is_nested = shop->within_build != NULL};
    bool is_sure = job_run(&def, &job) && text.size > 0 &&
                   !memmem(text.data, text.size, ".incbin", strlen(".incbin")) &&
                   !memmem(text.data, text.size, ".include ", strlen(".include "));
    struct buffer *details = &job.errors;
    words_add(&arguments, "%s", folder ? folder : "");
    for (size_t i = 0; i < words_count(&arguments); i++)
        buffer_append(details, words_at(&arguments, i), strlen(words_at(&arguments, i)) + 1);
    /* These are new in each build. Where the folder gets into the code itself, it stays. */
    if (shop->within_build) {
        strike(details, shop->within_build, false);
        strike(&text, shop->within_build, true);
        strike(&text, stamp_name(shop->within_build).text, false);
    }
    is_sure &= !text.failed && !details->failed && !arguments.list.failed;
    snprintf(key->text, sizeof key->text, "%016" PRIx64 "%016" PRIx64, hash_view(&text, details, 1),
             hash_view(&text, details, 2));
    job_free(&job);
    buffer_free(&text);
    words_free(&arguments);
    return is_sure;
}

static bool add_path(struct objects *objects, const char *path, struct problem *problem)
{
    struct mapping bytes;
    if (!mapping_open(&bytes, path, problem)) return false;
    objects->hash = hash_bytes_seeded(bytes.data, bytes.size, objects->hash);
    mapping_close(&bytes);
    words_add(&objects->paths, "%s", path);
    return true;
}

bool objects_add(struct objects *objects, const struct words *compiler, const char *source,
                 bool is_worth_keeping, struct problem *problem)
{
    const struct workshop *shop = objects->shop;
    struct file_path loose = path_format("%s/%zu.o", objects->folder, words_count(&objects->paths));
    struct key key;
    struct key later;
    bool has_key = is_worth_keeping && make_key(shop, shop->recipe->folder, compiler, source, &key);
    struct file_path kept = path_format("%s/%s.o", shop->cache.text, has_key ? key.text : "");
    if (has_key && workshop_touch(kept.text)) return add_path(objects, kept.text, problem);

    objects->has_compiled = true;
    if (!compile(shop, compiler, source, loose.text, problem)) return false;
    /* A file that was saved meanwhile must not leave its object under the old key. */
    struct mapping bytes;
    struct problem ignored;
    if (has_key && make_key(shop, shop->recipe->folder, compiler, source, &later) &&
        strcmp(key.text, later.text) == 0 && mapping_open(&bytes, loose.text, &ignored)) {
        struct file_path draft = path_format("%s.%d", kept.text, (int)getpid());
        if (!file_write(draft.text, bytes.data, bytes.size, &ignored) ||
            rename(draft.text, kept.text) != 0)
            unlink(draft.text);
        mapping_close(&bytes);
    }
    return add_path(objects, loose.text, problem);
}

bool objects_have_own_loop(const struct objects *objects)
{
    return files_hold(&objects->paths, RECORDER_CALL, sizeof RECORDER_CALL);
}

void runner_compiler(const struct workshop *shop, const struct target *target,
                     enum runner_kind kind, struct words *words)
{
    target_words(target, target->cc, words);
    words_split(words, "-std=c99 -O1 -g0 -w");
    words_split(words, embedded_runner_flags(kind));
    words_add(words, "-I%s", shop->kit.text);
    words_add(words, "-I%s/include", shop->kit.text);
}

static bool is_part_of_runner(const struct embedded_file *file, const struct target *target,
                              enum runner_kind kind)
{
    return embedded_is_runner_source(file, kind) ||
           (target->shim &&
            strcmp(file->name, path_format("runner/shims/%s", target->shim).text) == 0);
}

/* What a kind shares with the runner that has a main is built only for that one. */
static bool is_built_for(const struct embedded_file *file, const struct target *target,
                         enum runner_kind kind)
{
    return is_part_of_runner(file, target, kind) &&
           (kind == RUNNER_WITH_MAIN || !is_part_of_runner(file, target, RUNNER_WITH_MAIN));
}

static bool build_runner(const struct workshop *shop, const struct target *target,
                         enum runner_kind kind, const struct words *compiler, const char *folder,
                         struct problem *problem)
{
    struct file_path draft = path_format("%s.draft", folder);
    cache_remove(draft.text);
    bool built = mkdir(draft.text, 0777) == 0 ||
                 FAIL(problem, VERDICT_ERROR, "cannot make %s: %s", draft.text, strerror(errno));
    for (size_t i = 0; built && embedded_files[i].name; i++)
        if (is_built_for(&embedded_files[i], target, kind))
            built = compile(shop, compiler,
                            path_format("%s/%s", shop->kit.text, embedded_files[i].name).text,
                            path_format("%s/%zu.o", draft.text, i).text, problem);
    if (built && rename(draft.text, folder) == 0) return true;
    cache_remove(draft.text);
    return FAIL(problem, VERDICT_ERROR, "the runner does not build: %s", problem->message);
}

/* Adds those objects built for `kind` that `wanted` needs. */
static bool add_runner_part(struct objects *objects, const struct target *target,
                            enum runner_kind kind, enum runner_kind wanted, struct problem *problem)
{
    const struct workshop *shop = objects->shop;
    struct words compiler = {0};
    struct key key;
    runner_compiler(shop, target, kind, &compiler);
    /* The kit's path, which is among the flags, stands for all of its files. It is the folder too,
     * since clang tells of its working folder. */
    bool has_key = make_key(shop, shop->kit.text, &compiler,
                            path_format("%s/runner/answer.c", shop->kit.text).text, &key);
    struct file_path folder =
        path_format("%s/runner-%s", has_key ? shop->cache.text : shop->scratch.text, key.text);
    bool is_there = workshop_touch(folder.text);
    if (!is_there) {
        int lock = file_lock(path_format("%s.lock", folder.text).text, problem);
        is_there = lock >= 0 && (workshop_touch(folder.text) ||
                                 build_runner(shop, target, kind, &compiler, folder.text, problem));
        if (lock >= 0) close(lock);
    }
    for (size_t i = 0; embedded_files[i].name; i++)
        if (is_built_for(&embedded_files[i], target, kind) &&
            is_part_of_runner(&embedded_files[i], target, wanted))
            words_add(&objects->paths, "%s/%zu.o", folder.text, i);
    words_free(&compiler);
    return is_there;
}

bool objects_add_runner(struct objects *objects, const struct target *target, enum runner_kind kind,
                        struct problem *problem)
{
    return add_runner_part(objects, target, RUNNER_WITH_MAIN, kind, problem) &&
           (kind == RUNNER_WITH_MAIN || add_runner_part(objects, target, kind, kind, problem));
}
