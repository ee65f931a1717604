/* What the machine offers a process: shared memory, cores and a clock. */
#ifndef OS_MACHINE_H
#define OS_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that a child started later shares. Only pages that are used cost anything. Returns
 * NULL on failure. */
void *shared_memory(size_t size);
void shared_memory_free(void *memory, size_t size);

/* Is this process known to have no other thread? */
bool has_one_thread(void);

/* The cores that this process may run on. */
uint32_t core_count(void);

/* A clock that only goes forward. */
double clock_seconds(void);

#endif
