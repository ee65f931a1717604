/* Notices a hook that leaves the floating-point mode changed, and finds the instruction. */
#include <fenv.h>
#include <signal.h>
#include <ucontext.h>

#include "hunt/check/probes.h"

enum { MOST_STEPS = 200000 };

/* A signal handler has no other way to be given these. */
static struct {
    const struct trial_def *def;
    femode_t usual;
    uint64_t usual_bits, calls;

    volatile bool is_stepping;
    uint64_t steps, stepped_bits;
    struct call_stack change;
} fp;

#if defined __x86_64__

enum { SSE_STATUS = 0x3f, TRAP_FLAG = 0x100 };
#define ROUNDING_BITS (UINT64_C(0x6000) | UINT64_C(0xc00) << 32)
#define DENORMAL_BITS UINT64_C(0x8040)

static uint64_t bits_of(uint32_t sse, uint16_t x87)
{
    return (sse & ~(uint32_t)SSE_STATUS) | (uint64_t)x87 << 32;
}

static uint64_t mode_bits(void)
{
    uint16_t x87 = 0;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return bits_of(__builtin_ia32_stmxcsr(), x87);
}

/* Runs after each instruction of the hook. The first time, it is raised to start that. */
static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    uint64_t bits = bits_of(machine->fpregs->mxcsr, machine->fpregs->cwd);
    if (bits != fp.stepped_bits) stack_take(&fp.change, (void *)machine->gregs[REG_RIP]);
    fp.stepped_bits = bits;
    machine->gregs[REG_EFL] &= ~TRAP_FLAG;
    if (fp.is_stepping && fp.steps++ < MOST_STEPS) machine->gregs[REG_EFL] |= TRAP_FLAG;
}

static void start_stepping(void)
{
    struct sigaction action = {.sa_flags = SA_SIGINFO};
    action.sa_sigaction = on_step;
    fp.stepped_bits = mode_bits();
    fp.is_stepping = true;
    if (sigaction(SIGTRAP, &action, NULL) == 0) raise(SIGTRAP);
}

#else

#if defined __aarch64__
#define ROUNDING_BITS UINT64_C(0xc00000)
#define DENORMAL_BITS UINT64_C(0x1000000)
#else
#define ROUNDING_BITS UINT64_MAX
#define DENORMAL_BITS 0
#endif

static uint64_t mode_bits(void)
{
#if defined __aarch64__
    uint64_t bits = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
#else
    return (uint64_t)fegetround();
#endif
}

static void start_stepping(void)
{
}

#endif

void fp_start(const struct trial_def *def)
{
    fp.def = def;
    fp.usual_bits = mode_bits();
    fegetmode(&fp.usual);
}

void fp_enter(void)
{
    if (fp.calls + 1 == fp.def->questions.fp_call) start_stepping();
}

void fp_leave(const struct watch *watch)
{
    struct fp_change *change = &fp.def->outcome->fp_change;
    uint64_t changed = mode_bits() ^ fp.usual_bits;
    fp.is_stepping = false;
    fp.calls++;
    if (!changed) return;
    if (change->call == 0)
        *change = (struct fp_change){.call = fp.calls,
                                     .tick = watch->tick,
                                     .hook = watch->hook == HOOK_NONE ? HOOK_MODULE : watch->hook,
                                     .is_rounding = changed & ROUNDING_BITS,
                                     .is_denormal = changed & DENORMAL_BITS};
    if (!fp.def->conditions.keeps_fp_mode) fesetmode(&fp.usual);
}

void fp_name_change(struct outcome *outcome)
{
    struct namer *namer = stack_namer();
    if (!namer) return;
    outcome->place = stack_own_frame(namer, &fp.change, &outcome->callee);
    namer_close(namer);
}
