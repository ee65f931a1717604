/* What sets apart two descriptions of a compiler and its flags. */
#ifndef RUN_COMPILERS_H
#define RUN_COMPILERS_H

#include "recorder/result.h"

/* Notes the words that only `own` has, since one flag is hard to spot in two long lines. `whose` is
 * as in "only this one's compiler". */
void note_own_flags(struct result *result, const char *whose, const char *own, const char *other);

#endif
