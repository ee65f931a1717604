#include "scenario/play.h"

#include <stdlib.h>

const char *mirror_game(const char *flags)
{
    /* Tests ask for one build many times over, and even finding it in the cache takes a while. */
    static const char *built_with;
    static const char *module;
    if (!built_with || strcmp(flags, built_with) != 0)
        module = build_game("tests/games/mirror.c", flags);
    built_with = flags;
    return module;
}

void write_json(const char *path, const char *text)
{
    char *json = strdup(text);
    for (char *at = json; *at; at++)
        if (*at == '\'') *at = '"';
    write_text(path, json);
    free(json);
}

struct outcome try_scenario(const char *flags, const char *text)
{
    write_json("s.json", text);
    return simctl("record s.json --sim '%s' -o s.simrec", mirror_game(flags));
}

struct sightings play(const char *flags, uint32_t players, uint32_t ticks, const char *rest)
{
    const char *text = format("{'players': %u, 'ticks': %u, %s}", players, ticks, rest);
    assert_passes(try_scenario(flags, text));
    struct buffer file = read_file("seen.bin");
    cr_assert_eq(BUFFER_COUNT(file, struct mirror_sighting), (size_t)players * ticks);
    return (struct sightings){BUFFER_ITEMS(file, struct mirror_sighting), players, ticks};
}

const struct mirror_sighting *seen_at(struct sightings seen, uint32_t tick, uint32_t player)
{
    return &seen.all[(tick - 1) * seen.players + player];
}

const struct mirror_input *input_at(struct sightings seen, uint32_t tick, uint32_t player)
{
    return &seen_at(seen, tick, player)->input;
}

bool bytes_match(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

bool is_zeros(const struct mirror_input *input)
{
    static const uint8_t zeros[sizeof *input];
    return bytes_match(input, zeros, sizeof zeros);
}

void assert_passes(struct outcome outcome)
{
    assert_verdict(outcome, "pass");
}
