/* Finds out, before any match, what a game's builds can do. */
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "debuginfo/copies.h"
#include "format/header_codec.h"
#include "netsim/cargo.h"
#include "netsim/netsim.h"

enum { HEADER_ROOM = 64 << 20 };

/* It is shared with the child. */
struct probe {
    const struct netsim_game *game;
    const struct scenario *scenario;
    uint32_t build;
    uint32_t max_players;
    bool has_snapshots, copies_state, is_singleton;
    uint64_t identity;
    size_t header_size;
    uint8_t header[HEADER_ROOM];
};

static void probe_build(void *context, struct watch *watch)
{
    struct probe *probe = context;
    const struct scenario *scenario = probe->scenario;
    struct problem *problem = &watch->result.problem;
    struct game game;
    struct buffer header = {0};
    if (game_load(&game, &probe->game->builds[probe->build].sim, watch)) {
        const simctl_sim_def *def = &game.module.def;
        uint32_t players =
            scenario->players < def->max_players ? scenario->players : def->max_players;
        probe->max_players = def->max_players;
        probe->copies_state = game.module.copies_state;
        probe->is_singleton = def->flags & SIMCTL_SINGLETON;
        if (game_open(&game, &(struct match_def){scenario->seed, players, -1, scenario->params,
                                                 &probe->game->content}) &&
            header_encode(&game.build, &header, problem) &&
            (header.size <= HEADER_ROOM || FAIL_MEMORY(problem)))
            memcpy(probe->header, header.data, probe->header_size = header.size);
        struct instance instance = {&game, NULL};
        const struct sim_ref *sim = &probe->game->builds[probe->build].sim;
        if (problem->verdict == VERDICT_PASS && (instance.state = game_new_state(&game)))
            probe->has_snapshots = cargo_is_possible(&instance, sim);
        game_free_state(&game, instance.state);
        const char *identity = header_text(&game.build, TEXT_IDENTITY);
        probe->identity = hash_bytes(identity, strlen(identity));
    }
    game_close(&game);
    game_free(&game);
    buffer_free(&header);
}

static bool compare_builds(struct netsim_game *game, const struct probe *probe,
                           const struct header *other, struct problem *problem)
{
    const struct header *first = &game->header;
    const char *name = game->builds[probe->build].sim.name;
    if (probe->max_players < game->max_players) game->max_players = probe->max_players;
    game->has_snapshots &= probe->has_snapshots;
    if (probe->copies_state && (other->state_size != first->state_size ||
                                !layout_equal(&other->state_layout, &first->state_layout)))
        text_copy(game->stays_because, sizeof game->stays_because,
                  "the builds lay it out differently, and have no `save` and `load`");
    bool is_same_game = strcmp(header_text(first, TEXT_GAME), header_text(other, TEXT_GAME)) == 0;
    bool have_layouts = layout_count(&first->input_layout) && layout_count(&other->input_layout);
    return !is_same_game || !have_layouts ||
           layout_equal(&first->input_layout, &other->input_layout) ||
           FAIL(problem, VERDICT_UNUSABLE, "%s lays its input out differently from %s", name,
                game->builds[0].sim.name);
}

static bool take_probe(struct netsim_game *game, struct probe *probe, struct problem *problem)
{
    struct netsim_build *build = &game->builds[probe->build];
    const struct buffer bytes = {.data = probe->header, .size = probe->header_size};
    build->identity = probe->identity;
    /* Only a module can be loaded again, with globals of its own. */
    build->shares_process = !probe->is_singleton && build->sim.kind == SIM_MODULE &&
                            module_copies_are_apart(build->sim.name);
    if (probe->build == 0) {
        game->max_players = probe->max_players;
        game->has_snapshots = probe->has_snapshots;
        return header_decode(&bytes, &game->header, problem);
    }
    struct header other = {0};
    bool ok =
        header_decode(&bytes, &other, problem) && compare_builds(game, probe, &other, problem);
    header_free(&other);
    return ok;
}

bool netsim_game_probe(struct netsim_game *game, const struct scenario *scenario, struct run *run)
{
    struct problem *problem = &run->result.problem;
    struct probe *probe = shared_memory(sizeof *probe);
    bool ok = probe || FAIL_MEMORY(problem);
    for (uint32_t build = 0; ok && build < game->build_count; build++) {
        probe->game = game;
        probe->scenario = scenario;
        probe->build = build;
        child_run(&(struct child_def){probe_build, probe, game->timeout_s, false}, run);
        ok = problem->verdict == VERDICT_PASS && take_probe(game, probe, problem);
    }
    if (!game->has_snapshots)
        text_copy(game->stays_because, sizeof game->stays_because,
                  "the game has no `save` and `load` hooks");
    shared_memory_free(probe, sizeof *probe);
    return ok;
}

void netsim_game_free(struct netsim_game *game)
{
    content_free(&game->content);
    content_free(&game->next_content);
    header_free(&game->header);
}
