#include "run/program/sides.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WORK_STACK_SIZE = 32 << 20 };

/* ASan has to be told of another stack, in a game that has it. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **fake_stack, const void *stack,
                                                          size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *fake_stack, const void **old_stack,
                                                           size_t *old_size);

static void arrive(void *fake_stack, struct side *from)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, &from->stack, &from->stack_size);
}

/* makecontext passes only ints. */
static void run_work(unsigned high, unsigned low)
{
    struct inside *inside = (struct inside *)(uintptr_t)((uint64_t)high << 32 | low);
    arrive(NULL, &inside->game_side);
    watch_leave(&inside->parcel->watch);
    inside->work(inside->parcel, inside);
    parcel_finish(inside->parcel);
}

static void begin_work(struct inside *inside)
{
    uint64_t address = (uintptr_t)inside;
    ucontext_t *context = &inside->beginning;
    inside->has_work_begun = true;
    getcontext(context);
    context->uc_stack = (stack_t){(void *)inside->work_side.stack, 0, WORK_STACK_SIZE};
    makecontext(context, (void (*)(void))run_work, 2, (unsigned)(address >> 32), (unsigned)address);
    setcontext(context);
}

/* Not swapcontext, which makes a system call, and would keep the game's floating-point mode from
 * the audit that watches it. */
void sides_change(struct inside *inside)
{
    struct side *volatile own = inside->is_in_game ? &inside->game_side : &inside->work_side;
    struct side *volatile other = inside->is_in_game ? &inside->work_side : &inside->game_side;
    if (_setjmp(own->place) != 0) {
        arrive(own->fake_stack, other);
        return;
    }
    inside->is_in_game = !inside->is_in_game;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&own->fake_stack, other->stack, other->stack_size);
    if (!inside->has_work_begun) begin_work(inside);
    inside->jump(other->place, 1);
}

struct inside *sides_new(void)
{
    enum { GUARD_SIZE = 1 << 16 };
    uint8_t *memory =
        mmap(NULL, GUARD_SIZE + WORK_STACK_SIZE + sizeof(struct inside), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    mprotect(memory, GUARD_SIZE, PROT_NONE);
    struct inside *inside = (void *)(memory + GUARD_SIZE + WORK_STACK_SIZE);
    void *jump = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "_longjmp");
    if (!jump) return NULL;
    memcpy((void *)&inside->jump, (void *)&jump, sizeof jump);
    inside->work_side.stack = memory + GUARD_SIZE;
    inside->work_side.stack_size = WORK_STACK_SIZE;
    inside->is_in_game = true;
    return inside;
}

const void *inside_end(const struct inside *inside)
{
    size_t page_size = (size_t)getpagesize();
    return (const uint8_t *)inside + (sizeof *inside + page_size - 1) / page_size * page_size;
}
