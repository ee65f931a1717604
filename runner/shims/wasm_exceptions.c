/* C++ exceptions on WASI, whose C++ library is built without them. The engine unwinds the stack;
 * this keeps the thrown objects, and tells each landing pad which of its handlers fits. It follows
 * the Itanium C++ ABI, with the tables that clang writes for -fwasm-exceptions. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __wasm__
enum { HEADER_SIZE = 32, OMITTED = 0xff };

struct type;

struct type_methods {
    void *others[4];
    bool (*can_catch)(const struct type *self, const struct type *thrown, void **object);
};

struct type {
    const struct type_methods *methods;
};

/* It lies just before the object, and is what the engine carries. */
struct thrown {
    const struct type *type;
    void *(*destroy)(void *object);
    void *adjusted; /* the object, as the handler's type sees it */
    unsigned references;
};

/* One for each handler that is running, the innermost first. */
struct handler {
    struct thrown *thrown;
    struct handler *outer;
};

struct {
    uintptr_t pad;
    const uint8_t *table;
    intptr_t selector;
} __wasm_lpad_context;

static struct handler *handlers;
static unsigned in_flight;

static struct thrown *header_of(void *object)
{
    return (struct thrown *)((char *)object - HEADER_SIZE);
}

static void *object_of(struct thrown *thrown)
{
    return (char *)thrown + HEADER_SIZE;
}

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory) abort();
    return memory;
}

void *__cxa_allocate_exception(size_t size)
{
    return object_of(allocate(HEADER_SIZE + size));
}

void __cxa_free_exception(void *object)
{
    free(header_of(object));
}

void __cxa_increment_exception_refcount(void *object)
{
    if (object) header_of(object)->references++;
}

void __cxa_decrement_exception_refcount(void *object)
{
    if (!object || --header_of(object)->references > 0) return;
    if (header_of(object)->destroy) header_of(object)->destroy(object);
    __cxa_free_exception(object);
}

/* The flight holds a reference, which the handler takes over. */
void __cxa_rethrow_primary_exception(void *object)
{
    if (!object) return;
    header_of(object)->references++;
    header_of(object)->adjusted = object;
    in_flight++;
    __builtin_wasm_throw(0, header_of(object));
}

void __cxa_throw(void *object, const struct type *type, void *(*destroy)(void *))
{
    *header_of(object) = (struct thrown){.type = type, .destroy = destroy};
    __cxa_rethrow_primary_exception(object);
}

void __cxa_rethrow(void)
{
    if (!handlers) abort();
    __cxa_rethrow_primary_exception(object_of(handlers->thrown));
}

void *__cxa_get_exception_ptr(struct thrown *thrown)
{
    return thrown->adjusted;
}

void *__cxa_begin_catch(struct thrown *thrown)
{
    struct handler *handler = allocate(sizeof *handler);
    *handler = (struct handler){thrown, handlers};
    handlers = handler;
    in_flight--;
    return thrown->adjusted;
}

void __cxa_end_catch(void)
{
    struct handler ended = *handlers;
    free(handlers);
    handlers = ended.outer;
    __cxa_decrement_exception_refcount(object_of(ended.thrown));
}

void *__cxa_current_primary_exception(void)
{
    if (!handlers) return NULL;
    handlers->thrown->references++;
    return object_of(handlers->thrown);
}

unsigned __cxa_uncaught_exceptions(void)
{
    return in_flight;
}

bool __cxa_uncaught_exception(void)
{
    return in_flight > 0;
}

/* LEB128. */
static intptr_t read_number(const uint8_t **at, bool is_signed)
{
    uint64_t number = 0;
    unsigned shift = 0;
    uint8_t byte = 0;
    do {
        byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80);
    return (intptr_t)(is_signed && byte & 0x40 ? number - ((uint64_t)1 << shift) : number);
}

/* The table has a header, each pad's first action, the actions, and the types counting backwards.
 */
int _Unwind_CallPersonality(struct thrown *thrown)
{
    const uint8_t *at = __wasm_lpad_context.table + 1;
    intptr_t to_types = *at++ == OMITTED ? 0 : read_number(&at, false);
    const uint8_t *types = at++ + to_types;
    intptr_t pads_size = read_number(&at, false);
    const uint8_t *actions = at + pads_size;
    intptr_t first = 0;
    for (uintptr_t pad = 0; pad <= __wasm_lpad_context.pad; pad++) {
        read_number(&at, false);
        first = read_number(&at, false);
    }
    __wasm_lpad_context.selector = 0;
    for (const uint8_t *action = first ? actions + first - 1 : NULL; action;) {
        intptr_t index = read_number(&action, true);
        const struct type *type = NULL;
        void *object = object_of(thrown);
        if (index > 0) memcpy(&type, types - (size_t)index * sizeof(void *), sizeof(void *));
        if (index > 0 && (!type || type->methods->can_catch(type, thrown->type, &object))) {
            thrown->adjusted = object;
            __wasm_lpad_context.selector = index;
            break;
        }
        at = action;
        intptr_t to_next = read_number(&at, true);
        action = to_next ? action + to_next : NULL;
    }
    return 0;
}
#endif
