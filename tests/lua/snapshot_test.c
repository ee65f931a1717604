/* Snapshots that the adapter did not write, through its hooks. */
#include "base/random.h"
#include "lua/adapter.h"
#include "lua/common.h"

SUITE(lua_snapshots);

struct table {
    simctl_match match; /* first, so that `fail` can find the rest */
    const simctl_sim_def *def;
    void *state[8];
    const char *failure;
    uint8_t saved[1 << 16];
    size_t size;
};

static void on_fail(const simctl_match *match, const char *message)
{
    ((struct table *)match)->failure = format("%s", message);
}

static void start(struct table *table, const char *path)
{
    char error[LUA_MESSAGE_SIZE] = "";
    cr_assert(lua_is_installed(error, sizeof error), "%s", error);
    const struct lua_game *game = lua_game_load(path, error, sizeof error);
    cr_assert(game, "%s", error);
    table->def = &game->def;
    table->match = (simctl_match){.players = 1, .params = "{}", .content = "", .fail = on_fail};
    table->def->open(&table->match);
    table->def->init(&table->match, table->state);
    table->size = table->def->save(&table->match, table->state, table->saved, sizeof table->saved);
    cr_assert_null(table->failure, "%s", table->failure);
    cr_assert_leq(table->size, sizeof table->saved);
}

/* Returns why it was refused, or "". */
static const char *try_loading(struct table *table, size_t size)
{
    table->failure = NULL;
    table->def->load(&table->match, table->state, table->saved, size);
    const char *failure = table->failure ? table->failure : "";
    table->def->save(&table->match, table->state, NULL, 0);
    table->def->release(&table->match, table->state);
    table->def->init(&table->match, table->state);
    return failure;
}

static void stop(struct table *table)
{
    table->def->release(&table->match, table->state);
    table->def->close(&table->match);
}

Test(lua_snapshots, a_damaged_one_is_refused_or_is_some_state)
{
    static struct table table;
    uint64_t random = 1;
    uint64_t refused = 0;
    start(&table, in_repo("tests/lua/games/menagerie.lua"));
    cr_assert_str_empty(try_loading(&table, table.size));
    for (uint64_t i = 0; i < soak_count(60, 20000); i++) {
        size_t at = random_next(&random) % table.size;
        uint8_t byte = table.saved[at];
        if (i % 8 == 0) assert_contains(try_loading(&table, at), "the snapshot is damaged");
        table.saved[at] = (uint8_t)random_next(&random);
        refused += *try_loading(&table, table.size) != '\0';
        table.saved[at] = byte;
    }
    cr_assert_gt(refused, 0);
    stop(&table);
}

Test(lua_snapshots, one_cannot_hand_the_game_a_function_that_reaches_the_system)
{
    static struct table table;
    write_text("game.lua", "return {init = function() return {f = math.floor} end, tick = print}");
    start(&table, "game.lua");
    cr_assert_str_empty(try_loading(&table, table.size));
    char *name = memmem(table.saved, table.size, "math.floor", strlen("math.floor"));
    cr_assert(name);
    for (const char *other = "os.tmpname"; *other; other++) *name++ = *other;
    assert_contains(try_loading(&table, table.size), "may not refer to `os.tmpname`");
    stop(&table);
}
