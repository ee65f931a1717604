/* What git knows of a file. */
#ifndef OS_CHECKOUT_H
#define OS_CHECKOUT_H

#include <stddef.h>

/* The commit that the git checkout around a file is at; "" if there is none. */
void commit_around(const char *file, char *commit, size_t capacity);

#endif
