#include "frontend.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* libretro's callbacks take no context, so they can reach the frontend only through this. */
static struct frontend *current;

struct frontend *frontend_current(void)
{
    return current;
}

void frontend_adopt(struct frontend *frontend)
{
    current = frontend;
}

/* Nothing is printed, but the last error may explain a failure to load. */
__attribute__((format(printf, 2, 3))) static void keep_error(enum retro_log_level level,
                                                             const char *format, ...)
{
    struct console *console = &current->console;
    if (level != RETRO_LOG_ERROR || console->is_loaded) return;
    char *text = console->complaint;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof console->complaint, format, arguments);
    va_end(arguments);
    size_t length = strcspn(text, "\r\n");
    while (length > 0 && strchr(" .!", text[length - 1])) length--;
    text[length] = '\0';
}

static const char *system_folder(void)
{
    const char *folder = getenv("LIBRETRO_SYSTEM_DIRECTORY");
    return folder && folder[0] ? folder : current->console.folder.path;
}

static bool answer_question(unsigned command, void *data)
{
    struct console *console = &current->console;
    switch (command) {
    case RETRO_ENVIRONMENT_GET_CAN_DUPE: *(bool *)data = true; return true;
    case RETRO_ENVIRONMENT_GET_VARIABLE_UPDATE: *(bool *)data = false; return true;
    /* Video is on in every run, shown or not, so that watching cannot change what a core does. */
    case RETRO_ENVIRONMENT_GET_AUDIO_VIDEO_ENABLE: *(int *)data = 1; return true;
    case RETRO_ENVIRONMENT_GET_LANGUAGE: *(unsigned *)data = RETRO_LANGUAGE_ENGLISH; return true;
    /* Cores turn the later forms of options into the first, which has all that matters here. */
    case RETRO_ENVIRONMENT_GET_CORE_OPTIONS_VERSION: *(unsigned *)data = 0; return true;
    case RETRO_ENVIRONMENT_GET_LIBRETRO_PATH:
        *(const char **)data = current->core_path;
        return true;
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
        *(const char **)data = system_folder();
        return true;
    case RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY:
    case RETRO_ENVIRONMENT_GET_CORE_ASSETS_DIRECTORY:
        *(const char **)data = console->folder.path;
        return true;
    case RETRO_ENVIRONMENT_GET_INPUT_DEVICE_CAPABILITIES:
        *(uint64_t *)data = 1 << RETRO_DEVICE_JOYPAD | 1 << RETRO_DEVICE_ANALOG;
        return true;
    case RETRO_ENVIRONMENT_GET_LOG_INTERFACE:
        ((struct retro_log_callback *)data)->log = keep_error;
        return true;
    case RETRO_ENVIRONMENT_GET_VARIABLE: {
        struct retro_variable *variable = data;
        variable->value = core_options_value(&console->options, variable->key ? variable->key : "");
        return variable->value != NULL;
    }
    default: return false;
    }
}

static void note_turbo_buttons(struct console *console, const struct retro_input_descriptor *input)
{
    for (; input->description; input++)
        if (input->device == RETRO_DEVICE_JOYPAD && input->id <= RETRO_DEVICE_ID_JOYPAD_R3 &&
            strcasestr(input->description, "turbo"))
            console->turbo_buttons |= 1U << input->id;
}

static bool take_statement(unsigned command, void *data)
{
    struct console *console = &current->console;
    switch (command) {
    case RETRO_ENVIRONMENT_SET_VARIABLES:
        core_options_declare(&console->options, data);
        return true;
    case RETRO_ENVIRONMENT_SET_MEMORY_MAPS: return core_memory_map(&console->memory, data);
    case RETRO_ENVIRONMENT_SET_SUPPORT_NO_GAME:
        console->needs_no_content = *(const bool *)data;
        return true;
    case RETRO_ENVIRONMENT_SET_FRAME_TIME_CALLBACK:
        console->frame_time = *(const struct retro_frame_time_callback *)data;
        return true;
    case RETRO_ENVIRONMENT_SET_SERIALIZATION_QUIRKS:
        console->snapshot_quirks = *(uint64_t *)data;
        *(uint64_t *)data |= RETRO_SERIALIZATION_QUIRK_FRONT_VARIABLE_SIZE;
        return true;
    case RETRO_ENVIRONMENT_SET_CONTROLLER_INFO: {
        const struct retro_controller_info *ports = data;
        console->ports = 0;
        while (ports[console->ports].types) console->ports++;
        return true;
    }
    case RETRO_ENVIRONMENT_SET_INPUT_DESCRIPTORS: note_turbo_buttons(console, data); return true;
    case RETRO_ENVIRONMENT_SET_HW_RENDER: console->wants_gpu = true; return false;
    /* These concern only what is shown. */
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
        console->screen.format = *(const enum retro_pixel_format *)data;
        return true;
    case RETRO_ENVIRONMENT_SET_GEOMETRY:
    case RETRO_ENVIRONMENT_SET_SYSTEM_AV_INFO:
    case RETRO_ENVIRONMENT_SET_ROTATION:
    case RETRO_ENVIRONMENT_SET_MESSAGE: return true;
    default: return false;
    }
}

