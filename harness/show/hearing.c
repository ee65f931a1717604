#include "show/hearing.h"

#include <math.h>
#include <string.h>

#include "base/random.h"

#define RECENT_S 0.3
#define ATTACK_S 0.002f /* a tone that starts at once clicks */

void hearing_jump(struct hearing *hearing, uint64_t tick)
{
    hearing->quiet_until = tick;
}

bool hearing_admits(struct hearing *hearing, const simctl_sound *sound, uint64_t tick,
                    double tick_rate)
{
    return sound->tick > hearing->quiet_until && sound->tick <= tick &&
           (double)(tick - sound->tick) <= RECENT_S * tick_rate &&
           key_set_add(&hearing->heard, random_stream(sound->tick, sound->id));
}

static void make_tone(const simctl_sound *sound, float *out, size_t count)
{
    uint64_t random = sound->tick;
    float phase = 0;
    float hiss = 0;
    for (size_t i = 0; i < count; i++) {
        float done = (float)i / (float)count;
        phase += (sound->start_hz + (sound->end_hz - sound->start_hz) * done) / MIX_RATE_HZ;
        if (phase >= 1) hiss = (float)random_below(&random, 2001) / 1000 - 1;
        phase -= floorf(phase);
        switch (sound->wave) {
        case SIMCTL_WAVE_SQUARE: out[i] = phase < 0.5f ? 1 : -1; break;
        case SIMCTL_WAVE_TRIANGLE: out[i] = 4 * fabsf(phase - 0.5f) - 1; break;
        case SIMCTL_WAVE_SAW: out[i] = 2 * phase - 1; break;
        case SIMCTL_WAVE_NOISE: out[i] = hiss; break;
        default: out[i] = sinf(2 * (float)M_PI * phase);
        }
        out[i] *= (1 - done) * (1 - done) * fminf((float)i / (ATTACK_S * MIX_RATE_HZ), 1);
    }
}

static void resample(const simctl_sound *sound, float *out, size_t count)
{
    const int16_t *samples = (const void *)(sound + 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t at = (uint64_t)i * sound->sample_rate_hz;
        size_t index = (size_t)(at / MIX_RATE_HZ);
        float here = samples[index];
        float next = index + 1 < sound->sample_count ? (float)samples[index + 1] : here;
        out[i] = (here + (next - here) * (float)(at % MIX_RATE_HZ) / MIX_RATE_HZ) / 32768;
    }
}

void mixer_add(struct mixer *mixer, const simctl_sound *sound)
{
    struct voice *voice = mixer->voices;
    while (voice->played < BUFFER_COUNT(voice->samples, float))
        if (++voice == mixer->voices + MIX_VOICES) return;
    uint64_t count = sound->sample_count
                         ? (uint64_t)sound->sample_count * MIX_RATE_HZ / sound->sample_rate_hz
                         : (uint64_t)(sound->duration_s * MIX_RATE_HZ);
    if (count > MAX_SOUND_SECONDS * MIX_RATE_HZ) count = MAX_SOUND_SECONDS * MIX_RATE_HZ;
    voice->samples.size = voice->played = 0;
    float *out = buffer_extend(&voice->samples, (size_t)count * sizeof *out);
    if (!out) return;
    (sound->sample_count ? resample : make_tone)(sound, out, (size_t)count);
    voice->left = sound->volume * fminf(1 - sound->pan, 1);
    voice->right = sound->volume * fminf(1 + sound->pan, 1);
}

void mixer_run(struct mixer *mixer, float *out, size_t frames)
{
    memset(out, 0, 2 * frames * sizeof *out);
    for (struct voice *voice = mixer->voices; voice < mixer->voices + MIX_VOICES; voice++) {
        for (size_t i = 0; i < frames && voice->played < BUFFER_COUNT(voice->samples, float); i++) {
            float sample = BUFFER_ITEMS(voice->samples, float)[voice->played++];
            out[2 * i] += sample * voice->left;
            out[2 * i + 1] += sample * voice->right;
        }
    }
    /* Many voices at once are squeezed, not clipped. */
    for (size_t i = 0; i < 2 * frames; i++) out[i] = tanhf(out[i]);
}

void mixer_free(struct mixer *mixer)
{
    for (size_t i = 0; i < MIX_VOICES; i++) buffer_free(&mixer->voices[i].samples);
}
