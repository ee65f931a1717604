/* Which of the sounds that a game reports get played, and what they sound like. */
#ifndef SHOW_HEARING_H
#define SHOW_HEARING_H

#include "show/display.h"
#include "show/key_set.h"

enum { MIX_RATE_HZ = 48000, MIX_VOICES = 32 };

/* Zeroed, it has heard nothing. */
struct hearing {
    struct key_set heard;
    uint64_t quiet_until; /* the tick of the last jump */
};

/* After a seek, what happened up to this tick was not lived through, and stays silent. */
void hearing_jump(struct hearing *hearing, uint64_t tick);

/* Should a sound play that the picture of this tick reports? It never says so twice. */
bool hearing_admits(struct hearing *hearing, const simctl_sound *sound, uint64_t tick,
                    double tick_rate);

struct voice {
    struct buffer samples; /* of float, at MIX_RATE_HZ */
    size_t played;
    float left, right;
};

/* Zeroed, it is silent. */
struct mixer {
    struct voice voices[MIX_VOICES];
};

/* Takes a DISPLAY_SOUND item's payload. With no voice free, the sound is dropped. */
void mixer_add(struct mixer *mixer, const simctl_sound *sound);

/* Fills `out` with pairs of left and right. */
void mixer_run(struct mixer *mixer, float *out, size_t frames);

void mixer_free(struct mixer *mixer);

#endif
