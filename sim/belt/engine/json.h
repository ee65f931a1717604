/* Reads JSON straight into structs, by a table of their members. The game has its own reader since
 * it must build with nothing but libc, and since a number must give the same float in every C
 * library and locale. It takes UTF-8, with or without a byte order mark, comments and trailing
 * commas. */
#ifndef BELT_ENGINE_JSON_H
#define BELT_ENGINE_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { JSON_TEXT_SIZE = 32, JSON_ERROR_SIZE = 320 };

enum json_kind {
    JSON_WHOLE,  /* uint32_t */
    JSON_REAL,   /* float */
    JSON_POINT,  /* two floats, as [x, y] */
    JSON_TEXT,   /* char[JSON_TEXT_SIZE] */
    JSON_COLOR,  /* uint32_t 0xRRGGBBff, as "#rrggbb" */
    JSON_OBJECT, /* a struct */
    JSON_LIST    /* an array, and a uint32_t count */
};

struct json_member {
    const char *name; /* NULL ends an object's members */
    enum json_kind kind;
    size_t offset;
    int32_t low, high;               /* of a number, or of a list's length */
    const struct json_member *inner; /* an object's members, or a list's item */
    size_t count_offset, item_size;  /* of a list */
};

/* `out` holds the defaults. A member that is left out keeps its own, but a list's items have none,
 * so in them it is zero, and must be given if zero will not do. The text need not end in a NUL. */
bool json_read(const char *text, size_t size, const struct json_member *members, void *out,
               char error[JSON_ERROR_SIZE]);

#endif
