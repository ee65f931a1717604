#include "scenario/project.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "format/json_check.h"
#include "intake/http.h"

char *project_sim_beside(const char *file, const char *sim)
{
    static const char libretro[] = "libretro:";
    int prefix = strncmp(sim, libretro, strlen(libretro)) == 0 ? (int)strlen(libretro) : 0;
    const char *ending = strrchr(sim, '.');
    bool is_module = ending && (strcmp(ending, ".so") == 0 || strcmp(ending, ".lua") == 0);
    if (!is_module && !strpbrk(sim, "/\\")) return text_clone(sim);

    char *path = file_beside(file, sim + prefix);
    char *whole = NULL;
    if (path && asprintf(&whole, "%.*s%s", prefix, sim, path) < 0) whole = NULL;
    free(path);
    return whole;
}

static bool read_sim(const struct json_check *check, const cJSON *item, struct project_game *game)
{
    const char *sim = NULL;
    if (!json_check_text(check, item, &sim)) return false;
    if (!sim) return true;
    game->sim = project_sim_beside(check->file, sim);
    return game->sim || FAIL_MEMORY(check->problem);
}

static bool read_paths(const struct json_check *check, const cJSON *item, const char *wanted,
                       char ***paths, size_t *count)
{
    if (!item) return true;
    bool is_list = cJSON_IsArray(item);
    if (!is_list && !cJSON_IsString(item)) return JSON_REFUSE(check, item, wanted);
    *paths = calloc((size_t)cJSON_GetArraySize(item) + 1, sizeof **paths);
    if (!*paths) return FAIL_MEMORY(check->problem);

    for (const cJSON *one = is_list ? item->child : item; one; one = is_list ? one->next : NULL) {
        const char *written = NULL;
        if (!json_check_text(check, one, &written)) return false;
        char *path = is_url(written) ? text_clone(written) : file_beside(check->file, written);
        if (!path) return FAIL_MEMORY(check->problem);
        (*paths)[(*count)++] = path;
    }
    return true;
}

static bool read_text(const struct json_check *check, const cJSON *item, char **copy)
{
    const char *text = NULL;
    if (!json_check_text(check, item, &text)) return false;
    return !text || (*copy = text_clone(text)) != NULL || FAIL_MEMORY(check->problem);
}

static bool read_recipe(const struct json_check *check, const cJSON *item,
                        struct project_game *game)
{
    if (json_member(item, "build") && json_member(item, "sources"))
        return JSON_FAIL(check, item, "give \"build\" or \"sources\", not both");
    return read_paths(check, json_member(item, "sources"), "a path, or a list of source files",
                      &game->sources, &game->source_count) &&
           read_text(check, json_member(item, "cflags"), &game->cflags) &&
           read_text(check, json_member(item, "build"), &game->build);
}

static bool read_game(const struct json_check *check, const cJSON *item, struct project_game *game)
{
    static const char *const keys[] = {"sim",   "content",  "sources", "cflags",
                                       "build", "bindings", NULL};
    game->name = text_clone(item->string);
    if (!game->name) return FAIL_MEMORY(check->problem);
    if (cJSON_IsString(item)) return read_sim(check, item, game);
    if (!cJSON_IsObject(item))
        return JSON_REFUSE(check, item, "a path, or an object with \"sim\" and \"content\"");
    return json_check_keys(check, item, keys) && read_sim(check, json_member(item, "sim"), game) &&
           read_paths(check, json_member(item, "content"), "a path, or a list of files and folders",
                      &game->content, &game->content_count) &&
           read_recipe(check, item, game);
}

static bool read_games(const struct json_check *check, struct project *project)
{
    static const char *const keys[] = {"games", "verify", "description", NULL};
    if (!json_check_keys(check, check->root, keys)) return false;
    if (!read_paths(check, json_member(check->root, "verify"),
                    "a path, or a list of paths and URLs", &project->verify,
                    &project->verify_count))
        return false;
    const cJSON *games = json_member(check->root, "games");
    if (!json_check_object(check, games)) return false;
    project->games = calloc((size_t)cJSON_GetArraySize(games) + 1, sizeof *project->games);
    if (!project->games) return FAIL_MEMORY(check->problem);

    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, games)
        if (!read_game(check, item, &project->games[project->game_count++])) return false;
    return true;
}

/* Leaves `file` NULL if there is none. Shortens `folder` as it goes up. */
static bool find_upwards(char *folder, char **file, struct problem *problem)
{
    if (strcmp(folder, "/") == 0) folder[0] = '\0';
    for (;;) {
        char *path = NULL;
        struct stat status;
        if (asprintf(&path, "%s/simctl.json", folder) < 0) return FAIL_MEMORY(problem);
        /* A broken link counts, so that it is reported and not passed over. */
        if (lstat(path, &status) == 0) {
            *file = path;
            return true;
        }
        free(path);
        char *slash = strrchr(folder, '/');
        if (!slash) return true;
        *slash = '\0';
    }
}

bool project_find(struct project *project, struct problem *problem)
{
    *project = (struct project){0};
    char *folder = getcwd(NULL, 0);
    if (!folder) return true; /* a folder that was deleted is in no project */
    bool searched = find_upwards(folder, &project->file, problem);
    free(folder);
    if (!project->file) return searched;

    cJSON *root = json_read_file(project->file, problem);
    const struct json_check check = {project->file, root, problem};
    bool done = root && read_games(&check, project);
    cJSON_Delete(root);
    if (!done) project_free(project);
    return done;
}

const struct project_game *project_game(const struct project *project, const char *name)
{
    for (size_t i = 0; i < project->game_count; i++)
        if (strcmp(project->games[i].name, name) == 0) return &project->games[i];
    return NULL;
}

void project_free(struct project *project)
{
    for (size_t i = 0; i < project->game_count; i++) {
        struct project_game *game = &project->games[i];
        for (size_t j = 0; j < game->content_count; j++) free(game->content[j]);
        for (size_t j = 0; j < game->source_count; j++) free(game->sources[j]);
        free(game->content);
        free(game->sources);
        free(game->cflags);
        free(game->build);
        free(game->sim);
        free(game->name);
    }
    for (size_t i = 0; i < project->verify_count; i++) free(project->verify[i]);
    free(project->verify);
    free(project->games);
    free(project->file);
    *project = (struct project){0};
}
