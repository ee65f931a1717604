/* What a runner tells the simctl that started it: lines on standard output, each with a mark.
 *
 * The game may print there too, and so may ssh or an emulator; simctl reads only what follows the
 * mark. Words are separated by one space. Numbers are hex, and so are the bytes of every text.
 *
 *     game STATE_TYPE STATE_SIZE INPUT_TYPE INPUT_SIZE LONG_SIZE LEFT_FIRST SIZE_T_SIZE
 *     state TICK HASH                           after each tick, so a death can be placed
 *     data BYTES                                the next part of the recording that it writes
 *     result VERDICT HAS_TICK TICK TICKS FIELDS_TICK FIELDS_TOTAL MESSAGE
 *     field PATH KIND TEXT KIND TEXT            of the last result
 *     note TEXT
 *     skip WHAT WHY
 *     done
 *     call BYTES                                from shims/libm.c
 *     undefined KIND LINE FILE                  from shims/sanitizer.c
 */
#ifndef RUNNER_ANSWER_H
#define RUNNER_ANSWER_H

#include <stddef.h>
#include <stdint.h>

#define ANSWER_MARK "@simctl:"

enum { ANSWER_DATA_SIZE = 1024 };

/* The tick that is being run, for the shims: they are called by the game, with no context. */
extern uint64_t simctl_running_tick;

void simctl_answer_begin(const char *kind);
void simctl_answer_number(uint64_t number);
void simctl_answer_bytes(const void *bytes, size_t size);
void simctl_answer_text(const char *text); /* NULL is "" */
void simctl_answer_end(void);

#endif
