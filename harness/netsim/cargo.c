#include "netsim/cargo.h"

#include <dlfcn.h>
#include <string.h>

/* A pointer out of a flat state travels if it still is what `init` made it, or leads into the
 * game's own module. Both codes lie far above any offset into a state. */
#define AS_AFTER_INIT UINTPTR_MAX
#define IN_MODULE (UINTPTR_MAX / 2 + 1)

static uintptr_t pointer_at(const void *state, size_t offset)
{
    uintptr_t value;
    memcpy(&value, (const uint8_t *)state + offset, sizeof value);
    return value;
}

static uintptr_t module_around(const void *slot)
{
    Dl_info info;
    void *address;
    memcpy(&address, slot, sizeof address);
    return dladdr(address, &info) ? (uintptr_t)info.dli_fbase : 0;
}

bool cargo_is_possible(const struct instance *instance, const struct sim_ref *sim)
{
    if (sim->kind != SIM_CORE && sim->kind != SIM_INSTALLED_CORE)
        return game_has_snapshots(instance->game);
    struct buffer saved = {0};
    bool has_save_states = game_save(instance->game, instance->state, &saved) && saved.size > 0;
    buffer_free(&saved);
    return has_save_states;
}

bool cargo_begin(struct cargo *cargo)
{
    const struct game *game = cargo->instance->game;
    cargo->initial.size = 0;
    return !game->module.copies_state || game->flat.pointers.size == 0 ||
           buffer_append(&cargo->initial, cargo->instance->state, game->build.state_size) ||
           FAIL_MEMORY(&game->watch->result.problem);
}

/* Returns 0 if it cannot travel. */
static uintptr_t encode_pointer(const struct cargo *cargo, size_t offset)
{
    const uint8_t *state = cargo->instance->state;
    uintptr_t own = module_around(&cargo->instance->game->module.def.tick);
    if (pointer_at(state, offset) == pointer_at(cargo->initial.data, offset)) return AS_AFTER_INIT;
    if (!cargo->is_one_build || module_around(state + offset) != own) return 0;
    return IN_MODULE + (pointer_at(state, offset) - own);
}

static uintptr_t decode_pointer(const struct cargo *cargo, size_t offset, uintptr_t code)
{
    if (code == AS_AFTER_INIT) return pointer_at(cargo->initial.data, offset);
    return module_around(&cargo->instance->game->module.def.tick) + (code - IN_MODULE);
}

/* Rewrites the pointers that lead outside: for the journey, or with `arrived`, after it. */
static bool carry_pointers(struct cargo *cargo, uint8_t *bytes, const void *arrived)
{
    const struct buffer *pointers = &cargo->instance->game->flat.pointers;
    const struct flat_run *runs = BUFFER_ITEMS(*pointers, struct flat_run);
    for (size_t r = 0; r < BUFFER_COUNT(*pointers, struct flat_run); r++) {
        for (uint32_t i = 0; i < runs[r].count; i++) {
            size_t offset = runs[r].offset + (size_t)i * runs[r].stride;
            uintptr_t value = pointer_at(arrived ? arrived : bytes, offset);
            if (arrived ? value < IN_MODULE : value != POINTER_OUTSIDE) continue;
            value = arrived ? decode_pointer(cargo, offset, value) : encode_pointer(cargo, offset);
            memcpy(bytes + offset, &value, sizeof value);
            if (arrived || value != 0) continue;
            cargo->stray_pointer = runs[r].field;
            return false;
        }
    }
    return true;
}

size_t cargo_save(struct cargo *cargo, void *buffer, size_t capacity, bool travels)
{
    struct game *game = cargo->instance->game;
    const void *state = cargo->instance->state;
    size_t size = game->build.state_size;
    if (game->failed) return 0;
    if (!game->module.copies_state) {
        /* One more byte, since a game may save nothing, and 0 means failure. */
        if (!game_save(game, state, &cargo->saved)) return 0;
        buffer_put_u8(&cargo->saved, 0);
        if (cargo->saved.size <= capacity) memcpy(buffer, cargo->saved.data, cargo->saved.size);
        return cargo->saved.failed ? 0 : cargo->saved.size;
    }
    if (size > capacity) return size;
    memcpy(buffer, state, size);
    if (!travels || layout_count(&game->build.state_layout) == 0) return size;
    flat_detach(&game->flat, state, buffer);
    if (game->flat.mask) flat_mask(&game->flat, buffer, buffer, 0, size);
    cargo->stray_pointer = game->flat.union_pointer;
    return !cargo->stray_pointer && carry_pointers(cargo, buffer, NULL) ? size : 0;
}

bool cargo_load(struct cargo *cargo, const void *data, size_t size, bool travels)
{
    struct game *game = cargo->instance->game;
    void *state = cargo->instance->state;
    if (game->failed || size == 0) return false;
    if (!game->module.copies_state) return game_load_saved(game, state, data, size - 1);
    if (size != game->build.state_size) return false;
    memcpy(state, data, size);
    if (!travels) return true;
    flat_attach(&game->flat, state);
    return carry_pointers(cargo, state, data);
}

void cargo_free(struct cargo *cargo)
{
    buffer_free(&cargo->initial);
    buffer_free(&cargo->saved);
}
