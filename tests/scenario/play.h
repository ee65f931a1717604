/* Plays scenarios on the mirror game. In their text, ' stands for ". */
#ifndef SCENARIO_PLAY_H
#define SCENARIO_PLAY_H

#include "games/mirror.h"
#include "support/support.h"

const char *mirror_game(const char *flags);
void write_json(const char *path, const char *text);

/* Records a scenario, from the file s.json, with the game built with these flags. */
struct outcome try_scenario(const char *flags, const char *text);

struct sightings {
    const struct mirror_sighting *all;
    uint32_t players, ticks;
};

/* Records a match that has `rest` as its other keys and must pass, and returns what the game saw.
 */
struct sightings play(const char *flags, uint32_t players, uint32_t ticks, const char *rest);

const struct mirror_sighting *seen_at(struct sightings seen, uint32_t tick, uint32_t player);
const struct mirror_input *input_at(struct sightings seen, uint32_t tick, uint32_t player);
bool bytes_match(const void *a, const void *b, size_t size);
bool is_zeros(const struct mirror_input *input);

void assert_passes(struct outcome outcome);

#endif
