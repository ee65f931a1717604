/* What a module that was built with -fsanitize-coverage tells of the code that it runs.
 *
 * The compilers' callbacks take no context, so this is one per process. They do next to nothing
 * until coverage_start. mk/fuzz.mk exports them, so that such a module loads in any command.
 */
#ifndef EXPLORE_COVERAGE_H
#define EXPLORE_COVERAGE_H

#include <stdbool.h>
#include <stdint.h>

enum { CODE_POINTS = 1 << 18 };

/* `anchor` is any address in the module's code: points then have the same number in each process.
 */
void coverage_start(uintptr_t anchor);

/* Forgets what has run so far. */
void coverage_reset(void);

/* `times` is one of 16 bits, which stands for how often the point ran. */
typedef void coverage_visit(void *context, uint32_t point, uint16_t times);

/* Visits each point that ran since the reset, unless `seen[point]` has that bit already. */
void coverage_each_new(const uint16_t *seen, coverage_visit *visit, void *context);

/* Two numbers that the game compared, and found unequal. */
struct comparison_seen {
    uint64_t wanted, found;
    uint32_t size;
};

/* One of the latest, chosen by `random`; NULL if the module reports none. */
const struct comparison_seen *coverage_comparison(uint64_t random);

#endif
