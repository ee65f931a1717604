#include "library.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define ENTRY_POINT(name)                                   \
    {                                                       \
        "retro_" #name, offsetof(struct core_library, name) \
    }

static const struct {
    const char *symbol;
    size_t offset;
} entry_points[] = {
    ENTRY_POINT(api_version),
    ENTRY_POINT(get_system_info),
    ENTRY_POINT(get_system_av_info),
    ENTRY_POINT(set_environment),
    ENTRY_POINT(set_video_refresh),
    ENTRY_POINT(set_audio_sample),
    ENTRY_POINT(set_audio_sample_batch),
    ENTRY_POINT(set_input_poll),
    ENTRY_POINT(set_input_state),
    ENTRY_POINT(set_controller_port_device),
    ENTRY_POINT(init),
    ENTRY_POINT(deinit),
    ENTRY_POINT(load_game),
    ENTRY_POINT(unload_game),
    ENTRY_POINT(run),
    ENTRY_POINT(serialize_size),
    ENTRY_POINT(serialize),
    ENTRY_POINT(unserialize),
    ENTRY_POINT(get_memory_data),
    ENTRY_POINT(get_memory_size),
};

void core_slug(const char *name, char slug[CORE_NAME_SIZE])
{
    size_t length = 0;
    bool in_gap = false;
    for (; *name && length + 2 < CORE_NAME_SIZE; name++) {
        /* Not tolower, whose answer depends on the locale. */
        char letter = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        bool is_kept = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
        if (is_kept && in_gap && length > 0) slug[length++] = '-';
        if (is_kept) slug[length++] = letter;
        in_gap = !is_kept;
    }
    slug[length] = '\0';
}

static bool is_loaded(const char *path)
{
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (handle) dlclose(handle);
    return handle != NULL;
}

/* dlclose cannot unload some libraries, many in C++ among them, but a copy gets new globals. The
 * descriptor stays open: the loader would take another copy with its number for this one. */
static bool copy_to_memory(const char *path, char *copy_path, size_t capacity)
{
    int original = open(path, O_RDONLY | O_CLOEXEC);
    if (original < 0) return false;
    int copy = memfd_create("libretro-core", MFD_CLOEXEC);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0) sent = sendfile(copy, original, NULL, 1 << 30);
    close(original);
    if (sent < 0 && copy >= 0) close(copy);
    snprintf(copy_path, capacity, "/proc/self/fd/%d", copy);
    return sent == 0;
}

static void copy_trimmed(char out[CORE_NAME_SIZE], const char *text)
{
    snprintf(out, CORE_NAME_SIZE, "%s", text ? text : "");
    for (size_t length = strlen(out); length > 0 && out[length - 1] == ' ';) out[--length] = '\0';
}

static bool read_facts(struct core_library *library, const char *path, struct retro_error *error)
{
    unsigned version = library->api_version();
    if (version != RETRO_API_VERSION)
        return REFUSE(error, "%s is for version %u of libretro, and simctl has version %d", path,
                      version, RETRO_API_VERSION);
    struct retro_system_info info = {0};
    library->get_system_info(&info);
    struct core_facts *facts = &library->facts;
    const char *extensions = info.valid_extensions ? info.valid_extensions : "";
    copy_trimmed(facts->name, info.library_name);
    copy_trimmed(facts->version, info.library_version);
    snprintf(facts->extension, sizeof facts->extension, "%.*s", (int)strcspn(extensions, "|/"),
             extensions);
    facts->needs_path = info.need_fullpath;
    core_slug(facts->name, facts->slug);
    return facts->slug[0] || REFUSE(error, "the core %s does not give its name", path);
}

static bool bind_entry_points(struct core_library *library, const char *path,
                              struct retro_error *error)
{
    for (size_t i = 0; i < sizeof entry_points / sizeof *entry_points; i++) {
        void *address = dlsym(library->handle, entry_points[i].symbol);
        if (!address)
            return REFUSE(error, "%s is not a libretro core: it has no %s", path,
                          entry_points[i].symbol);
        memcpy((char *)library + entry_points[i].offset, &address, sizeof address);
    }
    return true;
}

bool core_library_open(struct core_library *library, const char *path, bool has_run,
                       struct retro_error *error)
{
    char copy_path[32];
    bool needs_copy = has_run && is_loaded(path);
    if (needs_copy && !copy_to_memory(path, copy_path, sizeof copy_path))
        return REFUSE(error, "cannot load %s afresh: %s", path, strerror(errno));
    library->handle = dlopen(needs_copy ? copy_path : path, RTLD_NOW | RTLD_LOCAL);
    if (!library->handle) return REFUSE(error, "cannot load the core: %s", dlerror());
    if (bind_entry_points(library, path, error) && read_facts(library, path, error)) return true;
    core_library_close(library);
    return false;
}

void core_library_close(struct core_library *library)
{
    if (library->handle) dlclose(library->handle);
    library->handle = NULL;
}
