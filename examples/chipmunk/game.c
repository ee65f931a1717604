/* Players roll heavy balls into a stack of crates. The physics is Chipmunk2D's, which keeps its
 * state on the heap and cannot save it: `describe` alone is enough to record, replay and audit. */
#include <time.h>

#include <chipmunk/chipmunk.h>
#include <simctl/canvas.h>
#include <simctl/sim.h>

enum { MAX_PLAYERS = 4, CRATES = 15, WALLS = 4, HALF_ROOM = 200, CRATE_SIZE = 20, RADIUS = 14 };

struct input {
    int8_t move_x;
    bool jump;
};

struct game {
    cpSpace *space;
    cpShape *walls[WALLS];
    cpShape *shapes[CRATES + MAX_PLAYERS]; /* the crates, then a ball for each seat */
};

static cpShape *add(cpSpace *space, cpShape *shape, cpVect place)
{
    cpBodySetPosition(cpSpaceAddBody(space, cpShapeGetBody(shape)), place);
    cpShapeSetDensity(shape, 0.01);
    cpShapeSetFriction(shape, 0.7);
    return cpSpaceAddShape(space, shape);
}

static void init(const simctl_match *match, void *state)
{
    static const cpVect corners[WALLS] = {
        {-HALF_ROOM, 0}, {HALF_ROOM, 0}, {HALF_ROOM, -HALF_ROOM}, {-HALF_ROOM, -HALF_ROOM}};
    struct game *game = state;
    cpSpace *space = game->space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, 300));
    for (int i = 0; i < WALLS; i++) {
        cpBody *ground = cpSpaceGetStaticBody(space);
        game->walls[i] = cpSegmentShapeNew(ground, corners[i], corners[(i + 1) % WALLS], 10);
        cpShapeSetFriction(cpSpaceAddShape(space, game->walls[i]), 1);
    }
    for (int i = 0; i < CRATES; i++) {
        int column = i % 3 - 1;
        int row = i / 3 + 1;
        game->shapes[i] = add(space, cpBoxShapeNew(cpBodyNew(0, 0), CRATE_SIZE, CRATE_SIZE, 0),
                              cpv(column * (CRATE_SIZE + 2), -row * CRATE_SIZE));
    }
    for (uint32_t seat = 0; seat < match->players; seat++)
        game->shapes[CRATES + seat] = add(space, cpCircleShapeNew(cpBodyNew(0, 0), RADIUS, cpvzero),
                                          cpv(100.0 * seat - 150, -40));
}

static void release(const simctl_match *match, void *state)
{
    struct game *game = state;
    cpSpaceFree(game->space);
    for (int i = 0; i < WALLS; i++) cpShapeFree(game->walls[i]);
    for (uint32_t i = 0; i < CRATES + match->players; i++) {
        cpBodyFree(cpShapeGetBody(game->shapes[i]));
        cpShapeFree(game->shapes[i]);
    }
}

static void tick(const simctl_match *match, void *state, const simctl_input *inputs)
{
    struct game *game = state;
    for (uint32_t seat = 0; seat < match->players; seat++) {
        const struct input *input = inputs[seat].data;
        cpBody *ball = cpShapeGetBody(game->shapes[CRATES + seat]);
        cpBodySetForce(ball, cpv(input->move_x * 12, input->jump ? -2500 : 0));
    }
#ifdef DESYNC
    /* Solves less exactly on a machine that is falling behind. */
    clock_t start = clock();
    cpSpaceStep(game->space, 1.0 / 60);
    cpSpaceSetIterations(game->space, clock() - start > CLOCKS_PER_SEC / 100 ? 5 : 10);
#else
    cpSpaceStep(game->space, 1.0 / 60);
#endif
}

/* The engine has more state, such as cached contacts. A difference there soon moves a body. */
static void describe(const simctl_match *match, const void *state, simctl_visitor *visitor)
{
    const struct game *game = state;
    for (uint32_t i = 0; i < CRATES + match->players; i++) {
        const cpBody *body = cpShapeGetBody(game->shapes[i]);
        cpVect place = cpBodyGetPosition(body);
        cpVect velocity = cpBodyGetVelocity(body);
        visitor->enter(visitor, i < CRATES ? "crates" : "balls", i < CRATES ? i : i - CRATES);
        visitor->values(visitor, "place", SIMCTL_F64, (double[]){place.x, place.y}, 2);
        visitor->values(visitor, "velocity", SIMCTL_F64, (double[]){velocity.x, velocity.y}, 2);
        visitor->values(visitor, "angle", SIMCTL_F64, &(double){cpBodyGetAngle(body)}, 1);
        visitor->values(visitor, "spin", SIMCTL_F64, &(double){cpBodyGetAngularVelocity(body)}, 1);
        visitor->leave(visitor);
    }
}

static void draw(const simctl_match *match, const void *state, simctl_canvas *canvas)
{
    const struct game *game = state;
    canvas->camera(canvas, 0, -HALF_ROOM / 2.0F, 2 * HALF_ROOM, HALF_ROOM);
    canvas->rect(canvas, -HALF_ROOM, -HALF_ROOM, 2 * HALF_ROOM, HALF_ROOM, 20, 0x37474fff);
    for (int i = 0; i < CRATES; i++) {
        simctl_point corners[4];
        for (int corner = 0; corner < 4; corner++) {
            cpVect at = cpBodyLocalToWorld(cpShapeGetBody(game->shapes[i]),
                                           cpPolyShapeGetVert(game->shapes[i], corner));
            corners[corner] = (simctl_point){(float)at.x, (float)at.y};
        }
        canvas->polygon(canvas, corners, 4, 1, 0xffcc80ff);
    }
    for (uint32_t seat = 0; seat < match->players; seat++) {
        cpVect at = cpBodyGetPosition(cpShapeGetBody(game->shapes[CRATES + seat]));
        canvas->circle(canvas, (float)at.x, (float)at.y, RADIUS, 0, 0x4fc3f7ff);
    }
}

const simctl_sim_def *simctl_sim(void)
{
    static const simctl_sim_def def = {
        .abi = SIMCTL_ABI,
        .name = "crates",
        .max_players = MAX_PLAYERS,
        .state_size = sizeof(struct game),
        .input_size = sizeof(struct input),
        .input_type = "struct input",
        .init = init,
        .release = release,
        .tick = tick,
        .describe = describe,
        .draw = draw,
    };
    return &def;
}
