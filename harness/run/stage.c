#include "run/stage.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "os/paths.h"
#include "run/builtin.h"
#include "run/program/program.h"
#include "run/sanitizer.h"
#include "scenario/project.h"

static const char core_prefix[] = "libretro:";

static const char *core_name(const char *sim)
{
    return starts_with(sim, core_prefix) ? sim + strlen(core_prefix) : NULL;
}

static bool set_ref(struct sim_ref *ref, enum sim_kind kind, const char *name)
{
    *ref = (struct sim_ref){.kind = kind};
    bool is_file = sim_is_file(ref);
    text_copy(ref->name, sizeof ref->name, is_file && !strchr(name, '/') ? "./" : "");
    text_append(ref->name, sizeof ref->name, "%s", name);
    return true;
}

static bool no_such_game(const char *name, const struct project *project, struct problem *problem)
{
    struct suggestion suggestion = {.word = name};
    char names[MESSAGE_SIZE / 2] = "";
    for (size_t i = 0; builtin_at(i); i++) {
        suggestion_offer(&suggestion, builtin_at(i)->name);
        text_append(names, sizeof names, "%s%s", i ? ", " : "", builtin_at(i)->name);
    }
    for (size_t i = 0; i < project->game_count; i++)
        suggestion_offer(&suggestion, project->games[i].name);
    problem_set(problem, VERDICT_UNUSABLE,
                "the game \"%.200s\" is not built in (%s) nor listed in %s", name, names,
                project->file ? project->file : "a simctl.json");
    if (suggestion.best) {
        text_append(problem->message, MESSAGE_SIZE, "; did you mean \"%s\"?", suggestion.best);
        problem_misspelt(problem, name, suggestion.best);
    } else {
        text_append(problem->message, MESSAGE_SIZE, "; give its module with --sim PATH");
        problem_hint(problem, REASON_NEEDS_FLAGS, "--sim");
    }
    return false;
}

static bool is_path(const char *sim)
{
    return strchr(sim, '/') || has_ending(sim, ".so") || has_ending(sim, ".lua");
}

static bool parse_direct(struct sim_ref *ref, const char *sim, const struct project *project,
                         struct problem *problem)
{
    struct stat status;
    if (core_name(sim)) return set_ref(ref, SIM_CORE, core_name(sim));
    if (builtin_named(sim)) return set_ref(ref, SIM_BUILTIN, sim);
    bool exists = stat(sim, &status) == 0;
    if (exists && S_ISREG(status.st_mode) && has_ending(sim, ".lua"))
        return set_ref(ref, SIM_LUA, sim);
    if (exists && S_ISREG(status.st_mode) && program_is(sim))
        return set_ref(ref, SIM_PROGRAM, sim) && program_admits(ref->name, problem);
    if (exists && S_ISREG(status.st_mode))
        return sanitizer_admits(sim, problem) && set_ref(ref, SIM_MODULE, sim);
    if (!is_path(sim)) return no_such_game(sim, project, problem);
    return FAIL_FOR(problem, has_ending(sim, ".lua") ? REASON_NONE : REASON_NO_MODULE,
                    VERDICT_UNUSABLE, "cannot open the %s %s: %s",
                    has_ending(sim, ".lua") ? "Lua file" : "module", sim,
                    exists ? "it is not a file" : strerror(errno));
}

bool sim_ref_parse(struct sim_ref *ref, const char *sim, struct problem *problem)
{
    struct project project = {0};
    if (!is_path(sim) && !project_find(&project, problem)) return false;
    const struct project_game *game = project_game(&project, sim);
    bool ok = parse_direct(ref, game && game->sim ? game->sim : sim, &project, problem);
    project_free(&project);
    return ok;
}

/* The name comes from a file that anyone may have sent, so it is only ever compared. */
static bool find_recorded_game(struct sim_ref *ref, const char *name, const struct project *project,
                               struct problem *problem)
{
    const struct project_game *game = project_game(project, name);
    if (game && game->sim) return parse_direct(ref, game->sim, project, problem);
    if (builtin_named(name)) return set_ref(ref, SIM_BUILTIN, name);
    if (core_name(name)) return set_ref(ref, SIM_INSTALLED_CORE, core_name(name));
    return no_such_game(name, project, problem);
}

