/* Picks the line of a store's stack that its programmer would call the store. */
#include <string.h>

#include "hunt/stores.h"
#include "run/death.h"

/* The most lines, from its name to its last code, that a function has and is still a helper. The
 * optimiser inlines long functions too, so being inlined says nothing. */
enum { SETTER_LINES = 4, INLINE_HELPER_LINES = 8, HEADER_HELPER_LINES = 20 };

static bool is_header(const char *file)
{
    static const char *const endings[] = {".h",   ".hh",  ".hpp", ".hxx", ".h++",
                                          ".inl", ".ipp", ".tpp", ".tcc"};
    const char *dot = strrchr(file, '.');
    for (size_t i = 0; dot && i < sizeof endings / sizeof *endings; i++)
        if (strcasecmp(dot, endings[i]) == 0) return true;
    return false;
}

/* Does the function only do what its caller decided? */
static bool is_helper(const struct frame *frame)
{
    const struct function_shape *shape = &frame->shape;
    if (shape->is_generated) return true;
    if (is_header(frame->file)) return shape->lines <= HEADER_HELPER_LINES;
    if (shape->lines == 0) return false;
    if (shape->is_declared_inline) return shape->lines <= INLINE_HELPER_LINES;
    return shape->lines <= SETTER_LINES && shape->takes_value;
}

void store_name(struct namer *namer, const struct store *store, const char *module,
                struct store_site *site)
{
    enum { MOST_FRAMES = 4 * STORE_FRAMES, NONE = MOST_FRAMES };
    struct frame frames[MOST_FRAMES];
    size_t count = namer_frames(namer, store->stack, store->depth, frames, MOST_FRAMES);
    size_t own = NONE;
    size_t end = 0;
    for (bool settled = false; end < count && !frame_calls_hook(&frames[end]); end++) {
        if (settled || !frame_is_games(&frames[end], module)) continue;
        if (own != NONE && frames[end].line == 0) continue;
        own = end;
        settled = frames[end].line > 0 && !is_helper(&frames[end]);
    }
    if (own == NONE) own = 0;
    /* Below a thread's first function there is only the library that started it. */
    while (end > own + 1 && !frame_is_games(&frames[end - 1], module)) end--;
    /* Templates can bury the game's frame: the innermost is kept, and those nearest to the game. */
    size_t dropped = own > STORE_FRAMES / 2 ? own - STORE_FRAMES / 2 : 0;
    memset(site, 0, sizeof *site);
    site->own = (uint32_t)(own - dropped);
    for (size_t i = 0; i < end && site->frame_count < STORE_FRAMES; i += i ? 1 : 1 + dropped)
        site->frames[site->frame_count++] = frames[i];
}
