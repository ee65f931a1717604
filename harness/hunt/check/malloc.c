/* The allocation functions as a trial's process sees them. Only the game's calls reach its heap,
 * but anyone may free what came from there. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "hunt/check/heap.h"

#define CALLER __builtin_return_address(0)

static struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *memory, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void (*free)(void *memory);
    size_t (*malloc_usable_size)(void *memory);
} real;

static void *or_no_memory(void *memory)
{
    if (!memory) errno = ENOMEM;
    return memory;
}

static void *allocate(const void *caller, size_t size, size_t alignment)
{
    if (game_is_caller(caller)) return or_no_memory(heap_allocate(size, alignment, false));
    return alignment ? real.memalign(alignment, size) : real.malloc(size);
}

static void *wrap_malloc(size_t size)
{
    return allocate(CALLER, size, 0);
}

static void *wrap_memalign(size_t alignment, size_t size)
{
    return allocate(CALLER, size, alignment);
}

static void *wrap_aligned_new(size_t size, size_t alignment)
{
    return allocate(CALLER, size, alignment);
}

static int wrap_posix_memalign(void **out, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) return EINVAL;
    void *memory = allocate(CALLER, size, alignment);
    if (memory) *out = memory;
    return memory ? 0 : ENOMEM;
}

static void *wrap_calloc(size_t count, size_t size)
{
    if (!game_is_caller(CALLER)) return real.calloc(count, size);
    return or_no_memory(size && count > SIZE_MAX / size ? NULL
                                                        : heap_allocate(count * size, 0, true));
}

static void wrap_free(void *memory)
{
    struct block *block = heap_block_at(memory);
    if (block) heap_release(block);
    if (!heap_owns(memory)) real.free(memory);
}

static void *reallocate(const void *caller, void *memory, size_t size)
{
    if (!memory) return allocate(caller, size, 0);
    if (!heap_owns(memory)) return real.realloc(memory, size);
    struct block *block = heap_block_at(memory);
    void *moved = size ? or_no_memory(heap_allocate(size, 0, false)) : NULL;
    if (block && moved) memcpy(moved, memory, size < block->size ? size : block->size);
    if (block && (moved || size == 0)) heap_release(block);
    return moved;
}

static void *wrap_realloc(void *memory, size_t size)
{
    return reallocate(CALLER, memory, size);
}

static void *wrap_reallocarray(void *memory, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / size) return or_no_memory(NULL);
    return reallocate(CALLER, memory, count * size);
}

static size_t wrap_malloc_usable_size(void *memory)
{
    if (!heap_owns(memory)) return real.malloc_usable_size(memory);
    const struct block *block = heap_block_at(memory);
    return block ? block->size : 0;
}

static char *copy_text(const void *caller, const char *text, size_t length)
{
    char *copy = allocate(caller, length + 1, 0);
    if (!copy) return NULL;
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

static char *wrap_strdup(const char *text)
{
    return copy_text(CALLER, text, strlen(text));
}

static char *wrap_strndup(const char *text, size_t most)
{
    return copy_text(CALLER, text, strnlen(text, most));
}

bool heap_bind(void)
{
    static const struct binding functions[] = {BINDING(malloc, real),
                                               BINDING(calloc, real),
                                               BINDING(realloc, real),
                                               BINDING(memalign, real),
                                               BINDING(free, real),
                                               BINDING(malloc_usable_size, real),
                                               REPLACEMENT("aligned_alloc", wrap_memalign),
                                               REPLACEMENT("posix_memalign", wrap_posix_memalign),
                                               REPLACEMENT("reallocarray", wrap_reallocarray),
                                               REPLACEMENT("strdup", wrap_strdup),
                                               REPLACEMENT("strndup", wrap_strndup)};
    /* The C++ library's new and delete call malloc and free, but a sanitizer's do not. */
    static const struct binding operators[] = {
        REPLACEMENT("_ZnwmSt11align_val_t*", wrap_aligned_new),
        REPLACEMENT("_ZnamSt11align_val_t*", wrap_aligned_new),
        REPLACEMENT("_Znwm*", wrap_malloc),
        REPLACEMENT("_Znam*", wrap_malloc),
        REPLACEMENT("_ZdlPv*", wrap_free),
        REPLACEMENT("_ZdaPv*", wrap_free)};
    bool is_sanitized = dlsym(RTLD_DEFAULT, "__asan_init") != NULL;
    return bindings_install(functions, sizeof functions / sizeof *functions) &&
           (!is_sanitized || bindings_install(operators, sizeof operators / sizeof *operators));
}
