/* Every form that a C state can take. The tests read `sample` out of the compiled file, so what the
 * compiler put where is the truth that a layout is held to, on any target. */
#include <stdbool.h>
#include <stdint.h>

enum mood { CALM, ANGRY = 200 };
enum heading { LEFT = -1, RIGHT = 1 };
enum wide { HUGE_FLAG = 0x8000000000000001u };
enum __attribute__((packed)) tiny { TINY_LOW = -100, TINY_HIGH = 100 };

typedef const volatile int16_t score_t;
typedef float vector_t __attribute__((vector_size(8)));
typedef uint16_t buttons_t;
typedef uint8_t row_t[3];
typedef union {
    uint32_t word;
    uint8_t bytes[4];
} either_t;

struct point {
    int8_t x;
    int32_t y;
};

struct __attribute__((packed)) squeezed {
    uint8_t low : 3;
    uint32_t across : 31;
    uint64_t longest : 63;
    uint16_t whole : 16;
    int32_t unaligned;
};

struct three {
    uint8_t bytes[3];
};

struct game {
    char letter;
    signed char small;
    unsigned char byte;
    bool flag;
    score_t score;
    uint64_t big;
    float ratio;
    double precise;
    struct point points[2];
    int16_t grid[2][2];
    row_t rows[1];
    int32_t nothing[0];
    vector_t vector;
    float _Complex wave;
    enum mood mood;
    enum heading heading;
    enum wide wide;
    enum tiny tiny;
    unsigned ammo : 5;
    int : 2;
    int lean : 9;
    bool alive : 1;
    enum heading facing : 2;
    struct squeezed squeezed;
    either_t either;
    struct {
        int16_t inner;
    };
    union {
        uint16_t both;
        struct {
            uint8_t first, second;
        };
    };
    struct point *target;
    void *anything;
    void (*callback)(void);
    uint8_t spacer[70000];
    int32_t far;
    int32_t flexible[];
};

/* Not in DWARF before version 5, from gcc. */
struct atomics {
    _Atomic int32_t counter;
    _Atomic struct three triples[2];
    int8_t after;
};

struct wide_numbers {
    long double extended;
    int8_t after;
};

#ifdef __SIZEOF_INT128__
struct opaque {
    __int128 huge;
    unsigned __int128 bits : 70;
};
#endif

#define SAMPLE(name) __attribute__((used, section(".sample." name)))

SAMPLE("game")
struct game sample = {
    .letter = 'q',
    .small = -2,
    .byte = 250,
    .flag = true,
    .score = -300,
    .big = 0x0102030405060708u,
    .ratio = 1.5F,
    .precise = -2.25,
    .points = {{1, 2}, {3, 4}},
    .grid = {{5, 6}, {7, 8}},
    .rows = {{9, 10, 11}},
    .vector = {12, 13},
    .wave = __builtin_complex(14.0F, 15.0F),
    .mood = ANGRY,
    .heading = LEFT,
    .wide = HUGE_FLAG,
    .tiny = TINY_LOW,
    .ammo = 19,
    .lean = -200,
    .alive = true,
    .facing = LEFT,
    .squeezed = {5, 0x40000003, 0x4000000000000007, 0x8001, -16},
    .either = {.word = 0x11111111},
    .inner = 18,
    .both = 0x1313,
    .far = 20,
};

SAMPLE("atomics") struct atomics atomics = {.counter = 21, .after = 22};
SAMPLE("wide") struct wide_numbers wide_numbers = {-2.5L, 23};
SAMPLE("buttons") buttons_t buttons = 24;
SAMPLE("row") row_t row = {25, 26, 27};
SAMPLE("either") either_t either = {.word = 0x1c1c1c1c};
