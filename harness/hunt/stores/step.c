/* Runs an instruction that faulted alone, and learns which bits it writes.
 *
 * A fault gives one address and no width, and a store may write what was already there. So an
 * instruction near a watched range is first tried on an inverted copy of the page, and undone. A
 * bit was written if it changed in either run.
 */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "hunt/stores/trap.h"

#ifdef __x86_64__

enum { TRAP_FLAG = 0x100, DIRECTION_FLAG = 0x400, FAULT_WAS_WRITE = 2 };

/* A signal handler has no other way to be given it. */
static struct trap *volatile armed;

static size_t vector_state_size(const ucontext_t *context)
{
    enum { LEGACY_SIZE = 512, NOTE_OFFSET = 464 };
    uint32_t note[2];
    memcpy(note, (const uint8_t *)context->uc_mcontext.fpregs + NOTE_OFFSET, sizeof note);
    return note[0] == FP_XSTATE_MAGIC1 && note[1] <= VECTOR_STATE_SIZE ? note[1] : LEGACY_SIZE;
}

UNSANITIZED static void copy_page(volatile void *to, const volatile void *from, uint64_t flip)
{
    for (size_t i = 0; i < PAGE_WORDS; i++)
        ((volatile uint64_t *)to)[i] = ((const volatile uint64_t *)from)[i] ^ flip;
}

UNSANITIZED static void mark_changes(struct step *step, uint64_t flip)
{
    for (struct open_page *page = step->pages; page < step->pages + step->page_count; page++) {
        const volatile uint64_t *now = (const void *)page->start;
        for (size_t i = 0; i < PAGE_WORDS; i++) page->written[i] |= now[i] ^ page->before[i] ^ flip;
    }
}

/* Puts memory and registers back to how they were at the fault. */
UNSANITIZED static void undo(struct step *step, ucontext_t *context)
{
    volatile uint8_t *edge = step->edge.start;
    for (size_t i = 0; edge && i < WIDEST_UPDATE; i++)
        if (edge[i] != step->edge.bytes[i]) edge[i] = step->edge.bytes[i];
    for (uint32_t i = 0; i < step->page_count; i++)
        copy_page(step->pages[i].start, step->pages[i].before, 0);
    memcpy(context->uc_mcontext.gregs, step->registers, sizeof step->registers);
    memcpy(context->uc_mcontext.fpregs, step->vector_state, vector_state_size(context));
}

/* An unaligned update may reach into a page that is not protected, or not there at all. */
static void keep_edge(struct step *step)
{
    uint8_t *page = page_of(step->address);
    uint8_t *start = NULL;
    if (step->address == page) start = page - WIDEST_UPDATE;
    if (step->address > page + PAGE - WIDEST_UPDATE) start = page + PAGE;
    struct iovec to = {step->edge.bytes, WIDEST_UPDATE};
    struct iovec from = {start, WIDEST_UPDATE};
    bool kept = start && syscall(SYS_process_vm_readv, getpid(), &to, 1, &from, 1, 0) > 0;
    step->edge.start = kept ? start : NULL;
}

static void open_page(struct step *step, const uint8_t *address)
{
    struct open_page *page = &step->pages[step->page_count++];
    page->start = page_of(address);
    mprotect(page->start, PAGE, PROT_READ | PROT_WRITE);
    copy_page(page->before, page->start, 0);
    memset(page->written, 0, sizeof page->written);
    if (step->phase == STEP_TRIAL) copy_page(page->start, page->before, UINT64_MAX);
}

static void stop_watching(struct trap *trap)
{
    trap->is_over = true;
    trap_protect(trap, false);
}

