/* The work of each hook, inside a universe. Each is for vm_run, with a struct call. */
#ifndef LUA_HOOKS_H
#define LUA_HOOKS_H

#include "lua/vm.h"

/* A hook's arguments and results; each uses some. */
struct call {
    const simctl_match *match;
    const simctl_input *inputs;
    simctl_visitor *visitor;
    simctl_canvas *canvas;
    const void *in;
    void *out;
    size_t size;
    uint32_t player;
    uint64_t random;
    bool answer;
    char text[LUA_MESSAGE_SIZE];
};

typedef void hook_work(struct vm *vm, void *call);

hook_work work_open, work_close, work_init, work_release, work_tick, work_describe, work_save,
    work_load, work_invariant, work_accepts, work_bot, work_draw;

#endif
