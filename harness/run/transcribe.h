/* Copies a recording, entry by entry, into another form. */
#ifndef RUN_TRANSCRIBE_H
#define RUN_TRANSCRIBE_H

#include "intake/recording.h"
#include "run/child.h"

enum transcript_form { TRANSCRIPT_DEFLATED, TRANSCRIPT_STORED, TRANSCRIPT_TEXT };

/* Returns whether the copy is worth keeping. That of a file which is cut short or damaged is, and
 * has no end either; the verdict is then VERDICT_TRUNCATED. */
bool transcribe(struct recording *from, struct sink sink, enum transcript_form form,
                struct progress progress, struct result *result);

#endif
