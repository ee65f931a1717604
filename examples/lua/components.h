/* The component tables. C includes this, and Lua gives the same text to ffi.cdef, so it has no
 * preprocessor lines. An entity is an index into all of them. */
enum { MOST_ENTITIES = 64 };

struct body {
    float x, y, dx, dy, radius;
    int32_t bumps; /* in this tick */
};

struct health {
    int32_t hp, lives_lost;
};

struct components {
    int32_t count;
    float width, height;
    struct body bodies[MOST_ENTITIES];
    struct health healths[MOST_ENTITIES];
};

void physics(struct components *components);
