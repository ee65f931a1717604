/* Plays the sounds in a game's pictures. With no audio device it still keeps count. */
#ifndef VIEWER_SPEAKER_H
#define VIEWER_SPEAKER_H

#include <SDL2/SDL_audio.h>

#include "show/booth.h"
#include "show/hearing.h"

/* Zeroed, it is ready; the device is opened for the first sound. It must not move. */
struct speaker {
    bool is_muted, has_tried;
    SDL_AudioDeviceID device;
    struct hearing hearing;
    struct mixer mixer;
};

void speaker_play(struct speaker *speaker, const struct picture *picture, double tick_rate);
void speaker_close(struct speaker *speaker);

#endif