static void halt(struct trap *trap, ucontext_t *context)
{
    struct store_halt *halt = &trap->log->halt;
    undo(&trap->step, context);
    stop_watching(trap);
    halt->pid = getpid();
    halt->waiting_address = (uintptr_t)&halt->waiting;
    halt->instruction = trap->step.instruction;
    halt->stack_pointer = (uint64_t)context->uc_mcontext.gregs[REG_RSP];
    threads_disarm(trap);
    halt->waiting = 1;
    while (halt->waiting) nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

static void finish_step(struct trap *trap, ucontext_t *context)
{
    struct step *step = &trap->step;
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    mark_changes(step, 0);
    trap_note(trap, (uint64_t)context->uc_mcontext.gregs[REG_RIP]);
    if (trap->def.halt_before > 0 && trap->log->count >= trap->def.halt_before) {
        halt(trap, context);
    } else if (trap->log->count >= trap->def.most_stores || step->number >= trap->def.most_faults) {
        trap->log->incomplete = true;
        stop_watching(trap);
    } else {
        for (uint32_t i = 0; i < step->page_count; i++)
            mprotect(step->pages[i].start, PAGE, PROT_READ);
    }
    step->phase = STEP_NONE;
    threads_release(trap);
}

/* `rep movs` and `rep stos` would trap after each byte. This does their work on one page. */
UNSANITIZED static bool run_string_instruction(struct step *step, greg_t *registers)
{
    const uint8_t *code = pointer_to(step->instruction);
    if (code[0] != 0xf3 || registers[REG_EFL] & DIRECTION_FLAG) return false;
    bool is_wide = code[1] == 0x48;
    uint8_t operation = code[1 + is_wide];
    bool copies = (operation & 0xfe) == 0xa4;
    if (!copies && (operation & 0xfe) != 0xaa) return false;
    size_t width = !(operation & 1) ? 1 : is_wide ? 8 : 4;
    volatile uint8_t *to = pointer_to((uint64_t)registers[REG_RDI]);
    const volatile uint8_t *from = pointer_to((uint64_t)registers[REG_RSI]);
    size_t offset = (uintptr_t)to - (uintptr_t)page_of(step->address);
    size_t count = offset < PAGE ? (PAGE - offset) / width : 0;
    if (count > (uint64_t)registers[REG_RCX]) count = (size_t)registers[REG_RCX];
    if (count == 0) return false;

    open_page(step, step->address);
    for (size_t at = 0; at < count * width; at += width) {
        uint64_t item = copies ? 0 : (uint64_t)registers[REG_RAX];
        for (size_t i = 0; copies && i < width; i++) item |= (uint64_t)from[at + i] << 8 * i;
        for (size_t i = 0; i < width; i++) to[at + i] = (uint8_t)(item >> 8 * i);
    }
    memset((uint8_t *)step->pages[0].written + offset, 0xff, count * width);
    registers[REG_RCX] -= (greg_t)count;
    registers[REG_RDI] += (greg_t)(count * width);
    if (copies) registers[REG_RSI] += (greg_t)(count * width);
    return true;
}

static void start_step(struct trap *trap, uint8_t *address, ucontext_t *context)
{
    struct step *step = &trap->step;
    greg_t *registers = context->uc_mcontext.gregs;
    const struct watched *next = trap_first_range(trap, address - WIDEST_STORE);
    step->number++;
    step->phase = STEP_REAL;
    step->instruction = (uint64_t)registers[REG_RIP];
    step->address = address;
    step->page_count = 0;
    step->edge.start = NULL;
    step->was_tried =
        next < trap->ranges + trap->range_count && next->start < address + WIDEST_STORE;
    memcpy(step->registers, registers, sizeof step->registers);
    memcpy(step->vector_state, context->uc_mcontext.fpregs, vector_state_size(context));
    /* Watching is slow, and that is no hang. */
    trap->def.watch->calls = trap->def.watch->calls + 1;
    if (run_string_instruction(step, registers)) {
        finish_step(trap, context);
        return;
    }
    if (step->was_tried) {
        step->phase = STEP_TRIAL;
        keep_edge(step);
    }
    open_page(step, address);
    registers[REG_EFL] |= TRAP_FLAG;
}

/* Returns false if the fault is the game's own. */
static bool on_fault(struct trap *trap, const siginfo_t *info, ucontext_t *context)
{
    struct step *step = &trap->step;
    bool was_write = context->uc_mcontext.gregs[REG_ERR] & FAULT_WAS_WRITE;
    if (info->si_code != SEGV_ACCERR || !was_write || !trap_covers(trap, info->si_addr))
        return false;
    threads_hold(trap);
    if (trap->is_over)
        threads_release(trap);
    else if (step->phase == STEP_NONE)
        start_step(trap, info->si_addr, context);
    else if (step->page_count < STEP_PAGES)
        open_page(step, info->si_addr);
    else
        return false;
    return true;
}

static bool on_step(struct trap *trap, ucontext_t *context)
{
    struct step *step = &trap->step;
    if (step->phase == STEP_NONE || atomic_load(&trap->owner) != gettid()) return false;
    if (step->phase == STEP_REAL) {
        finish_step(trap, context);
        return true;
    }
    mark_changes(step, UINT64_MAX);
    undo(step, context);
    step->phase = STEP_REAL;
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    return true;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    struct trap *trap = armed;
    int error = errno;
    bool handled = threads_pause(trap, number, context) ||
                   (number == SIGSEGV ? on_fault(trap, info, context) : on_step(trap, context));
    errno = error;
    if (handled) return;
    /* It goes to whoever had the signal before: a fault comes again by itself. */
    trap->log->incomplete = true;
    sigaction(number, number == SIGSEGV ? &trap->old_fault : &trap->old_step, NULL);
    if (number != SIGSEGV || info->si_code <= 0) raise(number);
}

bool trap_arm(struct trap *trap)
{
    struct sigaction action = {.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    action.sa_sigaction = on_signal;
    armed = trap;
    sigaction(SIGSEGV, &action, &trap->old_fault);
    sigaction(SIGTRAP, &action, &trap->old_step);
    threads_arm(trap, SIGSEGV);
    return true;
}

void trap_disarm(struct trap *trap)
{
    threads_hold(trap);
    if (trap->step.phase != STEP_NONE)
        text_copy(trap->log->failure, sizeof trap->log->failure,
                  "watching stores needs single-stepping, which this emulator lacks");
    stop_watching(trap);
    threads_release(trap);
    threads_disarm(trap);
    sigaction(SIGSEGV, &trap->old_fault, NULL);
    sigaction(SIGTRAP, &trap->old_step, NULL);
}

#else

bool trap_arm(struct trap *trap)
{
    (void)trap;
    return false;
}

void trap_disarm(struct trap *trap)
{
    (void)trap;
}

#endif
