#include "cli/viewer/speaker.h"

#include <SDL2/SDL.h>

static void fill_device(void *mixer, Uint8 *bytes, int size)
{
    mixer_run(mixer, (float *)(void *)bytes, (size_t)size / (2 * sizeof(float)));
}

static void open_device(struct speaker *speaker)
{
    const SDL_AudioSpec wanted = {.freq = MIX_RATE_HZ,
                                  .format = AUDIO_F32SYS,
                                  .channels = 2,
                                  .samples = 512,
                                  .callback = fill_device,
                                  .userdata = &speaker->mixer};
    speaker->has_tried = true;
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) != 0) return;
    speaker->device = SDL_OpenAudioDevice(NULL, 0, &wanted, NULL, 0);
    if (speaker->device) SDL_PauseAudioDevice(speaker->device, 0);
}

void speaker_play(struct speaker *speaker, const struct picture *picture, double tick_rate)
{
    for (const struct buffer *list = picture->lists; list < picture->lists + MAX_LENSES; list++) {
        for (const struct display_item *item = NULL; (item = display_next(list, item)) != NULL;) {
            const simctl_sound *sound = display_payload(item);
            if (item->kind != DISPLAY_SOUND ||
                !hearing_admits(&speaker->hearing, sound, picture->caption.tick, tick_rate) ||
                speaker->is_muted)
                continue;
            if (!speaker->has_tried) open_device(speaker);
            if (!speaker->device) continue;
            SDL_LockAudioDevice(speaker->device);
            mixer_add(&speaker->mixer, sound);
            SDL_UnlockAudioDevice(speaker->device);
        }
    }
}

void speaker_close(struct speaker *speaker)
{
    if (speaker->device) SDL_CloseAudioDevice(speaker->device);
    mixer_free(&speaker->mixer);
    key_set_free(&speaker->hearing.heard);
}
