/* What the tests of `simctl check` share. */
#ifndef CHECK_CHECKING_H
#define CHECK_CHECKING_H

#include "support/support.h"

/* The findings as "kind subject tick", earliest first, with "; " between them; "" for a pass. */
const char *findings_of(struct outcome outcome);

#define assert_findings(call, wanted)                                                     \
    do {                                                                                  \
        struct outcome checked_ = (call);                                                 \
        cr_assert_str_eq(findings_of(checked_), wanted, "wanted \"%s\", got: %s", wanted, \
                         checked_.out);                                                   \
    } while (0)

/* Asserts that the nth finding is placed at the line of a source file that holds `marker`. */
void assert_placed(struct outcome outcome, int n, const char *source, const char *marker);

/* The number of the line of a repository file that holds `marker`, as text. */
const char *marked_line(const char *source, const char *marker);

/* "--param a=1 --param b=1" for "a b". */
const char *switched_on(const char *names);

#endif
