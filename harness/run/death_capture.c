/* The child's side of a death. All but death_arm may run in a signal handler. */
#include <execinfo.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "run/death.h"

enum { SIGNAL_STACK_SIZE = 1 << 18, OWN_FRAMES = 8 };

/* A signal handler has no other way to be given it. */
static struct last_words *armed;

void copy_maps(char *text, size_t capacity)
{
    size_t size = 0;
    int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (ssize_t got = 1; file >= 0 && got > 0; size += got > 0 ? (size_t)got : 0)
        got = read(file, text + size, capacity - 1 - size);
    text[size] = '\0';
    if (file >= 0) close(file);
}

static void capture(struct last_words *words, uintptr_t first, bool first_is_exact)
{
    void *stack[STACK_FRAMES_KEPT + OWN_FRAMES];
    /* The first frame is kept before unwinding, which a smashed stack may not survive. */
    words->addresses[0] = first_is_exact ? first : first - 1;
    words->count = 1;
    copy_maps(words->maps, sizeof words->maps);
    int count = backtrace(stack, STACK_FRAMES_KEPT + OWN_FRAMES);
    int at = 0;
    while (at < count && (uintptr_t)stack[at] != first) at++;
    if (at == count) at = 1;
    while (++at < count && words->count < STACK_FRAMES_KEPT)
        words->addresses[words->count++] = (uintptr_t)stack[at] - 1;
}

void death_capture(struct last_words *words, const void *return_address)
{
    capture(words, (uintptr_t)return_address, false);
    lua_game_stack(&words->lua_stack);
}

void death_copy_words(struct last_words *words, const struct last_words *theirs)
{
    memcpy(words, theirs, offsetof(struct last_words, maps));
    size_t length = strnlen(theirs->maps, sizeof theirs->maps - 1);
    memcpy(words->maps, theirs->maps, length);
    words->maps[length] = '\0';
}

static uintptr_t interrupted_at(const ucontext_t *context)
{
#if defined __x86_64__
    uintptr_t at = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
    /* After a call through a null pointer, the caller is what there is to name. */
    const uintptr_t *const *stack = (const void *)&context->uc_mcontext.gregs[REG_RSP];
    return at ? at : **stack - 1;
#elif defined __i386__
    return (uintptr_t)context->uc_mcontext.gregs[REG_EIP];
#elif defined __aarch64__
    return (uintptr_t)context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    armed->fault_address = info->si_code > 0 ? (uintptr_t)info->si_addr : UINT64_MAX;
    capture(armed, interrupted_at(context), true);
    if (number == SIGNAL_WHERE && lua_game_interrupt(&armed->lua_stack)) return;
    lua_game_stack(&armed->lua_stack);
    raise(number == SIGNAL_WHERE ? SIGKILL : number);
}

static void on_game_exit(int status, void *words)
{
    death_capture(words, __builtin_return_address(0));
    fflush(stdout);
    _exit(status);
}

void death_arm(struct watch *watch)
{
    static const int signals[] = {SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
                                  SIGABRT, SIGTRAP, SIGSYS, SIGNAL_WHERE};
    armed = &watch->last_words;
    /* Its first call loads a library, which a handler must not. */
    void *unused = NULL;
    backtrace(&unused, 1);
    /* A stack of its own lets the handler report a stack overflow. */
    stack_t stack = {.ss_size = SIGNAL_STACK_SIZE};
    stack.ss_sp =
        mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack.ss_sp != MAP_FAILED) sigaltstack(&stack, NULL);
    struct sigaction action = {.sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
    action.sa_sigaction = on_signal;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
    on_exit(on_game_exit, armed);
}
