#include "viewer/pictures.h"

#include <png.h>

const char *easel(const char *flags)
{
    return build_game("tests/games/easel.c", flags);
}

void record_easel(const char *flags, int ticks)
{
    assert_verdict(
        simctl("record --sim %s --players 2 --ticks %d -o match.simrec", easel(flags), ticks),
        "pass");
}

struct image read_png(const char *path)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_file(&png, path), "%s: %s", path, png.message);
    png.format = PNG_FORMAT_RGB;
    uint8_t *bytes = (uint8_t *)format("%*s", (int)PNG_IMAGE_SIZE(png), "");
    cr_assert(png_image_finish_read(&png, NULL, bytes, 0, NULL));
    return (struct image){png.width, png.height, bytes};
}

uint32_t color_at(struct image image, uint32_t x, uint32_t y)
{
    cr_assert(x < image.width && y < image.height);
    const uint8_t *pixel = image.bytes + 3 * ((size_t)y * image.width + x);
    return (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
}

uint32_t count_color(struct image image, uint32_t color, uint32_t left, uint32_t top,
                     uint32_t right, uint32_t bottom)
{
    const uint8_t wanted[] = {(uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color};
    uint32_t count = 0;
    cr_assert(right <= image.width && bottom <= image.height);
    for (size_t y = top; y < bottom; y++)
        for (size_t x = left; x < right; x++)
            count += memcmp(image.bytes + 3 * (y * image.width + x), wanted, 3) == 0;
    return count;
}

uint32_t easel_total(uint32_t tick)
{
    uint32_t total = 0;
    for (uint32_t i = 1; i <= tick; i++) total += i % 7;
    return total;
}
