#include "hunt/bisect/gdb.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "os/paths.h"
#include "os/process.h"

enum { COMMAND_SIZE = 1024 };

bool gdb_is_installed(struct problem *problem)
{
    static const char *const arguments[] = {"gdb", "--version", NULL};
    struct buffer output = {0};
    int status = process_run(&(struct process_def){.arguments = arguments}, &output);
    buffer_free(&output);
    return status == 0 || FAIL_FOR(problem, REASON_NOT_INSTALLED, VERDICT_ERROR,
                                   "--gdb needs gdb, which is not on the PATH");
}

/* gdb adds and hides frames around tail calls and inlined ones, so their numbers are not ours. The
 * frame is sought by its line; a gdb without Python says so, and stays in the innermost. Only
 * numbers go into the command. */
static void select_frame(const struct frame *frame, char command[COMMAND_SIZE])
{
    text_copy(command, COMMAND_SIZE, "python name = bytes.fromhex('");
    for (const char *at = base_name(frame->file); *at; at++)
        text_append(command, COMMAND_SIZE, "%02x", (unsigned char)*at);
    text_append(command, COMMAND_SIZE,
                "').decode(errors='replace'); "
                "stack = [gdb.newest_frame()]; "
                "[stack.append(f.older()) for f in stack if f.older() and len(stack) < 200]; "
                "own = [f for f in stack if f.find_sal().symtab "
                "and f.find_sal().symtab.filename.endswith(name)]; "
                "([f for f in own if f.find_sal().line == %" PRIu32 "] + own + stack)[0].select()",
                frame->line);
}

bool gdb_open(const struct trace_def *def, const struct trace *trace, const struct write *write,
              int output, struct problem *problem)
{
    struct halted halted;
    if (!trace_halt(def, write, &halted, problem)) {
        halted_free(&halted);
        return false;
    }
    const struct store_halt *halt = &halted.log->halt;
    char pid[24];
    char stop[COMMAND_SIZE];
    char release[COMMAND_SIZE];
    char frame[COMMAND_SIZE];
    snprintf(pid, sizeof pid, "%d", (int)halt->pid);
    /* Another thread may come by the same instruction first. */
    snprintf(stop, sizeof stop, "tbreak *0x%" PRIx64 " if $sp == 0x%" PRIx64, halt->instruction,
             halt->stack_pointer);
    snprintf(release, sizeof release, "set var *(int *)0x%" PRIx64 " = 0", halt->waiting_address);
    select_frame(origin_frame(trace_origin(trace, write)), frame);
    const char *const arguments[] = {"gdb", "-q",    "-iex", "set print symbol-loading off",
                                     "-p",  pid,     "-ex",  stop,
                                     "-ex", release, "-ex",  "continue",
                                     "-ex", frame,   "-ex",  "frame",
                                     NULL};
    process_hand_over(arguments, output);
    bool attached = !halt->waiting;
    halted_free(&halted);
    return attached || FAIL(problem, VERDICT_ERROR,
                            "gdb could not attach to the game; this system may forbid ptrace");
}
