/* Compiles single files, and keeps the objects between runs.
 *
 * An object is known by all that the compiler sees: its command, what it says of its version and of
 * the processor, and the source after preprocessing. So no edit of any header can go unnoticed.
 */
#ifndef MATRIX_OBJECTS_H
#define MATRIX_OBJECTS_H

#include "matrix/embedded.h"
#include "matrix/workshop.h"

/* One program's objects. Set the first two members, and zero the rest. */
struct objects {
    const struct workshop *shop;
    const char *folder; /* for those that cannot be kept */
    struct words paths;
    uint64_t hash;     /* of their bytes */
    bool has_compiled; /* not all came from the cache */
};

/* `compiler` has its flags. A file that does not compile is VERDICT_UNUSABLE. */
bool objects_add(struct objects *objects, const struct words *compiler, const char *source,
                 bool is_worth_keeping, struct problem *problem);

/* Does one of them call the recorder? */
bool objects_have_own_loop(const struct objects *objects);

/* The target's compiler, with the flags for the runner and its shims. */
void runner_compiler(const struct workshop *shop, const struct target *target,
                     enum runner_kind kind, struct words *words);

/* Adds the runner's objects, which are built once for each compiler. */
bool objects_add_runner(struct objects *objects, const struct target *target, enum runner_kind kind,
                        struct problem *problem);

/* Runs a compiler, linker or build command. If it fails, that is VERDICT_UNUSABLE. */
bool run_build_step(const struct workshop *shop, const struct words *arguments,
                    const struct words *environment, struct problem *problem);

#endif