static bool environment(unsigned command, void *data)
{
    if (command == RETRO_ENVIRONMENT_SHUTDOWN) {
        current->console.has_quit = true;
        return true;
    }
    if (command == RETRO_ENVIRONMENT_GET_INPUT_BITMASKS) return true;
    return data && (answer_question(command, data) || take_statement(command, data));
}

static unsigned button_mask(const struct libretro_pad *pad)
{
    const bool pressed[] = {
        [RETRO_DEVICE_ID_JOYPAD_UP] = pad->up,       [RETRO_DEVICE_ID_JOYPAD_DOWN] = pad->down,
        [RETRO_DEVICE_ID_JOYPAD_LEFT] = pad->left,   [RETRO_DEVICE_ID_JOYPAD_RIGHT] = pad->right,
        [RETRO_DEVICE_ID_JOYPAD_A] = pad->a,         [RETRO_DEVICE_ID_JOYPAD_B] = pad->b,
        [RETRO_DEVICE_ID_JOYPAD_X] = pad->x,         [RETRO_DEVICE_ID_JOYPAD_Y] = pad->y,
        [RETRO_DEVICE_ID_JOYPAD_START] = pad->start, [RETRO_DEVICE_ID_JOYPAD_SELECT] = pad->select,
        [RETRO_DEVICE_ID_JOYPAD_L] = pad->l,         [RETRO_DEVICE_ID_JOYPAD_R] = pad->r,
        [RETRO_DEVICE_ID_JOYPAD_L2] = pad->l2,       [RETRO_DEVICE_ID_JOYPAD_R2] = pad->r2,
        [RETRO_DEVICE_ID_JOYPAD_L3] = pad->l3,       [RETRO_DEVICE_ID_JOYPAD_R3] = pad->r3,
    };
    unsigned mask = 0;
    for (unsigned id = 0; id < sizeof pressed / sizeof *pressed; id++)
        if (pressed[id]) mask |= 1U << id;
    return mask;
}

bool frontend_pad_has_turbo(const struct libretro_pad *pad)
{
    return (button_mask(pad) & current->console.turbo_buttons) != 0;
}

static bool is_pressed(const struct libretro_pad *pad, unsigned id)
{
    return id <= RETRO_DEVICE_ID_JOYPAD_R3 && (button_mask(pad) >> id & 1);
}

static int analog_state(const struct libretro_pad *pad, unsigned index, unsigned id)
{
    if (index == RETRO_DEVICE_INDEX_ANALOG_BUTTON) return is_pressed(pad, id) ? INT16_MAX : 0;
    if (index > RETRO_DEVICE_INDEX_ANALOG_RIGHT || id > RETRO_DEVICE_ID_ANALOG_Y) return 0;
    const struct libretro_stick *stick =
        index == RETRO_DEVICE_INDEX_ANALOG_LEFT ? &pad->left_stick : &pad->right_stick;
    return id == RETRO_DEVICE_ID_ANALOG_X ? stick->x : stick->y;
}

static int16_t input_state(unsigned port, unsigned device, unsigned index, unsigned id)
{
    if (port >= LIBRETRO_MAX_PADS) return 0;
    const struct libretro_pad *pad = &current->console.pads[port];
    switch (device & RETRO_DEVICE_MASK) {
    case RETRO_DEVICE_JOYPAD:
        if (id == RETRO_DEVICE_ID_JOYPAD_MASK) return (int16_t)button_mask(pad);
        return is_pressed(pad, id);
    case RETRO_DEVICE_ANALOG: return (int16_t)analog_state(pad, index, id);
    default: return 0;
    }
}

/* The pads are set before the frame starts. */
static void ignore_poll(void)
{
}

static void keep_frame(const void *pixels, unsigned width, unsigned height, size_t pitch)
{
    screen_keep(&current->console.screen, pixels, width, height, pitch);
}

static void drop_sample(int16_t left, int16_t right)
{
    (void)left, (void)right;
}

static size_t drop_samples(const int16_t *samples, size_t frames)
{
    (void)samples;
    return frames;
}

void frontend_connect(const struct core_library *library)
{
    library->set_environment(environment);
    library->init();
    /* Some cores keep these in an object that init makes. */
    library->set_video_refresh(keep_frame);
    library->set_audio_sample(drop_sample);
    library->set_audio_sample_batch(drop_samples);
    library->set_input_poll(ignore_poll);
    library->set_input_state(input_state);
}
