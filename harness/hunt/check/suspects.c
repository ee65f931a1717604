/* Lists all that could carry a value past a snapshot: the world, the instance, and each variable.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "debuginfo/variables.h"
#include "hunt/check/audit.h"
#include "os/paths.h"

/* Memory without symbols is cut up, so that a finding can say roughly where. */
enum { SMALLEST_PIECE = 8, MOST_PIECES = 1024 };

struct lister {
    struct audit *audit;
    const struct game_object *object;
    uint32_t index;
};

static void add(const struct lister *lister, struct suspect suspect)
{
    uintptr_t start = lister->object->base + suspect.address;
    suspect.object = lister->index;
    suspect.is_world =
        !suspect.is_thread_local && lister->audit->plan.survey->world - start < suspect.size;
    buffer_append(&lister->audit->suspects, &suspect, sizeof suspect);
}

static void add_nameless(const struct lister *lister, bool is_thread_local, uint64_t from,
                         uint64_t to)
{
    uint64_t piece = SMALLEST_PIECE;
    /* What has no name in simctl itself is not a built-in game's. */
    if (!*lister->object->path || to <= from) return;
    while ((to - from) / piece > MOST_PIECES) piece *= 2;
    while (from < to) {
        uint64_t end = (from / piece + 1) * piece;
        struct suspect suspect = {.is_thread_local = is_thread_local,
                                  .address = from,
                                  .size = (end < to ? end : to) - from};
        text_append(suspect.declared.function, sizeof suspect.declared.function, "%s%s+0x%" PRIx64,
                    base_name(lister->object->path), is_thread_local ? ":tls" : "", from);
        add(lister, suspect);
        from = end;
    }
}

static void add_region(const struct lister *lister, const struct buffer *variables,
                       bool is_thread_local, uint64_t at, uint64_t size)
{
    uint64_t end = at + size;
    for (size_t i = 0; i < BUFFER_COUNT(*variables, struct variable); i++) {
        const struct variable *variable = &BUFFER_ITEMS(*variables, struct variable)[i];
        bool is_simctls = !*lister->object->path && !strstr(variable->declared.file, "sim/");
        if (variable->is_thread_local != is_thread_local || variable->address < at ||
            variable->address + variable->size > end || is_simctls)
            continue;
        add_nameless(lister, is_thread_local, at, variable->address);
        add(lister, (struct suspect){.is_thread_local = is_thread_local,
                                     .address = variable->address,
                                     .size = variable->size,
                                     .declared = variable->declared});
        at = variable->address + variable->size;
    }
    add_nameless(lister, is_thread_local, at, end);
}

static void add_object(const struct lister *lister)
{
    const struct game_object *object = lister->object;
    struct problem unheard;
    struct buffer variables = {0};
    struct debuginfo *info =
        debuginfo_open(*object->path ? object->path : "/proc/self/exe", &unheard);
    if (info) debuginfo_variables(info, &variables);
    add_region(lister, &variables, false, object->data_address, object->data_size);
    add_region(lister, &variables, true, 0, object->thread_data_size);
    buffer_free(&variables);
    if (info) debuginfo_close(info);
}

bool suspects_list(struct audit *audit)
{
    struct survey *survey = audit->plan.survey;
    if (audit->guilty) return true;
    const struct suspect fixed[FIRST_VARIABLE] = {[SUSPECT_WORLD] = {.is_world = true}};
    buffer_append(&audit->suspects, fixed, sizeof fixed);
    if (survey->object_count > OBJECTS_KEPT) survey->object_count = 0;
    for (uint32_t i = 0; i < survey->object_count; i++) {
        survey->objects[i].path[PATH_MAX - 1] = '\0';
        add_object(&(struct lister){audit, &survey->objects[i], i});
    }
    audit->plan.suspects = BUFFER_ITEMS(audit->suspects, struct suspect);
    audit->plan.suspect_count = BUFFER_COUNT(audit->suspects, struct suspect);
    if (!audit->suspects.failed) audit->guilty = calloc(audit->plan.suspect_count, sizeof(bool));
    audit->has_failed = audit->has_failed || !audit->guilty;
    return audit->guilty || FAIL_MEMORY(&audit->result->run.result.problem);
}