bool stage_for_scenario(struct stage *stage, const struct scenario *scenario,
                        struct problem *problem)
{
    memset(stage, 0, sizeof *stage);
    return sim_ref_parse(&stage->sim, scenario->sim, problem) &&
           (!scenario->content || content_read(&stage->content, scenario->content, problem));
}

static bool wrong_content(const struct header *header, const char *path, struct problem *problem)
{
    if (header->content_size == 0)
        return FAIL(problem, VERDICT_UNUSABLE,
                    "the recording was made with no content, not with %s", path);
    problem_set(problem, VERDICT_UNUSABLE, "\"%.200s\" (%" PRIu64 " bytes, hash %016" PRIx64 ")",
                header_text(header, TEXT_CONTENT_NAME), header->content_size, header->content_hash);
    if (path) {
        problem_prefix(problem, "%s is not the content that the recording was made with, ", path);
    } else {
        problem_prefix(problem, "the recording needs the content ");
        text_append(problem->message, MESSAGE_SIZE,
                    "; give it with --content FILE, or list it in simctl.json");
        problem_hint(problem, REASON_NEEDS_FLAGS, "--content");
    }
    return false;
}

static bool find_recorded_content(struct content *content, struct recording *recording,
                                  const struct project *project, struct problem *problem)
{
    const struct header *header = recording->header;
    const struct entry *first = recording_peek(recording, problem);
    if (!first) return false;
    if (first->kind == ENTRY_CONTENT) {
        if (!content_copy(content, first->data, first->size, problem)) return false;
        return content_is(content, header) ||
               FAIL(problem, VERDICT_UNUSABLE,
                    "the embedded content is not the one that was recorded");
    }
    const struct project_game *game = project_game(project, header_text(header, TEXT_GAME));
    for (size_t i = 0; game && i < game->content_count; i++)
        if (content_search(content, game->content[i], header)) return true;
    wrong_content(header, NULL, problem);
    for (size_t i = 0; game && i < game->content_count; i++)
        if (access(game->content[i], F_OK) != 0)
            text_append(problem->message, MESSAGE_SIZE, " (%s, listed there, does not exist)",
                        game->content[i]);
    return false;
}

static bool take_content(struct content *content, struct recording *recording, const char *path,
                         bool any_content, struct problem *problem)
{
    const struct header *header = recording->header;
    if (path)
        return content_read(content, path, problem) &&
               (any_content || content_is(content, header) || wrong_content(header, path, problem));
    if (header->content_size == 0) return true;
    struct project project = {0};
    if (!project_find(&project, problem)) return false;
    bool found = find_recorded_content(content, recording, &project, problem);
    project_free(&project);
    return found;
}

static bool take_game(struct sim_ref *ref, const struct header *header, const char *sim,
                      struct problem *problem)
{
    if (sim) return sim_ref_parse(ref, sim, problem);
    struct project project = {0};
    if (!project_find(&project, problem)) return false;
    bool found = find_recorded_game(ref, header_text(header, TEXT_GAME), &project, problem);
    project_free(&project);
    return found;
}

bool stage_for_recording(struct stage *stage, struct recording *recording, const char *sim,
                         const char *content, bool any_content, struct problem *problem)
{
    memset(stage, 0, sizeof *stage);
    return take_game(&stage->sim, recording->header, sim, problem) &&
           take_content(&stage->content, recording, content, any_content, problem);
}

bool stage_for_kept(struct stage *stage, const struct kept_recording *file, const char *sim,
                    const char *content, bool any_content, struct problem *problem)
{
    struct recording recording = {0};
    bool ok = recording_reopen(&recording, file, problem) &&
              stage_for_recording(stage, &recording, sim, content, any_content, problem);
    recording_close(&recording);
    return ok;
}

bool stage_content_only(struct stage *stage, struct recording *recording, const char *content,
                        struct problem *problem)
{
    memset(stage, 0, sizeof *stage);
    return take_content(&stage->content, recording, content, false, problem);
}

void stage_free(struct stage *stage)
{
    content_free(&stage->content);
}
