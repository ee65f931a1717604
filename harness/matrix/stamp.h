/* Every object that a game's own build command compiles carries the stamp of that build. One that
 * is left from another build would make a target pass on code that was never compiled for it. */
#ifndef MATRIX_STAMP_H
#define MATRIX_STAMP_H

#include "os/files.h"

/* Each takes the build's folder. */
struct file_path stamp_name(const char *folder);
struct file_path stamp_header(const char *folder); /* which every file includes */
bool stamp_write_header(const char *folder, struct problem *problem);

/* Refuses a program that has no stamp of this build's, or one of another's. */
bool stamp_check(const char *folder, const char *program, struct problem *problem);

/* Copies an object that the cache vouches for, with this build's stamp in place of its own. */
bool stamp_copy(const char *folder, const char *object, const char *to, struct problem *problem);

#endif
