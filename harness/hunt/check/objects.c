#include "hunt/check/objects.h"

#include <dlfcn.h>
#include <string.h>

#include "debuginfo/debuginfo.h"
#include "os/paths.h"

enum { MAX_OBJECTS = 64 };

/* A wrapper has no other way to be given these. */
static struct {
    const struct watch *watch;
    bool is_built_in, is_program;
    size_t old_count, host_count;
    const void *old[MAX_OBJECTS]; /* the program headers of what was loaded before the game */
    struct span host_code[MAX_OBJECTS];
} process;

static _Thread_local bool is_game_thread;

struct walk {
    void (*visit)(void *context, const loaded_object *object);
    void *context;
};

static int visit_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const struct walk *walk = context;
    walk->visit(walk->context, object);
    return 0;
}

void objects_each(void (*visit)(void *context, const loaded_object *object), void *context)
{
    dl_iterate_phdr(visit_object, &(struct walk){visit, context});
}

static bool starts_with_any(const char *name, const char *const *starts)
{
    for (; *starts; starts++)
        if (starts_with(name, *starts)) return true;
    return false;
}

bool object_is_kernels(const loaded_object *object)
{
    return starts_with(object->dlpi_name, "linux-vdso") ||
           starts_with(object->dlpi_name, "linux-gate");
}

enum object_role object_role(const loaded_object *object)
{
    static const char *const hosts[] = {"libc.so",     "ld-linux",    "ld64.so", "libasan.so",
                                        "libubsan.so", "libclang_rt", NULL};
    static const char *const runtimes[] = {"libstdc++.so", "libc++.so",  "libc++abi.so",
                                           "libgcc_s.so",  "libm.so",    "libgomp.so",
                                           "libomp.so",    "libunwind.", NULL};
    const char *name = base_name(object->dlpi_name);
    if (!*name) return process.is_built_in || process.is_program ? ROLE_GAME : ROLE_HOST;
    if (object_is_kernels(object) || starts_with_any(name, hosts) || strcmp(name, AGENT_NAME) == 0)
        return ROLE_HOST;
    return starts_with_any(name, runtimes) ? ROLE_RUNTIME : ROLE_GAME;
}

static struct span segment_span(const loaded_object *object, const ElfW(Phdr) * segment)
{
    return (struct span){(uint8_t *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz};
}

struct role_search {
    uintptr_t code;
    enum object_role role;
};

static void search_role(void *context, const loaded_object *object)
{
    struct role_search *search = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        struct span span = segment_span(object, &object->dlpi_phdr[i]);
        if (search->code - (uintptr_t)span.start < span.size) search->role = object_role(object);
    }
}

enum object_role role_at(const void *code)
{
    struct role_search search = {(uintptr_t)code, ROLE_GAME};
    objects_each(search_role, &search);
    return search.role;
}

static void note_old_object(void *context, const loaded_object *object)
{
    (void)context;
    if (process.old_count < MAX_OBJECTS) process.old[process.old_count++] = object->dlpi_phdr;
    if (object_role(object) != ROLE_HOST) return;
    for (size_t i = 0; i < object->dlpi_phnum && process.host_count < MAX_OBJECTS; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            process.host_code[process.host_count++] = segment_span(object, segment);
    }
}

void objects_start(const struct watch *watch, enum sim_kind kind)
{
    process.watch = watch;
    process.is_built_in = kind == SIM_BUILTIN;
    process.is_program = kind == SIM_PROGRAM;
    objects_each(note_old_object, NULL);
}

bool object_is_new(const loaded_object *object)
{
    /* A program was all there before simctl came. */
    if (process.is_program) return !library_is_systems(object->dlpi_name);
    if (!*object->dlpi_name) return process.is_built_in;
    for (size_t i = 0; i < process.old_count; i++)
        if (process.old[i] == object->dlpi_phdr) return false;
    return true;
}

struct span object_data(const loaded_object *object)
{
    struct span data = {0};
    struct span sealed = {0};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            data = segment_span(object, segment);
        if (segment->p_type == PT_GNU_RELRO) sealed = segment_span(object, segment);
    }
    /* The loader makes the start of the segment read-only, once it has filled it in. */
    if (!sealed.start || !data.start || sealed.start + sealed.size <= data.start) return data;
    size_t cut = (size_t)(sealed.start + sealed.size - data.start);
    return cut < data.size ? (struct span){data.start + cut, data.size - cut} : (struct span){0};
}

struct span object_thread_data(const loaded_object *object)
{
    struct span data = {object->dlpi_tls_data, 0};
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS) data.size = object->dlpi_phdr[i].p_memsz;
    if (data.start || data.size == 0) return data;
    void *(*find_block)(size_t * module_and_offset) = NULL;
    void *symbol = dlsym(RTLD_DEFAULT, "__tls_get_addr");
    memcpy(&find_block, &symbol, sizeof find_block);
    if (!find_block) return (struct span){0};
    data.start = find_block((size_t[]){object->dlpi_tls_modid, 0});
    return data;
}

void game_owns_thread(void)
{
    is_game_thread = true;
}

bool game_is_running(void)
{
    return is_game_thread || process.watch->hook != HOOK_NONE;
}

bool game_is_caller(const void *return_address)
{
    if (!game_is_running()) return false;
    /* The visitor's memory is simctl's, and a built-in game cannot be told from it. */
    if (process.is_built_in && process.watch->hook == HOOK_DESCRIBE) return false;
    for (size_t i = 0; i < process.host_count; i++) {
        const struct span *code = &process.host_code[i];
        if ((uintptr_t)return_address - (uintptr_t)code->start < code->size) return false;
    }
    return true;
}
